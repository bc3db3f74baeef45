"""Runs checks: processes, scratch checkouts and remembered passes."""
