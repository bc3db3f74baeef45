"""Remembered results. There is one rule for all of them:

- Only a pass is remembered, and any later failure of the same run forgets it.
- It counts for the tree in its key and the surroundings that it ran in, and for one day.
- The report says when one was used.
- Nothing remembered lets work onto the base: CI, and the hooks that guard the base, run afresh.
"""

import json
import time
from hashlib import sha256
from typing import Any

from aep_gate.git.cache import Cache, in_ci
from aep_gate.runner.surroundings import Surroundings

_SECONDS_KEPT = 24 * 3600


def key_of(*parts: object) -> str:
    return "pass " + sha256(ascii(parts).encode()).hexdigest()


class Passes:
    def __init__(self, common_dir: str, surroundings: Surroundings, *, afresh: bool = False) -> None:
        self._cache = Cache(common_dir, enabled=not afresh)
        self._surroundings = surroundings
        self._started = time.time_ns()
        self._digests: dict[tuple[str, ...], str] = {}
        self._unsaved: dict[str, object] = {}
        self.recalled: list[str] = []
        """The keys of the passes that were used."""

    def look_up(self, key: str) -> Any:
        """The value that was kept, or None. Call `use` if it then stands in for a run."""
        stored = self._cache.get(key)
        if stored is None:
            return None
        saved_at, import_folders, digest, value = json.loads(stored)
        if not 0 <= time.time() - saved_at < _SECONDS_KEPT:
            return None
        watched = tuple(import_folders)
        if watched not in self._digests:
            self._digests[watched] = self._surroundings.fingerprint(watched).digest
        return value if digest == self._digests[watched] else None

    def use(self, key: str) -> None:
        self.recalled.append(key)

    def keep(self, key: str, value: object) -> None:
        """`value` must be fit for JSON. It is written by `save`."""
        self._unsaved[key] = value

    def forget(self, key: str) -> None:
        self._unsaved.pop(key, None)
        self._cache.remove(key)

    def save(self) -> None:
        """Checks write ignored files of their own, so the surroundings are noted once all of them have run."""
        if not self._unsaved or in_ci():
            return
        import_folders = self._surroundings.import_folders()
        fingerprint = self._surroundings.fingerprint(import_folders)
        # A package that was installed during the run is not the one that the checks ran with.
        if not fingerprint.digest or fingerprint.last_installed >= self._started:
            return
        for key, value in self._unsaved.items():
            entry = [time.time(), import_folders, fingerprint.digest, value]
            self._cache.put(key, json.dumps(entry).encode())
