"""Robots behind one interface, and the policies that run on them."""
