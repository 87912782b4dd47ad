"""Belief, supervision and recording, with no Qt."""
