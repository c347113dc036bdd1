id: data.list
version: 0.1.0
kind: standard
network: true
description: Lists the files in a folder, on disk or in object storage, without fetching them.

inputs:
  uri:
    type: string
    syntax: read-folder
    description: >-
      A folder, or the start of the names in one. There are no wildcards. Litter such as `.DS_Store` is left out.
  recursive:
    type: boolean
    default: false
    description: Whether to list the files of subfolders too.

outputs:
  listing:
    type: json
    description: The `key`, `size`, `last_modified` and `etag` of each file, sorted by key, in `listing.json`.
