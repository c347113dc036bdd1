"""The `data` collection: files into and out of a pipeline. Its manifests are in `blocks/`."""
