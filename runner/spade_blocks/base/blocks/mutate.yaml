id: base.mutate
version: 0.1.0
kind: standard
network: false
description: Adds or replaces columns with the values of SQL expressions.

inputs:
  table:
    type: file
    format: Parquet
    description: The table to extend, as Parquet, CSV or TSV.
  expressions:
    type: string
    syntax: json-records
    fields:
      name: {syntax: new-column}
      expr: {syntax: sql}
    description: >-
      A JSON list such as `[{"name": "density", "expr": "population / area"}]`. Each entry sees the columns made
      before it. Dividing one integer by another rounds down; multiply by `1.0` first for a fraction.

outputs:
  result:
    type: file
    format: Parquet
    description: The table with new columns last and replaced ones in place, in `result.parquet`.
