"""bubblewrap: the machine's files are mounted read-only, and the processes and the network are the sandbox's own."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence

from aep_gate.sandbox.protocol import Enclosure, UnavailableError
from aep_gate.sandbox.values import Duties, Policy

_TEMPORARY = ("/tmp", "/var/tmp")
# A read-only mount does not stop a connection to a socket on it, and most sockets lie in these.
_HIDDEN = (*_TEMPORARY, "/run")


class Bubblewrap:
    name = "bubblewrap"

    def enclose(self, policy: Policy) -> Enclosure:
        program = shutil.which("bwrap")
        if program is None:
            raise UnavailableError("it is not installed")
        words = [program, "--unshare-pid", "--unshare-ipc"]
        if not policy.services:
            words.append("--unshare-net")
        words += ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
        needed = [*policy.needed, *policy.services, os.path.realpath("/etc/resolv.conf")]
        hidden = [folder for folder in _HIDDEN if os.path.isdir(folder) and not os.path.islink(folder)]
        for folder in hidden:
            words += ["--perms", "1777", "--tmpfs", folder]
            for entry in _entries_named(folder, needed):
                words += ["--ro-bind-try", entry, entry]
        for path in (*policy.writable, *policy.own):
            words += ["--bind-try", path, path]
        # With services the network is the machine's, and only the warden keeps a job from its other servers.
        duties = Duties(needs_the_watch=bool(policy.services), shared=["/dev/shm", *hidden])
        return Enclosure([*words, "--chdir", "/", "--"], duties)


def _entries_named(folder: str, texts: Sequence[str]) -> Iterator[str]:
    """Finds the entries of a folder that stand in some texts, alone or in a list such as PATH."""
    names: set[str] = set()
    # On most systems /var/run is a link to /run.
    for found in re.findall(rf"(?<![\w.-])(?:/var)?{folder}/([^/\n]+)", "\n".join(texts)):
        names.update((found, re.split(r"""[:;, "']""", found)[0]))
    for name in sorted(names - {"", ".", ".."}):
        if os.path.exists(f"{folder}/{name}"):
            yield f"{folder}/{name}"
