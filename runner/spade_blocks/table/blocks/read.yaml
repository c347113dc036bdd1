id: table.read
version: 0.1.0
kind: standard
network: true
description: >-
  Reads a table from delimited text, Excel, JSON, Parquet, an archive or a folder of parts. Most files need no other arg.

inputs:
  file:
    type: file
    optional: true
    description: The file to read, unless `uri` names it.
  uri:
    type: string
    syntax: read-file
    optional: true
    description: >-
      A file or a folder, absolute or relative to the pipeline, or a URL such as `https://host/a.csv`.
  sheet:
    type: string
    optional: true
    description: The sheet of a workbook, by its name.
  member:
    type: string
    optional: true
    description: The file in a zip archive, or the list in a JSON object, by its name.
  skip:
    type: number
    optional: true
    description: How many lines, or rows of a sheet, stand above the column names.
  encoding:
    type: string
    optional: true
    description: Of a text file, such as `windows-1250` or `shift_jis`.
  delimiter:
    type: string
    syntax: delimiter
    optional: true
    description: The one character between fields, such as `";"` or, in double quotes, `"\t"` for a tab.
  decimal:
    type: string
    optional: true
    choices: [".", ","]
    description: The decimal mark. The other of the two then sets off thousands.
  has_header:
    type: boolean
    optional: true
    description: Whether a row names the columns. If none does, they are `column_1`, `column_2` and so on.
  missing:
    type: string
    syntax: json-list
    optional: true
    description: A JSON list of the values that mean missing in any column, such as `["NA", -9999]`.
  types:
    type: string
    syntax: json-records
    optional: true
    fields:
      column: {}
      type: {choices: [text, integer, number, boolean, date, datetime]}
      format: {optional: true}
    description: >-
      A JSON list such as `[{"column": "zip", "type": "text"}, {"column": "day", "type": "date", "format": "%d/%m/%Y"}]`.

outputs:
  result:
    type: file
    format: Parquet
    description: The typed table, in `result.parquet`.
