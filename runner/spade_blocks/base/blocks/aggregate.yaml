id: base.aggregate
version: 0.1.0
kind: standard
network: false
description: Summarises columns, over the whole table or for each group of rows.

inputs:
  table:
    type: file
    format: Parquet
    description: The table to summarise, as Parquet, CSV or TSV.
  aggregations:
    type: string
    syntax: json-records
    fields:
      column: {syntax: column}
      function:
        choices: [sum, mean, median, min, max, std, var, count, count_distinct, mode, percentile]
      p: {type: number, optional: true}
      as: {syntax: new-column, optional: true}
    description: >-
      A JSON list such as `[{"column": "income", "function": "mean", "as": "average"}]`. The functions are sum, mean,
      median, min, max, std, var, count, count_distinct, mode and percentile, which also takes `p` from 0 to 1.
      Without `as`, a result is named like `income_mean` or `income_p90`.
  group_by:
    type: string
    syntax: columns
    default: ""
    description: Columns to group by, separated by commas. Empty gives one row for the whole table.

outputs:
  result:
    type: file
    format: Parquet
    description: A row for each group, sorted by its keys, in `result.parquet`.
