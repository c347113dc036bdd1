id: base.filter_rows
version: 0.1.0
kind: standard
network: false
description: Keeps the rows that meet a SQL condition, in their order.

inputs:
  table:
    type: file
    format: Parquet
    description: The table to filter, as Parquet, CSV or TSV.
  expression:
    type: string
    syntax: sql
    description: >-
      What would follow WHERE, such as `population > 1000 AND state = 'ME'`. Put text in single quotes and awkward
      column names in double quotes. A row whose condition is null is dropped.

outputs:
  result:
    type: file
    format: Parquet
    description: The rows that passed, in `result.parquet`.
