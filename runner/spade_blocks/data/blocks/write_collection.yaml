id: data.write_collection
version: 0.1.0
kind: standard
network: true
description: Saves every file of a collection into one folder, on disk or in object storage.

inputs:
  files:
    type: collection
    item_type: file
    description: The files to save, each under its own name.
  uri:
    type: string
    syntax: write-folder
    description: >-
      The destination folder: a path, absolute or relative to the pipeline, or a URL such as `s3://bucket/results/`.
  overwrite:
    type: boolean
    default: false
    description: >-
      Whether to replace destinations that hold something else. If not, one clash stops the block before it writes
      anything.

outputs:
  receipts:
    type: json
    description: The `uri`, `bytes` and `sha256` of each file, in `receipts.json`.
