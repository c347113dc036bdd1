"""From a block of the plan to its recipe: what to execute, and what its results depend on."""
