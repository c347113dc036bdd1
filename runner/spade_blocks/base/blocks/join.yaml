id: base.join
version: 0.1.0
kind: standard
network: false
description: Matches the rows of two tables on key columns. Wire each side with `as`, so that they cannot be swapped.

inputs:
  left:
    type: file
    format: Parquet
    description: The table whose columns and row order come first, as Parquet, CSV or TSV.
  right:
    type: file
    format: Parquet
    description: >-
      The table to look rows up in, as Parquet, CSV or TSV. A column name that the left table has too gains `_right`.
  "on":
    type: string
    syntax: columns
    description: Key columns that both tables have, separated by commas. A null key matches nothing.
  how:
    type: string
    default: inner
    choices: [inner, left, right, outer, full]
    description: >-
      Which rows without a match stay: none (`inner`), those of the `left` table, those of the `right` table, or both
      (`outer`, also spelled `full`).

outputs:
  result:
    type: file
    format: Parquet
    description: The joined table, in `result.parquet`.
