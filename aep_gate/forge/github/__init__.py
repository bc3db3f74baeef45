"""What GitHub knows about a change, and what the Action tells it."""
