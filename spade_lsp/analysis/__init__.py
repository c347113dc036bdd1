"""What a pipeline means: its blocks, wiring and nesting, and what is wrong with them. No I/O."""
