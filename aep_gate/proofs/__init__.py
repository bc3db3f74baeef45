"""What the gate proves about a change by running it."""
