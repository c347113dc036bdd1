"""What outlives a run: `.spade/`, the cache in it, and the published results."""
