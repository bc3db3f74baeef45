"""Answers kept under the git directory. They can be deleted at any moment, and CI never reads them."""

import os
from contextlib import suppress
from hashlib import sha256

import aep_gate

MAX_ENTRIES = 400


def in_ci() -> bool:
    return any(os.environ.get(name, "").lower() not in ("", "0", "false") for name in ("CI", "GITHUB_ACTIONS"))


class Cache:
    def __init__(self, common_dir: str, *, enabled: bool = True) -> None:
        self._folder = os.path.join(common_dir, "aep-gate", "cache")
        self._readable = enabled and not in_ci()

    def _path(self, key: object) -> str:
        # Two installs of one version number can differ, so the install's own place and date are part of the key.
        gate = (aep_gate.__version__, aep_gate.__file__, os.stat(aep_gate.__file__).st_mtime_ns)
        return os.path.join(self._folder, sha256(ascii((gate, key)).encode()).hexdigest())

    def get(self, key: object) -> bytes | None:
        if not self._readable:
            return None
        try:
            with open(self._path(key), "rb") as file:
                checksum, value = file.read(32), file.read()
        except OSError:
            return None
        return value if sha256(value).digest() == checksum else None

    def remove(self, key: object) -> None:
        with suppress(OSError):
            os.unlink(self._path(key))

    def put(self, key: object, value: bytes) -> None:
        """Best effort: a read-only or vanishing folder costs only time."""
        if in_ci():
            return
        path = self._path(key)
        try:
            os.makedirs(self._folder, exist_ok=True)
            with open(f"{path}.{os.getpid()}", "wb") as file:
                file.write(sha256(value).digest() + value)
            os.replace(file.name, path)
            entries = list(os.scandir(self._folder))
            if len(entries) > MAX_ENTRIES:
                for entry in sorted(entries, key=lambda entry: entry.stat().st_mtime)[: MAX_ENTRIES // 2]:
                    os.unlink(entry.path)
        except OSError:
            return
