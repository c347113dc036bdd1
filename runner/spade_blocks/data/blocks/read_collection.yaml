id: data.read_collection
version: 0.1.0
kind: standard
network: true
description: Brings the files of one folder into the pipeline, from disk or object storage.

inputs:
  uri:
    type: string
    syntax: read-folder
    description: >-
      A folder (`surveys/`), a pattern for names in it (`surveys/*.csv`), or the start of those names
      (`s3://bucket/surveys/2024`). Subfolders are left out, and so is litter such as `.DS_Store` and `_SUCCESS`.
  format:
    type: string
    default: ""
    description: A note on the format for whoever reads the pipeline, such as `CSV`. Nothing is converted or checked.
  max_items:
    type: number
    default: 0
    description: Fail before fetching anything if more files than this match. 0 sets no limit.

outputs:
  files:
    type: collection
    item_type: file
    description: Copies of the files that match, under their own names.
