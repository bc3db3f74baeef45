"""Real runners, time limits and progress."""

import json
import os
import pty
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from support.install import ROOT, environment
from support.repos import BROKEN, CALC, CALC_TEST, DOUBLE, FEATURE, STEPS, Repo, pytest_step, run, step, step_map
from support.waiting import wait_for

NO_PYTHON = {"calc.py": None, "tests/test_calc.py": None}
BACKENDS = {
    "path file": 'requires = ["setuptools>=64"]\nbuild-backend = "setuptools.build_meta"\n',
    "import hook": 'requires = ["setuptools>=64"]\nbuild-backend = "setuptools.build_meta"\n'
    '[tool.setuptools]\npackages = ["calc"]\npackage-dir = {calc = "src/calc_source"}\n',
}


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_src_layout_installed_editable(project, backend):
    package = "src/calc" if backend == "path file" else "src/calc_source"
    files = {
        "pyproject.toml": f'[project]\nname = "calc"\nversion = "1"\n[build-system]\n{BACKENDS[backend]}',
        ".gitignore": ".venv/\n*.egg-info/\n__pycache__/\n.pytest_cache/\n",
        "calc.py": None,
        f"{package}/__init__.py": CALC,
    }
    repo = project("gate.test-first", files=files)
    programs = environment(repo.path / ".venv", "-e", repo.path)
    (site,) = (repo.path / ".venv/lib").glob("*/site-packages")
    (site / "tools.pth").write_text(sysconfig.get_path("purelib"))
    env = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}

    repo.commit({f"{package}/__init__.py": CALC + DOUBLE, "tests/test_calc.py": FEATURE["tests/test_calc.py"]})
    assert repo.check(env=env).passes().json["red_to_green"] == ["tests.test_calc::test_double"]
    test = "from calc.half import half\n\n\ndef test_half():\n    assert half(4) == 2\n"
    repo.restart().commit({f"{package}/half.py": "def half(a):\n    return a / 2\n", "tests/test_half.py": test})
    assert repo.check(env=env).passes().json["red_to_green"] == ["tests.test_half::test_half"]
    # The fix that lies uncommitted in the work tree is not what is judged.
    repo.commit({f"{package}/half.py": "half = abs\n"}).write({f"{package}/half.py": "half = lambda a: a / 2\n"})
    repo.check(env=env).blocks("checks-pass", "false", "test_half")
    repo.restart().commit({f"{package}/half.py": DOUBLE, "tests/test_calc.py": CALC_TEST + "    assert True\n"})
    repo.check(env=env).blocks("test-first", "false")


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_node_with_node_modules_and_a_workspace(project):
    def tests(*lines):
        return (
            "const test = require('node:test'), {equal} = require('node:assert'), calc = require('@team/calc');\n"
            + ("".join(f"test({line});\n" for line in lines))
        )

    report = "{run_directory}/unit.xml"
    runner = step(["node", "--test", "--test-reporter=junit", f"--test-reporter-destination={report}"], junit=report)
    source, old = "exports.add = require('plus');\n", "'adds numbers', () => equal(calc.add(1, 2), 3)"
    files = {".gitignore": "node_modules\n", "calc/index.js": source, "calc/calc.test.js": tests(old)}
    repo = project("gate.test-first", files={**NO_PYTHON, **files, STEPS: step_map(runner, red=[runner])})
    repo.write({"node_modules/plus/index.js": "module.exports = (a, b) => a + b;\n", "node_modules/@team/.keep": ""})
    (repo.path / "node_modules/@team/calc").symlink_to("../../calc")

    repo.commit(
        {"calc/index.js": source + "exports.two = 2;\n", "calc/calc.test.js": tests(old, "'is idle', () => {}")}
    )
    repo.check().blocks("test-first", "false")
    repo.commit({"calc/calc.test.js": tests(old, "'knows two', () => equal(calc.two, 2)")})
    assert repo.check().passes().json["red_to_green"] == ["test::knows two"]
    new = tests("'knows one', () => equal(one, 1)") + "const one = require('./one');\n"
    repo.restart().commit({"calc/one.js": "module.exports = 1;\n", "calc/one.test.js": new})
    assert repo.check().passes().json["red_to_green"] == ["test::knows one"]


@pytest.mark.skipif(not shutil.which("cargo"), reason="needs cargo")
def test_a_compiled_language_where_the_new_test_does_not_build_on_the_base(project):
    source = "pub fn add(a: u8, b: u8) -> u8 { a + b }\n"
    files = {
        "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
        ".gitignore": "target\nCargo.lock\n",
        "src/lib.rs": source,
        "tests/add.rs": "#[test] fn adds() { assert_eq!(calc::add(1, 2), 3); }\n",
        STEPS: step_map(step(["cargo", "test", "--offline", "--tests"])),
    }
    repo = project("gate.test-first", files={**NO_PYTHON, **files})
    repo.commit({"src/lib.rs": source + "pub const TWO: u8 = 2;\n", "tests/two.rs": "#[test] fn idle() {}\n"})
    repo.check().blocks("test-first", "false")
    repo.commit({"tests/two.rs": "#[test] fn two() { assert_eq!(calc::TWO, 2); }\n"}).check().passes()


def test_reports_from_a_red_tree_that_another_job_checked_out(project, tmp_path):
    test = "from calc import double\n\n\ndef test_it():\n    assert double(1) == 2\n"
    repo = project("gate.test-first").commit({"calc.py": CALC + DOUBLE, "tests/test_double.py": test})
    for name, commit in {"red": repo.gate("red-tree").out.strip(), "base": "main", "head": "work"}.items():
        repo.git("switch", "-q", "--detach", commit)
        run([sys.executable, "-B", "-m", "pytest", f"--junitxml=../{name}.xml"], repo.path)
    words = ("--no-run", "--junit", "unit=../head.xml")
    repo.check(*words).blocks("test-first", "unknown")
    repo.check(*words, "--red-junit", "../base.xml").blocks("test-first", "false")
    repo.check(*words, "--red-junit", "../red.xml").blocks("test-first", "unknown", "untouched base")
    repo.check(*words, "--red-junit", "../red.xml", "--base-junit", "../base.xml").passes()


@pytest.mark.parametrize("hidden", [False, True])
def test_uncommitted_work_is_neither_judged_nor_touched(project, hidden):
    repo = project(files={STEPS: step_map(pytest_step(), step(["sh", "-c", "echo > calc.py"], suite="rude"))})
    repo.commit(BROKEN).write(FEATURE)
    if hidden:
        repo.git("update-index", "--assume-unchanged", "calc.py")
    repo.check().blocks("checks-pass", "false")
    assert repo.read("calc.py") == FEATURE["calc.py"]


def is_gone(process_id):
    state = run(["ps", "-o", "stat=", "-p", process_id], ROOT).out.strip()
    return not state or state.startswith("Z")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, "time limit"])
def test_a_run_that_is_cut_short_leaves_nothing_behind(project, tmp_path, ending):
    marker, scratch = tmp_path / "child", tmp_path / "scratch"
    scratch.mkdir()
    hangs = step(["sh", "-c", f"sleep 600 & echo $! > {marker}.new; mv {marker}.new {marker}; wait"])
    repo = project(config="timeout: 2\n" * (ending == "time limit"), files={STEPS: step_map(hangs)})
    repo.commit(FEATURE).write({"draft.py": "mine\n"})
    before = repo.git("status", "--porcelain"), repo.git("for-each-ref"), repo.git("worktree", "list")
    # A test run that a shell put in the background ignores SIGINT, and the gate would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(["aep-gate", "check"], cwd=repo.path, env={**os.environ, "TMPDIR": str(scratch)}) as gate:
        wait_for(marker.exists)
        if ending != "time limit":
            gate.send_signal(ending)
    assert gate.returncode == (1 if ending == "time limit" else 130)
    wait_for(lambda: is_gone(marker.read_text().strip()))
    assert list(scratch.iterdir()) == []
    assert (repo.git("status", "--porcelain"), repo.git("for-each-ref"), repo.git("worktree", "list")) == before


def test_progress_shows_on_a_terminal(project):
    repo = project(files={STEPS: step_map(step(["sh", "-c", "echo halfway; sleep 1"]))}).commit(FEATURE)
    reader, terminal = pty.openpty()
    subprocess.run(
        ["aep-gate", "check"], cwd=repo.path, stderr=terminal, env={**os.environ, "TERM": "xterm"}, check=True
    )
    shown = os.read(reader, 65536).decode()
    assert "unit on the head (0 s)  halfway" in shown
    assert shown.endswith("\r\x1b[K")


def test_a_steps_record_has_the_standing_of_the_step(project):
    record = {"kind": "verification", "claim": "fuzz", "verifier": "me", "observed_at": "2024-01-01"}
    record["producer"] = {"producer": "agent", "id": "me"}
    path = "{run_directory}/r.json"
    writes = step(["cp", "../r.json", path], kind="verification", verifier="fuzzer", record=path)
    wants = "{evidence: {kind: verification, verifier: fuzzer, independent: true}, verification.fuzz.passed: true}"
    house = f"{{id: house, title: H, protocol: adp/1, extends: gate.docs, completion: {wants}}}"
    repo = project("house", files={STEPS: step_map(writes), ".engineering/profiles/house.yaml": house}).commit(FEATURE)

    def check(*statuses):
        return repo.write({"../r.json": json.dumps([{**record, "status": each} for each in statuses])}).check()

    check("passed").passes()
    check("failed", "passed").blocks("verification.fuzz.passed == true", "false")
    check("excellent").blocks("verification.fuzz.passed == true", "unknown", "r.json:1:")


def test_only_the_state_named_complete_merges(project):
    flow = """
        id: house/flow
        title: Flow
        initial: open
        states:
          open: {title: Open}
          declined: {title: Declined, terminal: true, phases: completion}
          complete: {title: Complete, terminal: true, phases: completion}
        transitions:
          - {from: open, to: declined, when: diff.files_changed > 2}
          - {from: open, to: complete, when: diff.lines_added > 1}
    """
    house = "{id: house, title: H, protocol: adp/1, workflow: house/flow}"
    repo = project("house", files={".engineering/workflows/f.yaml": flow, ".engineering/profiles/h.yaml": house})
    repo.commit({"a": "1\n"}).check().blocks("diff.lines_added > 1", "false")
    repo.commit({"b": "2\n"}).check().passes()
    repo.commit({"c": "3\n"}).check().blocks("workflow-complete", "false", "open -> declined")


def test_the_passkey_example_completes_under_development_standard(tmp_path, signers):
    example = ROOT / "examples/passkeys"
    repo = Repo.new(shutil.copytree(example / "base", tmp_path / "login"), signers)
    repo.commit({".engineering/allowed_signers": signers["rae"].line()}).git("switch", "-qc", "passkeys")
    shutil.copytree(example / "change", repo.path, dirs_exist_ok=True)
    repo.commit().check().blocks("review.approved").blocks("artifact-approved:spec:passkeys")
    report = repo.approve().check().passes().json
    assert (report["task"]["id"], report["state"]) == ("AUTH-142", "complete")
    assert "development.standard" in report["profiles"]


def test_the_walkthrough():
    answer = run([sys.executable, Path("examples/walkthrough.py")], ROOT)
    assert answer.status == 0, answer
    verdicts = re.findall(r"(?m)^. (Blocked|Complete):", answer.out)
    assert verdicts == ["Blocked", "Complete", "Blocked", "Blocked", "Complete"]
    shown = re.findall(r"```text\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    assert len(shown) == 2
    assert all(re.sub(" at \\w+", "", each) in re.sub(" at \\w+", "", answer.out) for each in shown)
