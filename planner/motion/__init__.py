"""Kinematics, collision, path planning, timing and certification."""
