"""One panel a file. Each shows part of the view, and passes what the operator does to the session."""
