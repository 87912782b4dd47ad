"""What each of the operator's calls does, on the session's thread. `Session` documents them."""
