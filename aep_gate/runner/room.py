"""The folders that an experiment gets in place of the user's home and temporary folders, and the variables for them."""

import os
import re
import tempfile
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress

from aep_gate.languages.language import Keeping, ToolFolder
from aep_gate.languages.registry import LANGUAGES
from aep_gate.paths import is_inside
from aep_gate.runner.mirror import remove
from aep_gate.runner.slots import Slot
from aep_gate.sandbox.links import lay_links, make_private

_FOLDERS = (
    ToolFolder("HOME", Keeping.STATE, "~"),
    *(ToolFolder(f"XDG_{name}_HOME", Keeping.STATE) for name in ("CACHE", "CONFIG", "DATA", "STATE")),
    *(folder for language in LANGUAGES for folder in language.tool_folders),
)
_MOST_LEARNT = 12
_STAYS_IN_TEMPORARY = re.compile("|".join(filter(None, (language.temporary_caches for language in LANGUAGES))))


class Room:
    def __init__(self, slot: Slot, variables: Mapping[str, str], private: Collection[str]) -> None:
        """`variables` are those of the scratch checkout, and `private` its folders."""
        # It is not in the slot, because the path of a Unix socket that a test makes there has to be short.
        self.temporary = os.path.realpath(tempfile.mkdtemp(prefix="aep-"))
        self.run_directory = slot.run_directory("experiment")
        self.logs = slot.run_directory("logs")
        self._homes = slot.run_directory("homes")
        self._build_caches = slot.path("build-caches")
        os.makedirs(self._build_caches, exist_ok=True)
        self.variables = {**variables, **dict.fromkeys(("TMPDIR", "TMP", "TEMP"), self.temporary)}
        self._originals = {each: _original(each, variables) for each in _FOLDERS}
        for folder, original in list(self._originals.items()):
            if not (os.path.isdir(original) or folder.variable in variables) or is_inside(original, *private):
                del self._originals[folder]
        self._are_homes_laid = False
        self._private_from_the_start: list[str] = []
        """Paths below the folder of homes."""

    @property
    def shadows(self) -> list[str]:
        return [self._homes, self._build_caches]

    @property
    def folders(self) -> list[str]:
        return [self.temporary, self.run_directory, self.logs, *self.shadows]

    @property
    def stores(self) -> list[str]:
        """The user's folders that tools try to write to, and go on without."""
        return [os.path.realpath(path) for each, path in self._originals.items() if each.keeping is Keeping.STORE]

    def _place_of(self, folder: ToolFolder) -> str:
        if folder.keeping is Keeping.STORE:
            return self._originals[folder]
        parent = self._build_caches if folder.keeping is Keeping.BUILD_CACHE else self._homes
        return os.path.join(parent, folder.variable.lower())

    def confined_variables(self, root: str, *, is_offline: bool) -> dict[str, str]:
        """Gives the variables that keep tools working where they cannot write to the user's folders."""
        variables = {**self.variables, **{each.variable: self._place_of(each) for each in self._originals}}
        for language in LANGUAGES:
            variables.update(language.experiment_variables(self.variables, root, self.temporary))
            if is_offline:
                variables.update(language.offline)
        return variables

    def tidy(self, written: Collection[str] | None) -> None:
        """Takes away what the last experiment left. `written` is None if that is not known."""
        for folder in (self.temporary, self.run_directory):
            _empty(folder)
        if written is None or any(is_inside(path, self._homes) for path in written):
            _empty(self._homes)
            self._are_homes_laid = False

    def furnish(self, *, copies_on_write: bool) -> None:
        """Lays the links to the user's files. A cache must be writable, so without copies on write it is empty."""
        if self._are_homes_laid:
            return
        for folder, original in self._originals.items():
            place = self._place_of(folder)
            if folder.only:
                _link_some(original, place, folder.only)
            if folder.keeping is Keeping.STORE or os.path.exists(place):
                continue
            if folder.keeping is Keeping.STATE or copies_on_write:
                lay_links(original, place)
            else:
                os.mkdir(place)
        for path in self._private_from_the_start:
            with suppress(PermissionError):
                make_private(self._homes, path.split("/"), [self._homes])
        self._are_homes_laid = True

    def learn_from(self, refused: Iterable[str]) -> bool:
        """Gives later experiments a copy of a file in a home folder that one could not write. Says if there is one.

        A program that resolves the links itself, as SQLite does, asks to write to the user's own file.
        """
        for path in refused if len(self._private_from_the_start) < _MOST_LEARNT else ():
            for folder, original in self._originals.items():
                real = os.path.realpath(original)
                if folder.keeping in (Keeping.STATE, Keeping.CACHE) and path.startswith(f"{real}/"):
                    private = folder.variable.lower() + path.removeprefix(real)
                    if private not in self._private_from_the_start:
                        self._private_from_the_start.append(private)
                        self._are_homes_laid = False
            if not self._are_homes_laid:
                return True
        return False

    def close(self) -> None:
        remove(self.temporary)


def _original(folder: ToolFolder, variables: Mapping[str, str]) -> str:
    """Gives where the user has a tool's folder."""
    home = variables.get("HOME") or os.path.expanduser("~")
    cache = variables.get("XDG_CACHE_HOME") or os.path.join(home, ".cache")
    return variables.get(folder.variable) or folder.default.replace("~", home, 1).replace("{cache}", cache)


def _link_some(original: str, private: str, names: Iterable[str]) -> None:
    os.makedirs(private, exist_ok=True)
    for name in names:
        remove(os.path.join(private, name))
        if os.path.exists(os.path.join(original, name)):
            os.symlink(os.path.join(original, name), os.path.join(private, name))


def _empty(folder: str) -> None:
    os.makedirs(folder, exist_ok=True)
    os.chmod(folder, 0o700)
    for name in os.listdir(folder):
        if not _STAYS_IN_TEMPORARY.fullmatch(name):
            remove(os.path.join(folder, name))
