id: base.parquet_to_csv
version: 0.1.0
kind: standard
network: false
description: Writes a table as CSV, with an empty field for null.

inputs:
  table:
    type: file
    format: Parquet
    description: The table to convert, as Parquet, CSV or TSV.
  delimiter:
    type: string
    syntax: delimiter
    default: ","
    description: The one character to put between fields, such as `","`, `";"` or, in double quotes, `"\t"` for a tab.
  include_header:
    type: boolean
    default: true
    description: Whether to begin with a row of column names.

outputs:
  result:
    type: file
    format: CSV
    description: The table as UTF-8 text, in `result.csv`.
