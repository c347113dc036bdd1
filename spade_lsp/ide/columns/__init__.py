"""Columns as symbols: what a name in an arg refers to, its hover, its references and its rename."""
