"""What the table blocks share: reading tables, running SQL, and comparing codes."""
