"""TASP Console's public Python API."""
