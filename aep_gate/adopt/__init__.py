"""Sets a repository up for the gate, and finds what is wrong with a set-up."""
