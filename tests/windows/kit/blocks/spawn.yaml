id: kit.spawn
version: 1.0.0
inputs:
  stays: {type: boolean}
outputs: {}
