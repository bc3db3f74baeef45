"""Answers a coding agent's tool calls."""
