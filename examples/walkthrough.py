"""Builds a repository from examples/passkeys in a temporary folder, and shows the gate block and then pass.

It needs git, and aep-gate, pytest and ruff on the PATH. `make demo` sets those up.
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parent / "passkeys"
OUTSIDE = ("GIT_", "GITHUB_", "CI_")
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(OUTSIDE)}
ENVIRONMENT.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
REFUSE_TAKEN_NAMES = """\
        if user in self._secrets:
            raise ValueError("that name is taken")
"""


def quietly(*words: str) -> None:
    subprocess.run(words, env=ENVIRONMENT, check=True, stdout=subprocess.DEVNULL)


def show(story: str, *words: str, status: int) -> None:
    print(f"\n# {story}\n$ {shlex.join(words)}", flush=True)
    if subprocess.run(words, env=ENVIRONMENT).returncode != status:
        sys.exit(f"The walkthrough expected exit status {status}.")


def commit(message: str, folder: str | None = None) -> None:
    if folder:
        shutil.copytree(EXAMPLE / folder, ".", dirs_exist_ok=True)
    quietly("git", "add", "--all")
    quietly("git", "commit", "-m", message)


def a_bug_fix() -> None:
    quietly("git", "switch", "-qc", "taken-names")
    first_line = "        salt = os.urandom"
    replace_in("login/accounts.py", first_line, REFUSE_TAKEN_NAMES + first_line)
    commit("Refuse a name that is taken")
    show("Ada fixes a bug and adds no test. Every check is green.", "aep-gate", "check", status=1)
    commit("Test it", "fix")
    show(
        "She adds one. It fails on the base, and notices the faults that the gate plants.",
        "aep-gate",
        "check",
        status=0,
    )


def replace_in(path: str, old: str, new: str) -> None:
    Path(path).write_text(Path(path).read_text().replace(old, new))


def a_weakened_test() -> None:
    quietly("git", "switch", "-qc", "easier-sign-in", "main")
    replace_in("login/accounts.py", "password.encode()", "password[-5:].encode()")
    replace_in("tests/unit/test_accounts.py", "assert not accounts.sign_in(", "accounts.sign_in(")
    commit("Make signing in easier")
    show(
        "An agent breaks the password check, and weakens the test that notices.",
        "aep-gate",
        "check",
        status=1,
    )


def a_specified_feature() -> None:
    quietly("git", "switch", "-qc", "passkeys", "main")
    commit("Add passkeys", "change")
    show(
        "Her next task asks for a stricter profile, and she marks her own spec approved.", "aep-gate", "check", status=1
    )
    show("Bo reads the change and signs.", "aep-gate", "approve", "--key", "../bo", "--as", "bo@example.com", status=0)
    commit("Add Bo's approval")
    show("Nobody typed any evidence.", "aep-gate", "check", status=0)


def main() -> None:
    can_sign = shutil.which("ssh-keygen")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(shutil.copytree(EXAMPLE / "base", Path(folder, "login")))
        quietly("git", "init", "-qb", "main")
        quietly("git", "config", "user.name", "Ada")
        quietly("git", "config", "user.email", "ada@example.com")
        if can_sign:
            quietly("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "../bo")
            Path(".engineering/allowed_signers").write_text(f"bo@example.com {Path('../bo.pub').read_text()}")
        commit("Start")
        a_bug_fix()
        a_weakened_test()
        if can_sign:
            a_specified_feature()
        else:
            print("\n# The last part shows a signed approval, which needs ssh-keygen.")


if __name__ == "__main__":
    main()
