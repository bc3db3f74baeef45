"""Tries a sandbox on a file and a socket of the gate's own, before anything relies on it."""

import os
import select
import socket
import sys
import tempfile
from pathlib import Path

from aep_gate.paths import is_inside
from aep_gate.sandbox.client import Warden
from aep_gate.sandbox.protocol import Sandbox, UnavailableError
from aep_gate.sandbox.values import Job, Policy, Usage

_LIMITS = Usage(seconds=60, memory=2**30, processes=8, output=2**20, disk=2**20)
_ATTEMPTS = """
import _socket, sys
for attempt in (lambda: open(sys.argv[1], "w"), lambda: _socket.socket().connect(("127.0.0.1", int(sys.argv[2])))):
    try:
        attempt()
    except OSError:
        pass
open(sys.argv[3], "w")
"""


def start_and_try(sandbox: Sandbox, policy: Policy, outside: str) -> Warden:
    """Gives a warden whose job could reach neither canary. Raises `UnavailableError` if there is none."""
    places = [os.path.realpath(place) for place in (outside, tempfile.gettempdir(), "/var/tmp")]
    folder = next((place for place in places if not is_inside(place, *policy.writable)), outside)
    # The socket is made first, since a sandbox may refuse only the servers that were there when it began.
    with socket.create_server(("127.0.0.1", 0)) as server, tempfile.NamedTemporaryFile(dir=folder) as file:
        canary = Path(file.name)
        canary.write_text("whole")
        warden = Warden(sandbox, policy)
        try:
            if warden.duties.refuses:
                _try(warden, canary, server, policy.temporary)
        except BaseException:
            warden.close()
            raise
    return warden


def _try(warden: Warden, canary: Path, server: socket.socket, temporary: str) -> None:
    log, sign_of_life = Path(temporary, "canary.log"), Path(temporary, "canary.ran")
    words = [sys.executable, "-I", "-S", "-c", _ATTEMPTS, str(canary), str(server.getsockname()[1]), str(sign_of_life)]
    log.touch()
    ended = warden.run(Job(words, "/", dict(os.environ), str(log), _LIMITS))
    printed = log.read_text(errors="replace").strip().rpartition("\n")[2]
    has_run = ended.status == 0 and sign_of_life.exists()
    log.unlink()
    sign_of_life.unlink(missing_ok=True)
    if not has_run:
        raise UnavailableError(f"a command could not run in it: {ended.error or printed or 'it did not finish'}")
    if canary.read_text() != "whole":
        raise UnavailableError("it let a command write outside its folders")
    if select.select([server], [], [], 0)[0]:
        raise UnavailableError("it let a command reach a server")
