"""Reading, writing and querying tables, for the blocks of `base`."""
