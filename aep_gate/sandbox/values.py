"""What the gate and the warden tell each other. Each value travels as JSON."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

GOODBYE = "goodbye"
"""The gate's last line."""


class Policy(NamedTuple):
    """What the experiments in one sandbox may touch."""

    own: Sequence[str]
    """The gate's folders that they may write in."""
    temporary: str
    """One of `own`. The warden removes it if the gate is killed."""
    shadows: Sequence[str] = ()
    """Those of `own` that hold links to the user's files. A write through such a link goes to a private copy."""
    writable: Sequence[str] = ()
    """The user's paths that the step opens to them."""
    services: Sequence[str] = ()
    """Each `host:port`, or the path of a Unix socket."""
    needed: Sequence[str] = ()
    """Texts that name what they must be able to read, for a sandbox that hides some folders."""


class Duties(NamedTuple):
    """What one kind of sandbox leaves to the warden."""

    refuses: bool = True
    """If not, the warden only applies the limits."""
    needs_the_watch: bool = False
    """Whether the sandbox has a gap unless the warden can watch system calls."""
    applies_landlock: bool = False
    prefix: Sequence[str] = ()
    """Words to put before each command."""
    shared: Sequence[str] = ()
    """Folders in which a run may add entries, but not change those that were there."""


class Usage(NamedTuple):
    """How much a run took, or may take. Sizes are in bytes."""

    seconds: float = 0.0
    memory: float = 0
    processes: float = 0
    output: float = 0
    disk: float = 0

    def exceeds(self, limits: "Usage") -> str:
        """Names the first limit that is exceeded. Empty if none is."""
        for name, used, limit in zip(self._fields, self, limits, strict=True):
            if used > limit:
                return name
        return ""


def most_of(usages: Iterable[Usage]) -> Usage:
    """Gives the largest of each amount."""
    return Usage(*map(max, zip(Usage(), Usage(), *usages, strict=True)))


class Fork(NamedTuple):
    """How a job can be forked from a test runner that is started once."""

    key: str
    """Jobs with one key share a runner."""
    words: Sequence[str]
    variables: Mapping[str, str]
    options: Sequence[str]
    """Those of this job."""


class Job(NamedTuple):
    words: Sequence[str]
    folder: str
    variables: Mapping[str, str]
    log: str
    """The file that receives all that it prints."""
    limits: Usage
    fork: Fork | None = None

    @staticmethod
    def load(dumped: list[Any]) -> "Job":
        words, folder, variables, log, limits, fork = dumped
        return Job(words, folder, variables, log, Usage(*limits), Fork(*fork) if fork else None)


class Ended(NamedTuple):
    """What became of a job."""

    status: int | None
    """Negative for a signal. None if it did not start, or was stopped at a limit."""
    usage: Usage = Usage()
    exceeded: str = ""
    """The name of the limit at which it was stopped."""
    error: str = ""
    """Why it did not start."""
    written: Sequence[str] | None = None
    """The paths in the gate's folders that it may have changed. None if they are not known."""
    prepared: Sequence[str] = ()
    """Those that a runner changed as it started. Its later forks rely on them."""
    refused_paths: Sequence[str] = ()
    refused_addresses: Sequence[str] = ()

    @staticmethod
    def load(dumped: list[Any]) -> "Ended":
        status, usage, *rest = dumped
        return Ended(status, Usage(*usage), *rest)


def host_and_port(service: str) -> tuple[str, int]:
    host, _, port = service.rpartition(":")
    return host.strip("[]"), int(port)
