id: base.select_columns
version: 0.1.0
kind: standard
network: false
description: Keeps or drops columns by name.

inputs:
  table:
    type: file
    format: Parquet
    description: The table to narrow, as Parquet, CSV or TSV.
  columns:
    type: string
    syntax: columns
    description: Column names separated by commas, such as `fips, population`. Case matters.
  mode:
    type: string
    default: keep
    choices: [keep, drop]
    description: >-
      `keep` gives the named columns in the order that you list them; `drop` gives all the others.

outputs:
  result:
    type: file
    format: Parquet
    description: The remaining columns, in `result.parquet`.
