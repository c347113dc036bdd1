- id: spade-check
  name: Check Spade pipelines
  description: Reports the faults of every Spade pipeline and block manifest in the repository.
  language: python
  # A changed manifest can break any pipeline, and a named file would be checked even if it is another tool's.
  entry: spade-lsp check .
  pass_filenames: false
  types: [yaml]
