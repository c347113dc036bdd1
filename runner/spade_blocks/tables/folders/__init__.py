"""Folders of parts, as Spark and Hive write them."""
