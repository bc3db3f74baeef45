"""Decides which rules apply to a branch and which records the engine is given."""
