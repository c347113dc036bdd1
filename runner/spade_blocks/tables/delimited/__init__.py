"""CSV and TSV into typed tables."""
