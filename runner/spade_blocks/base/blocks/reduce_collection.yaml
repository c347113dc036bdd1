id: base.reduce_collection
version: 0.1.0
kind: reduce
network: false
description: Closes a map by gathering the file of each item into one collection.

inputs:
  items:
    type: collection
    item_type: file
    description: The files to gather.

outputs:
  result:
    type: collection
    item_type: file
    description: The same files, numbered in item order.
