"""Weyaw's file contracts. Nothing is imported here, so that `targets` loads with the standard library alone."""
