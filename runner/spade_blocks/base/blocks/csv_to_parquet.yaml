id: base.csv_to_parquet
version: 0.1.0
kind: standard
network: false
description: >-
  Converts delimited text to Parquet. Types come from the whole file, and codes with leading zeros stay text.

inputs:
  table:
    type: file
    format: CSV
    description: Delimited text, whatever its extension.
  delimiter:
    type: string
    syntax: delimiter
    default: ","
    description: The one character between fields, such as `","`, `";"` or, in double quotes, `"\t"` for a tab.
  has_header:
    type: boolean
    default: true
    description: Whether the first row names the columns. If not, they are `column_1`, `column_2` and so on.

outputs:
  result:
    type: file
    format: Parquet
    description: The typed table, in `result.parquet`.
