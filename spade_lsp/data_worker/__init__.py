"""The data worker: a process that runs the bundled blocks in memory on local files, and reports what it finds."""
