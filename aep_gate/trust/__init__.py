"""Decides which records the engine is given. Nothing here reads a file, the network or the clock."""
