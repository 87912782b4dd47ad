"""Recordings: the event stream as an MCAP file."""
