"""Signed records, written and verified with ssh-keygen."""
