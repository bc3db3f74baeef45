"""Readers of test, analysis and coverage reports."""
