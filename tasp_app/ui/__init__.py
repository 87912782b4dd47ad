"""The console: a thin Qt view of a session."""
