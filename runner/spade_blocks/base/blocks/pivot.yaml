id: base.pivot
version: 0.1.0
kind: standard
network: false
description: Reshapes a table, spreading rows into columns or gathering columns into rows.

inputs:
  table:
    type: file
    format: Parquet
    description: The table to reshape, as Parquet, CSV or TSV.
  direction:
    type: string
    default: wider
    choices: [wider, longer]
    description: >-
      `wider` makes a column for each name in `names_from`; `longer` turns columns into `variable` and `value` rows.
  id_columns:
    type: string
    syntax: columns
    description: The columns that identify a row and stay as they are, separated by commas. Both directions need them.
  names_from:
    type: string
    syntax: columns
    default: ""
    description: For `wider`, the column whose values name the new columns. `longer` ignores it.
  values_from:
    type: string
    syntax: columns
    default: ""
    description: >-
      For `wider`, the columns that fill the new cells. For `longer`, the columns to gather; empty gathers all but the
      ids.
  fill:
    type: string
    default: ""
    description: For `wider`, a number in quotes, such as `"0"`, to put in empty cells. Empty leaves them null.

outputs:
  result:
    type: file
    format: Parquet
    description: The reshaped table, in `result.parquet`.
