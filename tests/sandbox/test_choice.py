"""Which sandbox is used, and what happens without one."""

import os
import sys

import pytest

from aep_gate.sandbox.seatbelt import ports_in_use, profile
from aep_gate.sandbox.values import Policy
from support.repos import CALC, CALC_TEST, FEATURE, STEPS, pytest_step, run, step_map, write

LEAKS = 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"'
REFUSES = "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1"


def with_a_bwrap_that(folder, line):
    write(folder, {"bin/bwrap": f"#!/bin/sh\n{line}\n"})
    (folder / "bin/bwrap").chmod(0o755)
    return {"PATH": f"{folder}/bin{os.pathsep}{os.environ['PATH']}"}


def diagnosis(repo, env):
    (found,) = [
        each for each in repo.gate("doctor", "--format=json", env=env).json["findings"] if each["id"] == "sandbox"
    ]
    return found


def test_doctor_names_the_sandbox(project, sandbox):
    found = diagnosis(project(), {})
    assert (found["level"], sandbox in found["detail"]) == ("ok", True)
    assert diagnosis(project(name="other"), {"AEP_GATE_SANDBOX": "none"})["level"] == "warning"


@pytest.mark.parametrize("line", [REFUSES, LEAKS])
def test_landlock_serves_where_bubblewrap_does_not_hold(project, tmp_path, line):
    env = with_a_bwrap_that(tmp_path, line)
    repo = project("gate.test-first").commit(FEATURE)
    assert "landlock" in diagnosis(repo, env)["detail"]
    repo.check(env=env).passes()


@pytest.mark.parametrize(("line", "why"), [(REFUSES, "uid map"), (LEAKS, "write outside its folders")])
def test_with_no_sandbox_no_experiment_runs(project, tmp_path, line, why):
    env = {**with_a_bwrap_that(tmp_path, line), "AEP_GATE_SANDBOX": "bubblewrap"}
    counts_its_runs = {"conftest.py": f"open('{tmp_path}/runs', 'a').write('x')\n"}
    repo = project("gate.test-first", files=counts_its_runs)
    changes = {
        "test-first": [FEATURE, {"calc.py": CALC.replace("a + b", "b + a")}],
        "expectations-approved": [{"tests/test_calc.py": CALC_TEST.replace(" == 3", "")}],
    }
    for row, branches in changes.items():
        for files in branches:
            answer = repo.restart().commit(files).check(env=env).blocks(row, "unknown", why)
            assert "install bubblewrap" in answer.row(row)["next"]
    assert (tmp_path / "runs").read_text() == "xxx"
    assert diagnosis(repo, env)["level"] == "error"
    repo.restart().commit({"calc.py": f"# Sums.\n{CALC}"}).check(env=env).passes()


# A process can be under only one filter that asks a supervisor, so the gate then cannot have its own.
UNDER_A_FILTER = """
import subprocess, sys
from aep_gate.sandbox.warden import seccomp, system_calls
system_calls.system_call("prctl", 38, 1, 0, 0, 0)
seccomp.install([])
sys.exit(subprocess.call(sys.argv[1:]))
"""


def test_where_calls_cannot_be_watched_bubblewrap_still_holds_and_landlock_is_not_used(project, sandbox, tmp_path):
    write(tmp_path, {"exports/canary": ""})
    leaves = "assert not os.path.exists('left')\n    open('left', 'w')"
    deletes = f"shutil.rmtree('{tmp_path}/exports')"
    code = f"import shutil\n\n\ndef purge(dry):\n    if dry:\n        return 1\n    {deletes}\n"
    test = f"import os, files\n\n\ndef test_dry():\n    {leaves}\n    assert files.purge(True) == 1\n"
    repo = project("gate.test-first").commit({"files.py": code, "tests/test_files.py": test})
    answer = run([sys.executable, "-c", UNDER_A_FILTER, "aep-gate", "check", "--format=json"], repo.path)
    if sandbox == "bubblewrap":
        answer.passes()
    else:
        answer.blocks("test-first", "unknown", "seccomp cannot watch connections")
    assert (tmp_path / "exports/canary").exists()


def test_a_disposable_machine_needs_no_sandbox(project, tmp_path):
    repo = project("gate.test-first", files={"conftest.py": f"open('{tmp_path}/runs', 'a').write('x')\n"})
    repo.commit(FEATURE).check(env={"AEP_GATE_SANDBOX": "none"}).passes()
    assert len((tmp_path / "runs").read_text()) > 3


def test_a_misspelt_sandbox_is_an_error(project):
    answer = project("gate.test-first").commit(FEATURE).check(env={"AEP_GATE_SANDBOX": "off"})
    assert (answer.status, "AEP_GATE_SANDBOX is `off`" in answer.err) == (2, True)


STEP = """\
format: aep.driver-steps/1
id: checks
workflow: gate/pull-request/1
states:
  verify:
    steps:
      - kind: command
        run: [python, -m, pytest]
        evidence: {kind: test_result, verifier: test-runner}
"""
BAD_VALUES = [
    *("services: [5432]", "services: [localhost]", "services: ['localhost:0']", "services: ['localhost:65536']"),
    *("services: ['postgres://localhost:5432/app']", "services: [{localhost: 5432}]", "services: ['*:5432']"),
    *("services: ['']", "services: true", "services: 'localhost:1, localhost:2'", "services: [run/socket]"),
    *("reset: sh fresh.sh", "reset: []", "reset: ['sh fresh.sh']", "reset: [make, '&&', make]", "reset: {a: b}"),
    *("reset: [sh, '{folder}']", "writable: [/]", "writable: ['~']", "writable: [out]", "writable: ['~/../x']"),
]


@pytest.mark.parametrize("line", BAD_VALUES)
def test_a_bad_value_is_a_located_error(project, line):
    answer = project().write({STEPS: f"{STEP}        {line}\n"}).gate("validate", "--format=json")
    assert [(each["path"], each["line"]) for each in answer.json["problems"]] == [(STEPS, 10)], answer.out
    assert answer.status == 1


def test_the_spellings_of_good_values(project):
    keys = {"services": ["DB.example:1", "[::1]:5432", "/run/a b/socket"], "writable": "~/.app/", "reset": ["true"]}
    assert project().write({STEPS: step_map({**pytest_step(), **keys})}).gate("validate").status == 0


def test_seatbelts_profile_closes_the_ports_that_are_taken_and_then_opens_the_services():
    listing = (
        "tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN\n"
        "tcp46      0      0  *.8080                 *.*                    LISTEN\n"
        "tcp4       0      0  127.0.0.1.50000        127.0.0.1.5432         ESTABLISHED\n"
    )
    policy = Policy(own=['/a "b"'], temporary="/t", services=["localhost:5432"])
    rules = profile(policy, ports_in_use(listing)).splitlines()
    assert rules[-3:] == [
        '(deny network-outbound (remote ip "localhost:5432"))',
        '(deny network-outbound (remote ip "localhost:8080"))',
        '(allow network-outbound (remote ip "localhost:5432"))',
    ]
    assert r'(subpath "/a \"b\"")' in rules[4]
