"""The planner, in a process of its own, so that nothing here ever waits for it."""
