"""Turns a plan into results. Importing this package costs nothing: the checker reads its manifests and version."""

__version__ = "0.1.0"
