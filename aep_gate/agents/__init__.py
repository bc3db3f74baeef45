"""Coding agents' stop hooks: their protocols, what the agent is told, and the settings that run the hook."""
