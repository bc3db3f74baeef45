"""Real git repositories, driven through the installed command."""

import json
import os
import subprocess
import textwrap
from pathlib import Path
from typing import NamedTuple

CALC = "def add(a, b):\n    return a + b\n"
CALC_TEST = "import calc\n\n\ndef test_add():\n    assert calc.add(1, 2) == 3\n"
DOUBLE = "\n\ndef double(a):\n    return a * 2\n"
DOUBLE_TEST = "\n\ndef test_double():\n    assert calc.double(2) == 4\n"
FEATURE = {"calc.py": CALC + DOUBLE, "tests/test_calc.py": CALC_TEST + DOUBLE_TEST}
BROKEN = {**FEATURE, "calc.py": CALC + DOUBLE.replace("* 2", "* 3")}
UNTESTED = {"calc.py": CALC + DOUBLE}
STEPS = ".engineering/drivers/checks.yaml"
CONFIG = ".engineering/gate.yaml"


def step(run, **evidence):
    return {"kind": "command", "run": run, "evidence": {"kind": "test_result", "verifier": "test-runner", **evidence}}


def pytest_step(*words, suite="unit"):
    report = f"{{run_directory}}/{suite}.xml"
    return step(["python", "-m", "pytest", "-q", f"--junitxml={report}", *words], suite=suite, junit=report)


def lint_step(run, **evidence):
    return step(run, kind="static_analysis", verifier="static-analyzer", **evidence)


def step_map(*verify, red=(), workflow="gate/pull-request/1"):
    states = {"establish_verifiers": {"steps": list(red)}, "verify": {"steps": list(verify)}}
    return json.dumps({"format": "aep.driver-steps/1", "id": "checks", "workflow": workflow, "states": states})


def task(name="T-1", profile="gate.checks", more=""):
    text = f"id: {name}\nobjective: Double numbers\nprotocol: adp/1\nprofile: {profile}\n{more}"
    return {f".engineering/tasks/{name}.yaml": text}


def artifact(name, kind, status, body="", more=""):
    text = f"---\nid: {kind}:{name}\nkind: {kind}\nstatus: {status}\n{more}---\n# {name}\n\n{body}"
    return {f".engineering/planning/{kind}/{name}.md": text}


def junit(passed=(), failed=(), owner="tests.test_calc"):
    cases = [f'<testcase classname="{owner}" name="{name}"/>' for name in passed]
    cases += [f'<testcase classname="{owner}" name="{name}"><failure message="no"/></testcase>' for name in failed]
    return f"<testsuite>{''.join(cases)}</testsuite>"


class Signer(NamedTuple):
    email: str
    key: Path

    @staticmethod
    def create(folder, name):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", folder / name], check=True)
        return Signer(f"{name}@example.com", folder / name)

    def line(self, options="", principal=None):
        return f"{principal or self.email} {options} {self.key.with_suffix('.pub').read_text().strip()}\n"


class Answer(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out.startswith(("{", "[")), self
        return json.loads(self.out)

    @property
    def blockers(self):
        """Each blocking row's truth, by its id, or by its requirement if it has none."""
        return {row["id"] or row["requirement"]: row["truth"] for row in self.json["rows"] if row["blocks"]}

    def row(self, name):
        rows = [row for row in self.json["rows"] if name in (row["id"], row["requirement"])]
        assert rows, self.out
        return rows[0]

    @property
    def in_short(self):
        """For the message of a failed assertion."""
        if not self.out.startswith("{"):
            return self.out + self.err
        unmet = [f"{row['truth']} {row['id']}: {row['detail']}" for row in self.json["rows"] if row["truth"] != "true"]
        return "\n".join([*unmet, *self.json["proved"], self.err]) if "proved" in self.json else "\n".join(unmet)

    def passes(self):
        assert self.status == 0, self.in_short
        assert (self.blockers, self.json["complete"]) == ({}, True), self.in_short
        return self

    def blocks(self, name, truth=None, saying=""):
        assert self.status == 1, self.in_short
        assert name in self.blockers, self.in_short
        assert not self.json["complete"]
        row = self.row(name)
        assert truth in (None, row["truth"]), self.in_short
        assert saying in row["detail"], self.in_short
        assert all(each["next"] for each in self.json["rows"] if each["blocks"])
        return self


def write(root, files):
    """None deletes a file."""
    for name, content in files.items():
        path = Path(root, name)
        if content is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())


def run(words, cwd, env=None, stdin=""):
    environment = {**os.environ, **(env or {})}
    done = subprocess.run(
        list(map(str, words)), cwd=cwd, env=environment, input=stdin, capture_output=True, errors="surrogateescape"
    )
    return Answer(done.returncode, done.stdout, done.stderr)


def gate(*words, cwd, env=None, stdin=""):
    answer = run(["aep-gate", *words], cwd, env, stdin)
    assert "Traceback" not in answer.err, answer.err
    return answer


class Repo:
    def __init__(self, path, signers=None):
        self.path = Path(path)
        self.signers = signers

    @staticmethod
    def new(path, signers=None, *options):
        Path(path).mkdir(parents=True, exist_ok=True)
        repo = Repo(path, signers)
        repo.git("init", "-q", "-b", "main", *options)
        return repo.as_ann()

    @staticmethod
    def governed(path, signers, profile, config, files):
        repo = Repo.new(path, signers)
        defaults = {
            ".gitignore": "__pycache__/\n.pytest_cache/\n",
            "README.md": "# Calc\n",
            "calc.py": CALC,
            "tests/test_calc.py": CALC_TEST,
            CONFIG: f"version: aep-gate/1\nprofile: {profile}\n{textwrap.dedent(config)}",
            STEPS: step_map(pytest_step(), red=[pytest_step()]),
            ".engineering/allowed_signers": "".join(signers[name].line() for name in ("ann", "rae", "sam")),
        }
        repo.commit({name: text for name, text in {**defaults, **files}.items() if text is not None}, "Start")
        repo.git("switch", "-qc", "work")
        return repo

    def as_ann(self):
        with open(self.path / ".git/config", "a") as config:
            config.write("[user]\n\tname = Ann\n\temail = ann@example.com\n")
        return self

    def clone(self, path, *options):
        self.git("clone", "-q", *options, self.path.as_uri(), path)
        return Repo(path, self.signers).as_ann()

    def git(self, *words, env=None):
        answer = run(["git", *words], self.path, env)
        assert answer.status == 0, answer
        return answer.out.strip()

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")

    def read(self, name):
        return (self.path / name).read_text()

    def write(self, files):
        write(self.path, files)
        return self

    def commit(self, files=None, message="Work", author=None):
        self.write(files or {}).git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message, *([f"--author=X <{author}>"] if author else []))
        return self

    def on_main(self, files):
        branch = self.git("branch", "--show-current")
        self.git("switch", "-q", "main")
        self.commit(files, "Move the base").git("switch", "-q", branch)
        return self

    def restart(self):
        """Throws the branch's work away, for a twin."""
        self.git("reset", "-q", "--hard", "main")
        return self

    def gate(self, *words, env=None, stdin=""):
        return gate(*words, cwd=self.path, env=env, stdin=stdin)

    def check(self, *words, env=None):
        return self.gate("check", "--format", "json", *words, env=env)

    def sign(self, *words, by="rae"):
        """Signs a record, and commits it as its signer."""
        signer = self.signers[by]
        answer = self.gate(*words, "--key", signer.key, "--as", signer.email)
        assert answer.status == 0, answer
        return self.commit(message="Sign", author=signer.email)

    def approve(self, *words, by="rae"):
        return self.sign("approve", *words, by=by)
