id: base.reduce_join
version: 0.1.0
kind: reduce
network: false
description: Closes a map by joining its tables one after another, in item order.

inputs:
  tables:
    type: collection
    item_type: file
    format: Parquet
    description: The tables to join, each as Parquet, CSV or TSV.
  "on":
    type: string
    syntax: columns
    description: Key columns that every table has, separated by commas.
  how:
    type: string
    default: inner
    choices: [inner, left, right, outer, full]
    description: >-
      Which rows without a match stay at each step: none (`inner`), those joined so far (`left`), those of the next
      table (`right`), or both (`outer`, also spelled `full`).

outputs:
  result:
    type: file
    format: Parquet
    description: The joined table, in `result.parquet`. Repeated column names gain `_right`, `_right2` and so on.
