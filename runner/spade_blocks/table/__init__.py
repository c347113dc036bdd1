"""The `table` collection, which Spade does not have. Its manifests are in `blocks/`."""
