id: data.write
version: 0.1.0
kind: standard
network: true
description: Saves one file to disk or object storage. The destination is never left half written.

inputs:
  file:
    type: file
    description: The file to save.
  uri:
    type: string
    syntax: write-file
    description: >-
      The destination, with its file name: a path, absolute or relative to the pipeline, or a URL such as
      `s3://bucket/a.csv`.
  overwrite:
    type: boolean
    default: false
    description: >-
      Whether to replace a destination that holds something else. One that already holds these bytes is always fine.

outputs:
  receipt:
    type: json
    description: The `uri`, `bytes` and `sha256` of what was saved, in `receipt.json`.
