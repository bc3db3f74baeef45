"""Chooses the ignored files whose change ends a pass. Every later stop reads the date of each."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from aep_gate.agents.memory import Ignored
from aep_gate.git.work_state import stamps
from aep_gate.languages import folders
from aep_gate.runner.surroundings import MOST_FILES_LOOKED_AT

_MOST_OF_INSTALLED_PACKAGES = 200
"""An installer changes the folders near the top, and there can be 100,000 files below them."""


def note_ignored(root: str, listed: Sequence[str]) -> Ignored | None:
    """Notes the state of the ignored paths that git has listed. None if they hold too many files to watch."""
    tops = [os.path.join(root, path) for path in listed if folders.CACHES.isdisjoint(path.split("/"))]
    tops = [path for path in tops if not _is_left_out(path)]
    packages = list(filter(folders.is_dependency_folder, tops))
    others = [path for path in tops if path not in packages]
    watched = list(islice(_nearest_first(others, packages), MOST_FILES_LOOKED_AT))
    if len(watched) == MOST_FILES_LOOKED_AT:
        return None
    watched += islice(_nearest_first(packages), len(packages) + _MOST_OF_INSTALLED_PACKAGES)
    return Ignored(listed, sorted(folders.CACHES), watched, stamps(watched))


def _nearest_first(tops: Sequence[str], packages: list[str] | None = None) -> Iterator[str]:
    """Gives each path at or below `tops`, level by level. Links are followed, and caches are left out.

    If `packages` is given, the folders of installed packages are put there instead.
    """
    pending = deque(tops)
    entered = set()
    while pending:
        path = pending.popleft()
        yield path
        if os.path.islink(path):
            path = os.path.realpath(path)
            yield path
        if path in entered or not os.path.isdir(path):
            continue
        entered.add(path)
        with suppress(OSError):
            for entry in os.scandir(path):
                if entry.is_file():
                    pending.append(entry.path)
                elif _is_left_out(entry.path):
                    continue
                elif packages is not None and folders.is_dependency_folder(entry.path):
                    packages.append(entry.path)
                else:
                    pending.append(entry.path)


def _is_left_out(path: str) -> bool:
    # Agents keep linked work trees in an ignored folder, and what another agent does in one is no change to this work.
    is_a_linked_work_tree = os.path.isfile(os.path.join(path, ".git"))
    return is_a_linked_work_tree or os.path.basename(path) == ".git" or folders.is_cache(path)
