id: data.stat
version: 0.1.0
kind: standard
network: true
description: Describes one file on disk, the web or object storage, without fetching it.

inputs:
  uri:
    type: string
    syntax: read-file
    description: >-
      A path, absolute or relative to the pipeline, or a URL such as `https://host/a.csv` or `s3://bucket/a.csv`.

outputs:
  metadata:
    type: json
    description: The file's `key`, `size`, `last_modified`, `etag` and `content_type`, in `metadata.json`.
