"""Confines the gate's experiments: their files, sockets and processes, and how much they may use."""
