"""Runs `git`. It resolves refs, reads the index, fetches and checks out; pygit2 gets only the object store."""

import os
import subprocess

from aep_gate.errors import GateError
from aep_gate.git.full_disk import refuse_a_full_disk

_PATH_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")
_FIXED = {"GIT_NO_REPLACE_OBJECTS": "1", "GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}


class Git:
    """Git in one directory. A hook's `GIT_*` variables belong to its own repository, and are dropped for others."""

    def __init__(self, directory: str = ".", *, inherit: bool = True) -> None:
        self.directory = directory
        self.environment = {**os.environ, **_FIXED}
        for name in _PATH_VARIABLES:
            if (value := self.environment.pop(name, None)) and inherit:
                self.environment[name] = os.path.abspath(value)
        self.settings: tuple[str, ...] = ()
        """Options that go before every command."""
        self.private_folder = ""
        """The folder of the private store that new objects go to, if they go to one."""

    def attempt(self, *words: str, stdin: bytes = b"", **variables: str) -> "subprocess.CompletedProcess[bytes]":
        environment = {**self.environment, **variables}
        try:
            done = subprocess.run(
                ("git", *self.settings, *words), cwd=self.directory, env=environment, input=stdin, capture_output=True
            )
        except OSError as error:
            raise GateError(f"cannot run git: {error.strerror}", "install git 2.38 or newer") from None
        if done.returncode and done.stderr and self.private_folder:
            refuse_a_full_disk(self.private_folder, os.fsdecode(done.stderr))
        return done

    def ask(self, *words: str, **variables: str) -> str | None:
        """The output, or None if git fails."""
        done = self.attempt(*words, stdin=b"", **variables)
        return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")

    def run(self, *words: str, stdin: bytes = b"", **variables: str) -> str:
        done = self.attempt(*words, stdin=stdin, **variables)
        if done.returncode:
            raise GateError(f"git {words[0]} failed: {os.fsdecode(done.stderr).strip()}")
        return os.fsdecode(done.stdout).removesuffix("\n")

    def paths(self, *words: str) -> list[str]:
        """The output of a command that was given `-z`."""
        return [path for path in self.run(*words).split("\0") if path]
