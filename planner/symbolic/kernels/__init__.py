"""The compiled parts of the symbolic planner. They allocate nothing: callers own every array."""
