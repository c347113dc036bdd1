"""From a block of the plan to its job template: what to execute, and what its results depend on."""
