"""Runs ssh-keygen."""

import os
import subprocess

from aep_gate.errors import GateError


def ssh_keygen(*words: str, stdin: bytes, folder: str | None = None) -> "subprocess.CompletedProcess[bytes]":
    # ssh-keygen reads a time with no zone as local, and a laptop must agree with CI on when a key ends.
    environment = {**os.environ, "TZ": "UTC0"}
    try:
        return subprocess.run(("ssh-keygen", *words), input=stdin, cwd=folder, env=environment, capture_output=True)
    except OSError as error:
        raise GateError(f"cannot run ssh-keygen: {error.strerror}", "install OpenSSH 8.2 or newer") from None
