"""One module for each source of evidence."""
