"""Settings that are valid and would do nothing are named, and those that work are left in peace."""

import json

import pytest

from aep_gate.documents.commands import mistakes
from aep_gate.documents.files import Folder
from aep_gate.documents.no_effect import warnings_for
from aep_gate.gate.project_files import open_project
from support.driving import OPERATOR, PASSING, course, shell
from support.install import ROOT
from support.repos import CONFIG, STEPS, lint_step, step, write

PROJECT = ".engineering/project.yaml"
TASK = "id: T\nobjective: x\nprotocol: adp/1\nprofile: gate.checks\n"
ERROR, WARNING = [True], [False]


@pytest.mark.parametrize(
    ("words", "certain"),
    [
        (["sh", "build.sh", "&&", "pytest"], ERROR),
        (["make", "-s", "&&", "pytest"], ERROR),
        (["grep", "-q", "x", "file", "||", "pytest"], ERROR),
        (["./cases.sh", "|", "./judge.sh"], ERROR),
        (["make", ";", "pytest"], ERROR),
        (["pytest -q"], ERROR),
        (["python tests/run.py", "-v"], ERROR),
        (["pytest tests/unit"], ERROR),
        (["my tests/run"], WARNING),
        (["./run.sh fast"], ERROR),
        (["node_modules/.bin/jest --ci"], ERROR),
        (["CI=1", "pytest"], ERROR),
        ([""], ERROR),
        (["bash", "-ec", "python", "-m", "pytest"], ERROR),
        (["sh", "-c", "pytest", "-q"], WARNING),
        (["sh", "-c", "pytest -q", "{changed_tests}"], WARNING),
        (["./test.sh", "2>&1"], WARNING),
        (["tool", "--delimiter", "|", "data.csv"], WARNING),
        (["sh", "-c", "make && pytest | tee log"], []),
        (["sh", "-c", 'pytest "$@"', "sh", "{changed_tests}"], []),
        (["sh", "-c", "pytest", "sh"], []),
        (["find", ".", "-exec", "lint", "{}", ";", "-print"], []),
        (["git", "grep", "-q", "&&", "src"], []),
        (["ssh", "rig", "make", "&&", "make", "test"], []),
        (["./my tests/run"], []),
        (["env", "CI=1", "pytest", "-k", "a or b"], []),
    ],
    ids=str,
)
def test_commands_that_expect_a_shell(words, certain):
    assert [each.is_certain for each in mistakes(words)] == certain


def config(text):
    return {CONFIG: f"version: aep-gate/1\n{text}\n"}


def principle(text):
    return {".engineering/principles/ours.yaml": f"id: ours\ntitle: Ours\n{text}\n"}


def profile(text):
    return {".engineering/profiles/ours.yaml": f"id: ours\ntitle: Ours\nprotocol: adp/1\nextends: gate.checks\n{text}"}


def paths(*patterns):
    return config(f"paths: {json.dumps([{'match': each, 'profile': 'gate.docs'} for each in patterns])}")


def warnings_in(root, files):
    write(root, files)
    project = open_project(Folder(str(root)), str(root))
    assert project.problems == []
    return warnings_for(project)


@pytest.mark.parametrize(
    ("files", "saying"),
    [
        (paths("/src/**", "/src/auth/"), "an earlier rule takes every file that `/src/auth/`"),
        (paths("*.md", "/docs/**/*.md"), "an earlier rule"),
        (config("paths: [{match: a, facts: {rsik: high}}]"), "did you mean `risk`?"),
        (config("paths: [{match: a, facts: {risk: High}}]"), "not on the scale"),
        (config("paths: [{match: a, facts: {change.code: false}}]"), "itself"),
        (config("tests: ['!/src/testing.py']"), "these patterns add none"),
        (config("self_approval: '*@example.com'"), "matches nobody"),
        (config("approvers: {production-write: '@org/ops'}"), "matches nobody"),
        (config("approvers: {change: rae}"), "every reviewer"),
        ({**config("approvers: {secuirty: rae}"), **principle("requires: {approvals: security}")}, "`security`?"),
        ({PROJECT: "profile: gate.checks\nagents: [bot]\n"}, "move it to gate.yaml"),
        ({PROJECT: "profile: gate.checks\nprotocls: ../rules\n"}, "did you mean `protocols`?"),
        ({PROJECT: "profile: gate.checks\nprinciples: test-first\n"}, "no documents are at `test-first`"),
        ({PROJECT: "name: shop\nversion: 2\n"}, "another tool's"),
        (course(verify=[shell("ruff check"), PASSING]), "no `evidence`"),
        (course(establish_verifiers=[lint_step(["ruff"])]), "move it under `verify`"),
        (course(verify=[step(["true"], verifier="human-review")]), "speak for a person"),
        (principle("applies_when: task.kind in [feature, fix]\nevidence: diff"), "did you mean `bugfix`?"),
        (principle("applies_when: risk == hgih\nevidence: diff"), "its scale is"),
        (principle("requires:\n  before_review:\n  evidence: diff"), "nothing is required here"),
        (principle("requires: {conditional: {when: change.code, require: {}}}"), "nothing is required when"),
        ({".engineering/tasks/T.yaml": f"{TASK}manifest: other.yaml"}, "only from .engineering/artifacts.yaml"),
        (profile("without_principles: peer-approval"), "does not inherit"),
        ({".engineering/protocols/a.yaml": "id: a\ntitle: A\nscales:\n  size: small, big"}, "orders nothing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_has_no_effect_is_a_warning(tmp_path, files, saying):
    (found,) = warnings_in(tmp_path, files)
    assert found.warning
    assert saying in f"{found.message}; {found.hint}"


@pytest.mark.parametrize(
    "files",
    [
        paths("/src/auth/", "/src/**"),
        paths("/*.md", "*.md"),
        paths(["/src/**", "!/src/auth/a.py"], "/src/auth/"),
        config("paths: [{match: a, facts: {risk: high, change.money: true}}]"),
        config("approvers: {deployment-create-production: rae}"),
        {**config("approvers: {legal: rae}"), **principle("requires: approval.legal.granted")},
        {PROJECT: "profile: gate.checks\nsummary: Ours\nstate: state.yaml\nproviders: {}\n"},
        course(implement=[shell("make format"), OPERATOR], verify=[shell("cat log", output="log.txt"), PASSING]),
        {
            **config("checks: checks"),
            **course(verify=[PASSING]),
            ".engineering/drivers/b.yaml": course(verify=[shell("make")])[STEPS].replace('"checks"', '"b"'),
        },
        principle("applies_when: task.kind in [feature, hotfix] and risk >= high\nevidence: diff"),
        profile("without_principles: checks-pass"),
        {".engineering/tasks/T.yaml": f"{TASK}manifest: artifacts.yaml"},
    ],
)
def test_what_works_is_left_in_peace(tmp_path, files):
    assert warnings_in(tmp_path, files) == []


@pytest.mark.parametrize("root", [".", "examples/passkeys/base", "examples/weyaw"])
def test_the_examples_have_no_warning(root):
    assert warnings_in(ROOT / root, {}) == []


@pytest.mark.parametrize(
    "text", ["profiel: gate.critical\n", "protocol: adp/1\n", "version: aep.project/2\n", "a: [\n"]
)
def test_a_broken_project_file_is_not_taken_for_another_tools(tmp_path, text):
    write(tmp_path, {PROJECT: text})
    assert open_project(Folder(str(tmp_path)), str(tmp_path)).problems
