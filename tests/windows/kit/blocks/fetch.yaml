id: kit.fetch
version: 1.0.0
inputs:
  path: {type: string}
outputs:
  out: {type: file}
