id: base.map_list
version: 0.1.0
kind: map
network: false
description: Runs the blocks after it once for each value of a list.

inputs:
  values:
    type: string
    syntax: json-list
    description: A JSON list of text, numbers, booleans or nulls, such as `["ME", "NH", "VT"]`.

outputs:
  manifest:
    type: expansion
    description: An item for each value, as a JSON file such as `{"value":"ME"}`. Its key is the value.
