"""What the stop hook keeps between stops, in the work tree's git directory.

It is not in the cache, which CI does not read: a cloud agent runs in CI, and its tries must be counted too.
"""

import fcntl
import json
import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Any, NamedTuple

from aep_gate import __version__
from aep_gate.git.work_state import WorkState, stamps
from aep_gate.guard.runs import read_whole, write_whole

_SECONDS_A_PASS_COUNTS = 24 * 3600
_SECONDS_KEPT = 14 * 24 * 3600
_LONGEST_NAME = 200


class Conversation(NamedTuple):
    """How a conversation stood after its last stop."""

    tries: int = 0
    """How often in a row the agent was sent back."""
    told: Sequence[str] = ()
    """The changed expectations that it was sent back for."""
    work: str = ""
    was_let_go: bool = False
    """Whether it stopped with that work unfinished or unjudged, and the user was told."""
    stop_id: str = ""
    was_through_claudes_settings: bool = False
    landmark: str = ""
    """On a base branch with no remote, the commit at which its present work began."""


class Ignored(NamedTuple):
    """The ignored files as the checks left them."""

    listed: Sequence[str]
    cache_names: Sequence[str]
    """No test reads a folder of such a name. They are kept here because the list takes milliseconds to import."""
    watched: Sequence[str]
    stamps: str

    def are_unchanged(self, listed: Sequence[str]) -> bool:
        caches = set(self.cache_names)
        new = set(listed).difference(self.listed)
        if any(caches.isdisjoint(path.split("/")) for path in new):
            return False
        return self.stamps == stamps(self.watched)


class Pass(NamedTuple):
    """The last work, of any conversation, that left an agent nothing to do."""

    work: str
    ref_files: Sequence[str]
    refs: str
    """The stamps of `ref_files`, which change when the base moves."""
    ignored: Ignored
    landmark: str
    at: float
    version: str = __version__

    def holds_for(self, work: WorkState) -> bool:
        is_fresh = self.version == __version__ and 0 <= time.time() - self.at < _SECONDS_A_PASS_COUNTS
        is_same_change = self.work == work.text and self.refs == stamps(self.ref_files)
        return is_fresh and is_same_change and self.ignored.are_unchanged(work.ignored)


def folder_in(git_dir: str) -> str:
    return f"{git_dir}/aep-gate/stops"


class Memory:
    def __init__(self, git_dir: str, agent: str, conversation: str) -> None:
        self._folder = folder_in(git_dir)
        name = re.sub(r"[^A-Za-z0-9-]", "_", conversation)[-_LONGEST_NAME:]
        self._conversation = f"{self._folder}/{agent}-{name}.json"
        self._pass = f"{self._folder}/pass.json"
        self._let_through = f"{self._folder}/let-through"

    def lock(self) -> IO[str] | None:
        """The conversation's lock, held until the file is closed. None if another hook is answering this stop."""
        os.makedirs(self._folder, exist_ok=True)
        file = open(f"{self._conversation}.lock", "w")  # noqa: SIM115
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            return None
        return file

    def conversation(self) -> Conversation:
        return Conversation(**_read(self._conversation, Conversation._fields))

    def last_pass(self) -> Pass | None:
        fields = _read(self._pass, Pass._fields)
        try:
            return Pass(**{**fields, "ignored": Ignored(*fields["ignored"])})
        except (KeyError, TypeError):
            return None

    def let_through(self) -> str:
        """The landmark that any conversation had when it was last allowed to stop. Empty if there is none."""
        commit = (read_whole(self._let_through) or b"").decode(errors="replace")
        return commit if re.fullmatch("[0-9a-f]{40}", commit) else ""

    def keep_let_through(self, commit: str) -> None:
        write_whole(self._let_through, commit)

    def keep_conversation(self, conversation: Conversation) -> None:
        write_whole(self._conversation, json.dumps(conversation._asdict()))

    def keep_pass(self, passed: Pass) -> None:
        write_whole(self._pass, json.dumps(passed._asdict()))

    def forget_old_conversations(self) -> None:
        for entry in os.scandir(self._folder):
            with suppress(FileNotFoundError):
                if time.time() - entry.stat().st_mtime > _SECONDS_KEPT:
                    os.unlink(entry.path)


def _read(path: str, keys: Sequence[str]) -> dict[str, Any]:
    """Empty if the file is missing or damaged, or if another version of the gate gave it other keys."""
    try:
        fields = json.loads(read_whole(path) or b"{}")
    except ValueError:
        return {}
    return fields if isinstance(fields, dict) and set(fields) == set(keys) else {}
