"""Repeating a run, in the simulator or on a robot, and summing up what came of it."""
