"""Counts and lists in words."""

from collections.abc import Iterable, Sequence


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def first(items: Sequence[object], limit: int) -> list[str]:
    return [*map(str, items[:limit]), *([f"and {len(items) - limit} more"] if len(items) > limit else [])]


def listed(names: Iterable[object], limit: int = 3) -> str:
    """Some names in a sentence."""
    every = list(names)
    shown = first(every, limit)
    return f"{', '.join(shown[:-1])} {shown[-1]}" if len(every) > limit else ", ".join(shown)
