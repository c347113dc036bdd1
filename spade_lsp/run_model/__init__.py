"""One model of a run and one wording of it, for the terminal and for editors."""
