"""What the gate knows of each programming language. Importing this loads the standard library only."""
