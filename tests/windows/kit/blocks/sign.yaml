id: kit.sign
version: 1.0.0
inputs:
  letter: {type: file}
  name: {type: string}
outputs:
  out: {type: file}
