id: table.split
version: 0.1.0
kind: map
network: false
description: Runs the blocks after it once for each value of one or more columns, in sorted order.

inputs:
  table:
    type: file
    format: Parquet
    description: The table to split.
  by:
    type: string
    syntax: columns
    description: >-
      The columns, with commas between them. The blocks after it can use each as a placeholder, such as `${item.year}`.

outputs:
  manifest:
    type: expansion
    format: Parquet
    description: An item for each value, with its rows and all the columns. Its key is the values, joined by `_`.
