id: base.map_files
version: 0.1.0
kind: map
network: false
description: Runs the blocks after it once for each file of a collection, in order of name.

inputs:
  source:
    type: collection
    item_type: file
    description: The files to fan out over.

outputs:
  manifest:
    type: expansion
    description: An item for each file, whose key is the file's name without its last extension.
