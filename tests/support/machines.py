"""A throwaway home with a project in it, and a gate that runs there under one sandbox and as one user."""

import json
import os
import shlex
import shutil
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from support.install import ROOT, thin_environment
from support.repos import Repo, run

NOBODY = 65534
SANDBOXES = [
    pytest.param("bubblewrap", marks=pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")),
    pytest.param("landlock", marks=pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")),
]


def as_nobody(words):
    """For root. Folders that are closed to other users are opened only in a mount namespace of the command's own."""
    lines = []
    needed = {Path(sys.base_prefix).resolve(), Path(sys.prefix).resolve(), ROOT}
    needed.update(Path(path).resolve().parents[1] for path in map(shutil.which, ("bwrap", "node")) if path)
    for folder in sorted({folder for path in needed for folder in (path, *path.parents)}):
        if folder.stat().st_mode & 0o001:
            continue
        entries = {path.relative_to(folder).parts[0] for path in needed if folder in path.parents}
        lines.append(f"exec 9< {shlex.quote(str(folder))}; mount -t tmpfs -o mode=755 none {shlex.quote(str(folder))}")
        for name in os.listdir(folder) if folder in needed else entries:
            place, make = shlex.quote(str(folder / name)), "mkdir" if (folder / name).is_dir() else "touch"
            lines.append(f"{make} {place}; mount --no-canonicalize --bind /proc/self/fd/9/{shlex.quote(name)} {place}")
    lines.append(f'exec 9<&- setpriv --reuid={NOBODY} --regid={NOBODY} --clear-groups "$@"')
    return ["unshare", "--mount", "sh", "-ec", "\n".join(lines), "sh", *words]


class Machine:
    def __init__(self, folder, sandbox, user, signers):
        self.folder, self.home, self.user, self._signers = folder, folder / "home", user, signers
        self.home.mkdir()
        programs = thin_environment(folder / "venv")
        self.variables = {
            "HOME": str(self.home),
            "XDG_CACHE_HOME": str(self.home / ".cache"),
            "AEP_GATE_SANDBOX": sandbox,
            "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
        }

    def project(self, files, profile="gate.test-first"):
        self.repo = Repo.governed(self.folder / "project", self._signers, profile, "", files)
        return self.repo

    def command(self, *words):
        if self.user == "root":
            return list(words) if os.geteuid() == 0 else ["unshare", "--map-root-user", *words]
        if os.geteuid() != 0:
            return list(words)
        subprocess.run(["chown", "-hR", f"{NOBODY}:{NOBODY}", self.folder], check=True)
        return as_nobody(words)

    def gate(self, *words, stdin=""):
        answer = run(self.command("aep-gate", *words), self.repo.path, self.variables, stdin)
        assert "Traceback" not in answer.err, answer.err
        return answer

    def check(self):
        return self.gate("check", "--format=json")

    def stop(self):
        given = {"session_id": "one", "cwd": str(self.repo.path), "hook_event_name": "Stop", "stop_hook_active": False}
        return self.gate("hook", "stop", stdin=json.dumps(given))


class Listener:
    """A server of the test's own, on loopback or on a Unix socket, that counts who reaches it."""

    def __init__(self, path=None, kind=socket.SOCK_STREAM):
        self._socket = socket.socket(socket.AF_UNIX if path else socket.AF_INET, kind)
        self._socket.bind(str(path) if path else ("127.0.0.1", 0))
        self.address = self._socket.getsockname()
        self.calls = 0
        if kind == socket.SOCK_STREAM:
            self._socket.listen()
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self):
        while True:
            try:
                if self._socket.type == socket.SOCK_DGRAM:
                    self._socket.recv(100)
                    self.calls += 1
                    continue
                with self._socket.accept()[0] as connection:
                    self.calls += 1
                    connection.recv(65536)
                    connection.sendall(b"HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\n42")
            except OSError:
                if self._socket.fileno() < 0:
                    return

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._socket.close()


def processes_with(marker):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if marker.encode() in path.read_bytes():
                found.append(int(path.parent.name))
        except OSError:
            continue
    return found


def memory_of(process):
    try:
        return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    except OSError:
        return 0
