id: table.write
version: 0.1.0
kind: standard
network: true
description: Saves a table as CSV, Parquet or Excel. The destination is never left half written.

inputs:
  table:
    type: file
    format: Parquet
    description: The table to save.
  uri:
    type: string
    syntax: write-file
    description: >-
      A path, absolute or relative to the pipeline, or a URL such as `s3://bucket/a.csv`. Its extension chooses the
      format: `.csv`, `.tsv`, `.parquet` or `.xlsx`.
  overwrite:
    type: boolean
    optional: true
    default: false
    description: >-
      Whether to replace a destination that holds something else. One that already holds this table is always fine.

outputs:
  receipt:
    type: json
    description: The `uri`, `bytes` and `sha256` of what was saved, in `receipt.json`.
