"""Turns a plan into results. Importing this package costs nothing: the checker reads its version."""

__version__ = "0.1.0"
