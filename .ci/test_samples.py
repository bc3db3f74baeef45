"""Checks against the sample documents and reports that lie beside the project."""

import csv
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from aep_gate.errors import GateError
from aep_gate.formats.reports import read_report

SAMPLES = Path(__file__).resolve().parents[2] / "shared" / "samples"
TREE, PASSKEYS = SAMPLES / "aep/tree", SAMPLES / "aep/examples/development-passkeys"
with open(SAMPLES / "reports/SOURCES.tsv", encoding="utf-8") as listing:
    REPORTS = list(csv.DictReader(listing, delimiter="\t"))


def gate(*words, cwd):
    return subprocess.run(["aep-gate", *map(str, words)], cwd=cwd, capture_output=True, encoding="utf-8")


def copy(source, target):
    shutil.copytree(source, target, copy_function=shutil.copyfile, dirs_exist_ok=True)
    for folder, _, _ in os.walk(target):
        os.chmod(folder, 0o755)
    return target


def outcome(form, path):
    try:
        result = read_report(form if form in ("junit", "sarif") else "coverage", str(path))
    except GateError as error:
        assert str(path) in error.message
        return "refused"
    passed, failed, skipped = map(result.count, ("passed", "failed", "skipped"))
    if result.doubt or (form == "junit" and not passed + failed):
        return "unobserved"
    if form == "junit":
        is_header = result.cases[-1].owner == "the report's header"
        return "failed" if is_header else f"passed={passed} failed={failed} skipped={skipped}"
    files = [file for report in result.coverage for file in report.files.values()]
    lines = [ran for file in files for ran in file.values()]
    return (
        f"errors={result.errors} warnings={result.warnings}" if form == "sarif" else f"lines={sum(lines)}/{len(lines)}"
    )


@pytest.mark.parametrize("row", REPORTS, ids=lambda row: row["file"])
def test_reports(row, tmp_path):
    path = SAMPLES / "reports" / row["file"]
    assert outcome(row["format"], path) == row["expected"].partition(":")[0]
    (tmp_path / "cut").write_bytes(path.read_bytes().rstrip()[:-3])
    assert outcome(row["format"], tmp_path / "cut") == "refused"


def test_the_tree_validates_and_the_later_documents_load(tmp_path):
    report = json.loads(gate("validate", "--root", TREE, "--format=json", cwd=tmp_path).stdout)
    assert (report["files"], report["problems"]) == (45, [])
    copy(SAMPLES / "aep/later", copy(TREE, tmp_path))
    report = json.loads(gate("validate", "--root", ".", "--format=json", cwd=tmp_path).stdout)
    # The later workflow is version 2, which orphans the one step map that is still pinned to version 1.
    assert [(each["path"], each["code"]) for each in report["problems"]] == [
        ("./drivers/development/checks.yaml", "version_mismatch")
    ]
    (tmp_path / "drivers/development/checks.yaml").unlink()
    assert gate("validate", "--root", ".", cwd=tmp_path).returncode == 0


@pytest.mark.parametrize("root", [(), ("--root", TREE)], ids=["built in", "sample tree"])
def test_the_worked_example(root, tmp_path):
    task = ("--task", PASSKEYS / "task.yaml", *root)
    evidence = sorted((PASSKEYS / "evidence").iterdir())

    def evaluate(files, *more):
        return gate(
            "evaluate",
            *task,
            "--artifacts",
            PASSKEYS / "artifacts.yaml",
            "--advance",
            *more,
            "--evidence",
            *files,
            cwd=tmp_path,
        ).stdout

    plan = json.loads(gate("resolve", *task, "--format=json", cwd=tmp_path).stdout)
    assert [len(plan[key]) for key in ("principles", "obligations", "capabilities")] == [9, 10, 12]
    refusal = gate("explain", *task, "--action", "production.write", cwd=tmp_path).stdout
    page = (SAMPLES.parent / "spec/001_e86645331011dd07.txt").read_text(encoding="utf-8")
    assert " ".join(refusal.split()) in " ".join(page.split())
    assert " ".join(evaluate(evidence[:1]).split()[:50]) in " ".join(page.split())
    almost = json.loads(evaluate(evidence[:4], "--format=json"))
    assert (almost["state"], almost["facts"]["evidence.missing"]) == ("adversarial_verify", 1)
    assert "Task complete in `complete`" in evaluate(evidence)
    critical = (
        (PASSKEYS / "task.yaml")
        .read_text(encoding="utf-8")
        .replace("profile: development.standard", "profile: development.critical")
    )
    (tmp_path / "critical.yaml").write_text(critical, encoding="utf-8")
    stale = evaluate(evidence, "--task", "critical.yaml")
    assert "the approved review of design:passkeys-auth was given against a different version" in stale


def test_the_planning_store_validates_and_binds(tmp_path):
    root = copy(SAMPLES / "aep/examples/planning-passkeys", tmp_path / "a/b/c/project")
    report = json.loads(gate("validate", "--format=json", cwd=root).stdout)
    assert (report["valid"], report["artifacts"]) == (True, 7)
    task = (
        "{id: LOGIN, objective: x, protocol: adp/1, profile: development.standard, derived_from: story:passkey-login}"
    )
    git = "git -c user.name=A -c user.email=a@example.com"
    script = (
        f"git init -qb main; git add .; {git} commit -qm a; git switch -qc b; echo '{task}' > .engineering/task.yaml"
    )
    subprocess.run(["sh", "-ec", f"{script}; git add .; {git} commit -qm b"], cwd=root, check=True)
    verdict = json.loads(gate("check", "--format=json", cwd=root).stdout)
    assert (verdict["task"]["id"], verdict["profiles"]) == ("LOGIN", ["development.standard"])
