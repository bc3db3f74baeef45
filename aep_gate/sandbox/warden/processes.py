"""Finds the processes that descend from the warden, however they have detached themselves."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

_PAGE = os.sysconf("SC_PAGE_SIZE")
_SECONDS_TO_DIE = 10


class Process(NamedTuple):
    parent: int
    group: int
    memory: int
    is_a_zombie: bool


class Descendants:
    """On Linux an orphan becomes the warden's child. Elsewhere it is known if it was seen before, or by its group."""

    def __init__(self) -> None:
        self.spared: set[int] = set()
        """The runners that stay between jobs."""
        self.starting = threading.Lock()
        """Held while a child is started, so that it is not taken for an orphan."""
        self._children: dict[int, subprocess.Popen[bytes]] = {}
        self._known: set[int] = set()
        self._strangers: set[int] = set()
        self._looking = threading.Lock()

    def started(self, child: "subprocess.Popen[bytes]") -> None:
        self._children = {pid: each for pid, each in self._children.items() if each.returncode is None}
        self._children[child.pid] = child

    def spare_all(self) -> None:
        self.spared.update(self.alive())

    def table(self) -> dict[int, Process]:
        """Lists the descendants, zombies among them."""
        with self._looking:
            if sys.platform == "linux":
                table, own = dict(self._from_proc()), set[int]()
            else:
                table = dict(_from_ps())
                own = {pid for pid, each in table.items() if pid in self._known or each.group in self._children}
            while more := _children_of({os.getpid(), *own}, table) - own:
                own |= more
            # A process whose parent ended while the table was read may be ours, so it is looked at again.
            roots = {pid for pid, each in table.items() if each.parent == 0 or each.parent in self._strangers}
            while roots := roots - own - self._strangers:
                self._strangers |= roots
                roots = _children_of(roots - {os.getpid()}, table)
            self._strangers.discard(os.getpid())
            self._known = own
            return {pid: table[pid] for pid in own}

    def _from_proc(self) -> Iterator[tuple[int, Process]]:
        present = {int(name) for name in os.listdir("/proc") if name.isdecimal()}
        self._strangers &= present
        for pid in present - self._strangers:
            with suppress(OSError, IndexError), open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
                fields = file.read().rpartition(b")")[2].split()
                # A process whose first thread has ended shows as a zombie, while its other threads still run.
                is_a_zombie = fields[0] == b"Z" and fields[17] == b"1"
                yield pid, Process(int(fields[1]), int(fields[2]), int(fields[21]) * _PAGE, is_a_zombie)

    def alive(self) -> dict[int, int]:
        """Gives the memory of each running process of the present job, and collects the orphans that have ended."""
        with self.starting:
            table = self.table()
            for pid, each in table.items():
                if each.is_a_zombie and each.parent == os.getpid() and pid not in self._children:
                    with suppress(ChildProcessError):
                        os.waitpid(pid, os.WNOHANG)
        return {pid: each.memory for pid, each in table.items() if not each.is_a_zombie and pid not in self.spared}

    def kill(self) -> None:
        """Kills them until none is left. One look can miss a process whose parent ends just then, so it takes two."""
        deadline = time.monotonic() + _SECONDS_TO_DIE
        while (alive := self.alive() or self.alive()) and time.monotonic() < deadline:
            for pid in alive:
                with suppress(ProcessLookupError, PermissionError):
                    os.kill(pid, signal.SIGKILL)
            time.sleep(0.001)


def _children_of(parents: Collection[int], table: dict[int, Process]) -> set[int]:
    return {pid for pid, each in table.items() if each.parent in parents}


def _from_ps() -> Iterator[tuple[int, Process]]:
    words = ("/bin/ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "rss=", "-o", "stat=")
    with subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as ps:
        for line in ps.stdout or ():
            pid, parent, group, kibibytes, state = line.split()
            if int(pid) != ps.pid:
                yield int(pid), Process(int(parent), int(group), int(kibibytes) * 1024, state.startswith("Z"))
