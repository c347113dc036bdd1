id: base.map_range
version: 0.1.0
kind: map
network: false
description: Runs the blocks after it once for each number of a range.

inputs:
  start:
    type: number
    description: The first number.
  end:
    type: number
    description: Where to stop; this number is left out.
  step:
    type: number
    default: 1
    description: The distance from one number to the next; negative to count down.

outputs:
  manifest:
    type: expansion
    description: An item for each number, as a JSON file such as `{"value":3}`. Its key is the number.
