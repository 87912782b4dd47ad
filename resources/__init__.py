"""Bundled robots and example projects."""
