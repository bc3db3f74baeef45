"""Runs on disk: their trails, and the lock that lets one driver work at a time.

The guard imports this on every tool call, so it uses the standard library only. Importing filelock alone would take
longer than a whole call may.
"""

import fcntl
import json
import os
import time
from typing import IO, Any, NamedTuple

from aep_gate.errors import GateError

FORMAT = "aep-gate.run/1"
UNDRIVEN = "undriven"
"""The trail of what is asked while no run is under way."""

Event = dict[str, Any]

_REFUSAL_KEYS = frozenset({"by", "action", "target", "state", "rule", "detail"})
_LOCK_ATTEMPTS = 10


def write_whole(path: str, text: str) -> None:
    """A reader sees the old content or the new, whenever the writer dies."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(f"{path}.{os.getpid()}", "w", encoding="utf-8", errors="surrogateescape") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    os.replace(file.name, path)


def read_whole(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None


def _timestamp() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def _drop_unfinished_line(file: IO[bytes]) -> int:
    """A last line with no line break is from a writer that died. Gives the file's size without it."""
    size = file.seek(0, os.SEEK_END)
    if size == 0 or os.pread(file.fileno(), 1, size - 1) == b"\n":
        return size
    content = os.pread(file.fileno(), size, 0)
    return file.truncate(content.rfind(b"\n") + 1)


def _json_object(line: bytes) -> dict[str, Any]:
    """Empty if the line is not one."""
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


class Trail(NamedTuple):
    """A run's folder. The trail is its only state: all else is worked out from the events."""

    folder: str

    @property
    def id(self) -> str:
        return os.path.basename(self.folder)

    @property
    def path(self) -> str:
        return f"{self.folder}/trail.jsonl"

    def append(self, event: str, **fields: Any) -> Event:
        """Writes the event as one line, so that a crash leaves all of it or none that counts."""
        if event == "refusal" and not _REFUSAL_KEYS.issuperset(fields):
            raise ValueError(f"a refusal changes nothing, and cannot carry {sorted(set(fields) - _REFUSAL_KEYS)}")
        entry = {"event": event, "at": _timestamp(), **fields}
        os.makedirs(self.folder, exist_ok=True)
        with open(self.path, "a+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            size = _drop_unfinished_line(file)
            lines = [entry] if size else [{"format": FORMAT}, entry]
            file.write("".join(json.dumps(line) + "\n" for line in lines).encode())
            file.flush()
            # The guard writes these two on tool calls, which must not wait for the disk.
            if event not in ("request", "refusal"):
                os.fsync(file.fileno())
        return entry

    def events(self) -> list[Event]:
        found = []
        whole_lines = (read_whole(self.path) or b"").split(b"\n")[:-1]
        for number, line in enumerate(whole_lines, start=1):
            entry = _json_object(line)
            is_valid = entry.get("format") == FORMAT if number == 1 else "event" in entry
            if not is_valid:
                hint = "start a new run with `aep-gate drive run`"
                raise GateError(f"{self.path}:{number}: this is not a line of an {FORMAT} trail", hint)
            found.append(entry)
        return found[1:]


class Runs:
    """The runs of one work tree."""

    def __init__(self, git_dir: str) -> None:
        self.folder = f"{git_dir}/aep-gate/runs"
        self.policy_path = f"{self.folder}/in-force.json"
        """What the guard applies while an llm step runs."""
        self.pointer = f"{self.folder}/current"
        self._lock = f"{self.folder}/lock"

    def _all(self) -> list[Trail]:
        names = os.listdir(self.folder) if os.path.isdir(self.folder) else []
        trails = [Trail(f"{self.folder}/{name}") for name in names]
        return [trail for trail in trails if os.path.exists(trail.path)]

    def _numbered(self) -> list[Trail]:
        return sorted((trail for trail in self._all() if trail.id.isdecimal()), key=lambda trail: int(trail.id))

    def new(self) -> Trail:
        last = max((int(trail.id) for trail in self._numbered()), default=0)
        return Trail(f"{self.folder}/{last + 1}")

    def find(self, name: str | None, *, undriven: bool = False) -> Trail:
        """The named run, or the latest. With `undriven`, that trail is given if it was written to more recently."""
        known = self._numbered()
        others = [trail for trail in self._all() if undriven and trail.id == UNDRIVEN]
        found = [*others, *known[-1:]]
        if name:
            found = [trail for trail in (*known, *others) if trail.id == name]
        if not found:
            names = ", ".join(trail.id for trail in (*known[-10:], *others))
            hint = f"there are: {names}" if names else "start one with `aep-gate drive run`"
            raise GateError(f"no run is named `{name}`" if name else "there is no run in this work tree", hint)
        return max(found, key=lambda trail: os.stat(trail.path).st_mtime_ns)

    def current(self) -> Trail | None:
        """The run that has begun and can still go on."""
        words = (read_whole(self.pointer) or b"").decode().split()
        return Trail(f"{self.folder}/{words[0]}") if words else None

    def point_at(self, trail: Trail | None, state: str = "") -> None:
        """Marks the run under way. The guard's cache watches this file, so the state in it makes a move seen."""
        if trail:
            write_whole(self.pointer, f"{trail.id} {state}\n")
        elif os.path.exists(self.pointer):
            os.unlink(self.pointer)

    def listening(self) -> Trail:
        """The trail that requests and refusals go to."""
        return self.current() or Trail(f"{self.folder}/{UNDRIVEN}")

    def holder(self) -> str | None:
        """Who is driving, if anyone is. The system frees the lock when its holder dies."""
        try:
            with open(self._lock, encoding="utf-8") as file:
                if _take(file, fcntl.LOCK_SH):
                    return None
                return file.read() or "a driver that is starting"
        except FileNotFoundError:
            return None

    def lock(self) -> IO[str]:
        """The lock is held until the file is closed."""
        os.makedirs(self.folder, exist_ok=True)
        file = open(self._lock, "a+", encoding="utf-8")  # noqa: SIM115
        # A guard that calls `holder` has the lock for an instant, so one failed attempt does not mean a driver.
        for _ in range(_LOCK_ATTEMPTS):
            if _take(file, fcntl.LOCK_EX):
                file.truncate(0)
                user = os.environ.get("USER") or f"user {os.getuid()}"
                file.write(f"process {os.getpid()} of {user} on {os.uname().nodename}, since {_timestamp()}")
                file.flush()
                # A driver that died during an llm step left its policy behind.
                if os.path.exists(self.policy_path):
                    os.unlink(self.policy_path)
                return file
            time.sleep(0.02)
        file.close()
        message = f"another driver holds the lock of this work tree: {self.holder() or 'it has just ended'}"
        raise GateError(message, "wait for it or end it; `aep-gate drive status` shows where it is")


def _take(file: IO[str], mode: int) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
