"""Columns of text into booleans, numbers and dates."""
