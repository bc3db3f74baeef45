"""For tests that act while the gate is running."""

import os
import subprocess
import time


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def start_check(repo, *words, env=None):
    command = ["aep-gate", "check", "--format=json", *words]
    return subprocess.Popen(command, cwd=repo.path, env={**os.environ, **(env or {})}, stdout=subprocess.PIPE)


def pausing(folder):
    """A shell line that says when it has begun, and waits for the file `go`."""
    return f"touch {folder}/begun; until [ -e {folder}/go ]; do sleep 0.02; done"
