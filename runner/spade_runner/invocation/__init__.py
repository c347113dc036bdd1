"""One invocation, from an empty folder to its outcome. All of this runs in a worker, here or on a cluster."""
