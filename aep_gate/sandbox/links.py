"""A folder of links stands in for one of the user's: it reads the same, and what is added to it stays private."""

import os
import shutil
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from aep_gate.paths import is_inside

_LARGEST_COPY = 2**28

Swap = Callable[[str, str], None]
"""Puts a folder in the place of a link."""


def lay_links(original: str, private: str) -> None:
    """Makes the folder `private`, with a link to each entry of `original`."""
    os.makedirs(private, mode=0o700)
    with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
        for name in os.listdir(original):
            os.symlink(os.path.join(original, name), os.path.join(private, name))


def _one_after_the_other(folder: str, link: str) -> None:
    os.unlink(link)
    os.rename(folder, link)


def make_private(top: str, names: Iterable[str], own: Sequence[str], swap: Swap = _one_after_the_other) -> list[str]:
    """Replaces each link that leads out of the folders `own`, on a path below `top`. Gives those that it replaced.

    A link to a folder becomes a folder of links, and a link to a file becomes a copy.
    """
    place, replaced = top, []
    for name in names:
        place = os.path.join(os.path.realpath(place), name)
        original, private = os.path.realpath(place), f"{place}.aep-gate"
        if not is_inside(place, top) or is_inside(original, *own):
            continue
        replaced.append(place)
        if os.path.isdir(original):
            lay_links(original, private)
            swap(private, place)
        elif not os.path.exists(original):
            os.unlink(place)
        elif os.path.isfile(original) and os.path.getsize(original) <= _LARGEST_COPY:
            shutil.copy2(original, private)
            os.replace(private, place)
    return replaced
