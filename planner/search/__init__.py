"""The plan refinement graph."""
