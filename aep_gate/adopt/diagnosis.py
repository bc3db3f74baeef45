"""One finding of `doctor`."""

from enum import StrEnum
from typing import NamedTuple


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"
    """It may be a choice."""
    ERROR = "error"
    """It stops honest work, or the gate itself."""


class Diagnosis(NamedTuple):
    id: str
    level: Level
    detail: str
    next: str = ""
