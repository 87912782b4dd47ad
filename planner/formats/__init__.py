"""Files in, models out, with every problem located by file and line."""
