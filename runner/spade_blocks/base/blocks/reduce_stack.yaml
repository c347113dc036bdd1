id: base.reduce_stack
version: 0.1.0
kind: reduce
network: false
description: Closes a map by appending the rows of its tables, in item order.

inputs:
  tables:
    type: collection
    item_type: file
    format: Parquet
    description: The tables to stack, each as Parquet, CSV or TSV.
  strict:
    type: boolean
    default: false
    description: >-
      Whether every table must have the same columns and types. If not, missing columns are null and numbers are
      widened.

outputs:
  result:
    type: file
    format: Parquet
    description: All the rows, in `result.parquet`.
