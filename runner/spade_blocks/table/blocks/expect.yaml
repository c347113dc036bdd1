id: table.expect
version: 0.1.0
kind: standard
network: false
description: Passes its table on if it is as expected, and otherwise fails with the offending rows.

inputs:
  table:
    type: file
    format: Parquet
    description: The table to check.
  unique:
    type: string
    syntax: columns
    optional: true
    description: Columns, with commas between them, whose values together must differ from row to row.
  filled:
    type: string
    syntax: columns
    optional: true
    description: Columns, with commas between them, that must have a value in every row. Blank text and NaN are no value.
  condition:
    type: string
    syntax: sql
    optional: true
    description: SQL that must be true of every row, such as `height > 0`. A row whose condition is null fails.

outputs:
  result:
    type: file
    format: Parquet
    description: The same table, in `result.parquet`.
