"""How many checkouts the cache keeps, and what is said when its disk is full."""

import os
from pathlib import Path

import pytest

from support.adoption import needs
from support.repos import FEATURE, STEPS, Repo, run, step, step_map
from support.waiting import start_check

LARGE = b"x" * 2**21


def kept():
    return sorted(Path(os.environ["XDG_CACHE_HOME"], "aep-gate/scratch").iterdir())


def test_sixteen_checkouts_are_kept_and_none_in_ci(project):
    repo = project(files={STEPS: step_map(step(["true"]))}).commit(FEATURE).write({"notes.txt": ""})
    repo.check(env={"CI": "true"}).passes()
    assert kept() == []
    for number in range(20):
        Path(os.environ["XDG_CACHE_HOME"], f"aep-gate/scratch/other-{number}/tree").mkdir(parents=True)
    repo.check().passes()
    assert len(kept()) == 16


def test_six_work_trees_that_are_checked_at_once_keep_their_checkouts(project, tmp_path):
    repo = project(files={STEPS: step_map(step(["true"]))}).commit(FEATURE)
    trees = [Repo(tmp_path / f"tree-{number}") for number in range(6)]
    for tree in trees:
        repo.git("worktree", "add", "-q", "--detach", tree.path)
        tree.write({"notes.txt": ""})
    rounds = []
    for _ in range(2):
        for gate in [start_check(tree, "--no-cache") for tree in trees]:
            gate.communicate()
            assert gate.returncode == 0
        rounds.append({path: path.stat().st_ctime_ns for slot in kept() for path in slot.glob("tree/*/calc.py")})
    assert len(rounds[0]) == 6
    assert rounds[0] == rounds[1]


FILLERS = {
    "an ignored file": ({"large.log": LARGE}, "true", "check"),
    "an untracked file": ({"large.bin": LARGE}, "true", "check --work-tree"),
    "a step": ({}, "head -c 2097152 /dev/zero > built", "check"),
}


@needs("unshare")
@pytest.mark.parametrize("filler", FILLERS)
def test_a_full_disk_is_named(project, tmp_path, filler):
    files, command, words = FILLERS[filler]
    repo = project(files={".gitignore": "*.log\n", STEPS: step_map(step(["sh", "-c", command]))}).commit(FEATURE)
    repo.write({**files, "notes.txt": "", "../disk/.keep": ""})
    disk = str(tmp_path / "disk")
    line = f"mount -t tmpfs -o size=1m none {disk} || exit 77; aep-gate {words}; s=$?; find {disk} -type f; exit $s"
    answer = run(["unshare", "-rm", "sh", "-c", line], repo.path, {"XDG_CACHE_HOME": disk})
    if answer.status == 77 or answer.err.startswith("unshare:"):
        pytest.skip("needs a mount namespace")
    assert (answer.status, answer.out) == (2, "")
    assert f"the disk that holds {disk}/aep-gate/" in answer.err
    assert "No space left on device" in answer.err
