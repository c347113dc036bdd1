"""Measurements beside a baseline. Each module runs as `python -m benchmarks.<name>` and prints Markdown."""
