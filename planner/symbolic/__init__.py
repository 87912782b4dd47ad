"""Grounding, heuristic search and explanations."""
