"""What is read from a syntax tree in the same way for every language."""
