id: data.read
version: 0.1.0
kind: standard
network: true
description: Brings one file into the pipeline from disk, the web or object storage.

inputs:
  uri:
    type: string
    syntax: read-file
    description: >-
      A path, absolute or relative to the pipeline, or a URL such as `https://host/a.csv` or `s3://bucket/a.csv`.
  format:
    type: string
    default: ""
    description: A note on the format for whoever reads the pipeline, such as `CSV`. Nothing is converted or checked.

outputs:
  file:
    type: file
    description: A copy of the file, under its own name.
