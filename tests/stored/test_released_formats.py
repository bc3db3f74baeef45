"""What users stored with a released version still works. Each folder here was written by the commit that names it.

Only the paths in what the steps printed were shortened.
"""

import shutil
from pathlib import Path

import pytest

from support.adoption import PYTHON
from support.driving import drive, ends, events
from support.repos import FEATURE, UNTESTED, Repo, task

RELEASES = sorted(path for path in Path(__file__).parent.iterdir() if (path / "rules").is_dir())


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def stored(request):
    return request.param


@pytest.fixture
def repo(stored, tmp_path):
    repo = Repo.new(tmp_path / "project")
    shutil.copytree(stored / "rules", repo.path / ".engineering")
    repo.commit(PYTHON).git("switch", "-qc", "work")
    return repo


def add_signed(repo, folder):
    shutil.copytree(folder, repo.path / ".engineering/signed")
    return repo.commit(author="rae@example.com")


def test_its_rules_and_checks_are_valid(repo):
    report = repo.gate("validate", "--format=json").json
    assert (report["problems"], report["warnings"]) == ([], [])


@pytest.mark.parametrize(
    ("record", "work", "row"),
    [
        ("approval", FEATURE, "peer-approval"),
        ("waiver", UNTESTED, "test-first"),
        ("attestation", {**FEATURE, **task(profile="lab")}, "rig"),
    ],
)
def test_its_signed_records_still_count(repo, stored, record, work, row):
    repo.commit(work).check().blocks(row)
    add_signed(repo, stored / record).check().passes()


def test_its_paused_run_resumes(repo, stored):
    shutil.copytree(stored / "runs", repo.commit(FEATURE).path / ".git/aep-gate/runs")
    steps = events(repo, "step")
    ends(drive(add_signed(repo, stored / "approval"), "resume"), "complete")
    assert events(repo, "step") == steps
