"""A parser for each syntax that a manifest can declare for an arg. The checker uses them too, so none does I/O."""
