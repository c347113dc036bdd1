"""The `base` collection: tables, maps and reduces. Its manifests are in `blocks/`."""
