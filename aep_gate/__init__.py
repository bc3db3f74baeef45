"""A git-native merge gate for AEP engineering rules."""

__version__ = "0.3.0"
