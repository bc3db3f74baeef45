"""Work plans, verify records and Weyaw workspaces: their file contracts, and what they ask of a branch."""
