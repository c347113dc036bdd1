"""Block manifests, and the order in which collections hide one another. The workspace reads them from disk."""
