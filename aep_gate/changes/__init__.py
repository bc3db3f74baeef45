"""What a change holds, read without running it: source edits, test edits and check settings."""
