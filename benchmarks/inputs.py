"""The inputs that the benchmark times, built from nothing."""

import json
import shutil
import subprocess
from pathlib import Path

import aep_gate.builtin

BUILT_IN = Path(aep_gate.builtin.__file__).parent / "rules"
PRINCIPLE = """\
id: rule-{n}
version: 1
title: Rule number {n}
summary: >-
  One of many rules, each about as long as a real one, so that reading it costs what a real one costs.
applies_when:
  task.kind: {{any_of: [feature, bugfix]}}
requires:
  before_implementation:
    predicates:
      - test.exists
  before_completion:
    predicates:
      - tests.suite-{n}.failed == 0
      - diff.files_changed <= {n}
evidence:
  - kind: test_result
    verifier: test-runner
    independent: true
on_failure: block
"""
RECORD = """\
- kind: test_result
  observed_at: 2024-01-01
  suite: unit
  passed: {n}
  failed: 0
  producer: {{producer: verifier, verifier: test-runner}}
"""
TASK = "id: T-{n}\nobjective: Some work\nprotocol: adp/1\nprofile: {profile}\n"
STORY = "---\nid: story:s-{n}\nkind: story\nstatus: draft\ntitle: Story {n}\n---\n# Story\n\nWords.\n"
TEST = "import calc\n\n\ndef test_{name}():\n    assert calc.{name} == {value}\n"


def git(root: Path, *words: str, stdin: str = "") -> str:
    identity = ("-c", "user.name=Ann", "-c", "user.email=ann@example.com", "-c", "gc.auto=0")
    return subprocess.run(
        ["git", *identity, *words], cwd=root, input=stdin, check=True, capture_output=True, text=True
    ).stdout.strip()


def write(root: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def commit(root: Path, files: dict[str, str]) -> None:
    git(write(root, files), "add", "-A")
    git(root, "commit", "-qm", "Work", "--allow-empty")


def principles(count: int, folder: str = "principles") -> dict[str, str]:
    return {f"{folder}/rule-{n}.yaml": PRINCIPLE.format(n=n) for n in range(count)}


def tasks_and_stories(count: int) -> dict[str, str]:
    """Half of them are tasks."""
    tasks = {f".engineering/tasks/T-{n}.yaml": TASK.format(n=n, profile="gate.checks") for n in range(count // 2)}
    stories = {f".engineering/planning/story/s-{n}.md": STORY.format(n=n) for n in range(count - len(tasks))}
    return {**tasks, **stories}


def rule_tree(root: Path, count: int) -> Path:
    shutil.copytree(BUILT_IN / "protocols", root / "protocols")
    return write(root, principles(count))


def step_map(*red_words: str) -> str:
    def steps(*words: str) -> dict[str, object]:
        report = "{run_directory}/unit.xml"
        evidence = {"kind": "test_result", "suite": "unit", "verifier": "test-runner", "junit": report}
        run = ["python", "-m", "pytest", "-q", f"--junitxml={report}", *words]
        return {"steps": [{"kind": "command", "run": run, "evidence": evidence}]}

    states = {"establish_verifiers": steps(*red_words), "verify": steps()}
    return json.dumps(
        {"format": "aep.driver-steps/1", "id": "checks", "workflow": "gate/pull-request/1", "states": states}
    )


def project(root: Path, more: dict[str, str], commits: int = 0) -> Path:
    """A governed project, on a branch that adds a feature with its test."""
    root.mkdir()
    git(root, "init", "-qb", "main")
    base = {
        ".gitignore": "__pycache__/\n.pytest_cache/\n",
        ".engineering/gate.yaml": "version: aep-gate/1\nprofile: gate.test-first\n"
        "paths:\n  - {match: [/README.md, '/docs/**/*.md'], kind: documentation, profile: gate.docs}\n",
        ".engineering/drivers/checks.yaml": step_map(),
        "calc.py": "one = 1\n",
        "tests/test_one.py": TEST.format(name="one", value=1),
    }
    commit(root, {**base, **more})
    git(root, "switch", "-qc", "work")
    script = [f"reset refs/heads/work\nfrom {git(root, 'rev-parse', 'HEAD')}\n"]
    for n in range(commits):
        text = f"value = {n}\n"
        script.append(f"commit refs/heads/work\ncommitter Ann <ann@example.com> {1700000000 + n} +0000\ndata 4\nWork\n")
        script.append(f"M 100644 inline src/d{n % 50}/f0.py\ndata {len(text)}\n{text}\n")
    git(root, "fast-import", "--quiet", stdin="".join(script))
    git(root, "reset", "-q", "--hard")
    commit(root, {"calc.py": "one = 1\ntwo = 2\n", "tests/test_two.py": TEST.format(name="two", value=2)})
    git(root, "gc", "-q")
    return root


def large_project(root: Path) -> Path:
    files = {f"src/d{n % 500}/f{n // 500}.py": f"number = {n}\n" for n in range(50_000)}
    files |= tasks_and_stories(4000)
    return project(root, files, commits=1000)


def junit(cases: int) -> str:
    body = "".join(f'<testcase classname="tests.test_{n // 50}" name="test_{n}" time="0.01"/>\n' for n in range(cases))
    return f"<testsuites><testsuite>{body}</testsuite></testsuites>"
