"""Parquet, read and written so that no value changes in silence."""
