"""Walks a step map, and guards the agent that works through it."""
