"""Undoes what an experiment wrote, path by path, so that the cost follows what it changed."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping

from aep_gate.languages import folders
from aep_gate.paths import is_inside
from aep_gate.runner import private_python
from aep_gate.runner.mirror import Moves, mirror, remove


def must_be_undone(path: str, private: Iterable[str]) -> bool:
    """Says whether a path lies in one of the private folders, and in no cache that stays right."""
    for top in private:
        if is_inside(path, top):
            return not any(map(folders.is_warm_cache, _on_the_way(top, path)))
    return False


def undo(written: Iterable[str], is_gits: Callable[[str], bool], originals: Mapping[str, str], moves: Moves) -> bool:
    """Removes each path, or copies it again. Says whether none was left for git to put back.

    `originals` gives the user's file or folder for each private copy.
    """
    is_complete, done = True, ""
    # In this order a folder comes before all that it holds, so no path is followed through a new link.
    for path in sorted(written, key=lambda path: path.split("/")):
        if done and is_inside(path, done):
            continue
        done = path
        private_python.forget_bytecode(path)
        if is_gits(path):
            is_complete = False
            if os.path.isdir(path) and not os.path.islink(path):
                os.chmod(path, 0o755)
                done = ""
        elif copy := _copy_that_holds(path, originals):
            mirror(originals[copy], copy, moves, path.removeprefix(copy).lstrip("/"))
        else:
            remove(path)
    return is_complete


def _copy_that_holds(path: str, originals: Mapping[str, str]) -> str:
    """Empty for a path in no copy, and for one in a cache, which is never copied."""
    for copy in _on_the_way("", path):
        if copy in originals and not any(map(folders.is_cache, _on_the_way(copy, path))):
            return copy
    return ""


def _on_the_way(top: str, path: str) -> Iterator[str]:
    """Gives each path below `top` that leads to `path`, and that one last."""
    for name in filter(None, path.removeprefix(top).split("/")):
        top = f"{top}/{name}"
        yield top
