"""Task and skill planning: no Qt, no drivers, no threads."""
