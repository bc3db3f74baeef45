"""Where a tree's checks run: the user's work tree when it is that tree, else a scratch checkout."""

import os
import shutil
import stat
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from aep_gate.git import checkout
from aep_gate.git.repository import Repository
from aep_gate.runner import scratch
from aep_gate.runner.process import step_environment


class Place(NamedTuple):
    directory: str
    environment: dict[str, str]
    run_directory: Path
    """The steps on one tree share it, so that a later one can read what an earlier one wrote."""


class Places:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        # Python trusts bytecode by the second and the size of its source, which two trees can share.
        self.environment = {**step_environment(), "PYTHONDONTWRITEBYTECODE": "1"}
        self._folder: Path | None = None
        self._open: dict[tuple[str, bool], Place] = {}
        self._run_directories: dict[str, Path] = {}

    def get(self, commit: str, *, in_place: bool) -> Place:
        repository = self._repository
        tree = repository.snapshot(commit).id
        if tree not in self._run_directories:
            self._run_directories[tree] = self._new_folder()
        if (tree, in_place) not in self._open:
            folder = Path(repository.root).resolve()
            if not (in_place and checkout.work_tree_holds(repository, tree)):
                folder = self._new_folder() / folder.name
                scratch.prepare(repository, commit, folder)
            environment = {**self.environment, **scratch.turning_imports(repository, folder, self.environment)}
            self._open[tree, in_place] = Place(str(folder), environment, self._run_directories[tree])
        return self._open[tree, in_place]

    def is_scratch(self, place: Place) -> bool:
        return place.directory != os.path.realpath(self._repository.root)

    def is_intact(self, place: Place) -> bool:
        """Whether its tracked files are as they were. If a step rewrote one, the next step gets a fresh checkout."""
        if checkout.is_unedited(place.directory if self.is_scratch(place) else self._repository):
            return True
        self._open = {key: other for key, other in self._open.items() if other is not place}
        return False

    def _new_folder(self) -> Path:
        self._folder = self._folder or Path(tempfile.mkdtemp(prefix="aep-gate-")).resolve()
        return Path(tempfile.mkdtemp(dir=self._folder))

    def remove(self) -> None:
        if self._folder:
            # Some tools, such as Go's module cache, leave folders that cannot be written to.
            for folder, names, _files in os.walk(self._folder):
                for name in names:
                    with suppress(OSError):
                        if not os.path.islink(path := os.path.join(folder, name)):
                            os.chmod(path, stat.S_IRWXU)
            shutil.rmtree(self._folder, ignore_errors=True)
