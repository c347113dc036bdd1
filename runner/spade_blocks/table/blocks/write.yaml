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
    description: >-
      Whether to replace a destination that holds something else. Without it, only a file that table.write saved, and
      that is unchanged since, is replaced.

outputs:
  receipt:
    type: json
    description: The `uri`, `bytes` and `sha256` of what was saved, in `receipt.json`.
