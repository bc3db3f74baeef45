"""Typed, frozen models and located problems, read from a tree of files."""
