"""The 3D view. It knows the planner's model, and nothing of a session."""
