"""A file for each family of diagnostics, with its messages, fixes and documentation."""
