"""Data that ships with the gate: the built-in documents and the templates."""
