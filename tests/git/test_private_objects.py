"""What the user has not committed is judged, and is kept neither in their git directory nor in the cache."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support.adoption import needs
from support.driving import HARNESS, PASSING, bash_call, course, drive, ends, llm
from support.repos import FEATURE, STEPS, Repo, run, step, step_map, task
from support.stops import sent_back, stop
from support.waiting import pausing, start_check, wait_for

SECRET = "PASSWORD=never-committed"
IGNORED = "__pycache__/\n.pytest_cache/\nnode_modules/\n"


def stored(repo):
    return repo.git("cat-file", "--batch-all-objects", "--batch-check")


def cache():
    return Path(os.environ["XDG_CACHE_HOME"], "aep-gate")


def leftovers(repo):
    """The private stores, and the files that hold the secret."""
    files = [path for folder in (repo.path / ".git", cache()) for path in folder.rglob("*") if path.is_file()]
    return [*cache().glob("objects/*"), *(path for path in files if SECRET.encode() in path.read_bytes())]


COMMANDS = {
    "stop": lambda repo: stop(repo) is None,
    "check": lambda repo: repo.check("--work-tree").passes().json["red_to_green"],
    "backtest": lambda repo: repo.gate("backtest", "-n", "1").status == 0,
}


@pytest.mark.parametrize("command", COMMANDS)
def test_neither_the_files_nor_the_trees_made_from_them_are_kept(project, command):
    repo = project("gate.test-first").on_main({"README.md": "# Moved\n"}).write({**FEATURE, "prod.env": SECRET})
    before = stored(repo)
    assert COMMANDS[command](repo)
    assert stored(repo) == before
    assert leftovers(repo) == []


def test_a_step_sees_the_commit_and_the_checkout_is_kept_without_it(project, tmp_path):
    line = f'test -z "$GIT_OBJECT_DIRECTORY" && git show HEAD:prod.env && echo "$PWD" > {tmp_path}/checkout'
    repo = project(files={".gitignore": IGNORED, STEPS: step_map(step(["sh", "-c", line]))})
    repo.write({"node_modules/a/index.js": ""})
    copied_at = set()
    for number in range(2):
        assert stop(repo.write({"prod.env": f"{SECRET}{number}"})) is None
        assert leftovers(repo) == []
        checkout = Path((tmp_path / "checkout").read_text().strip())
        copied_at.add((checkout / "node_modules/a/index.js").stat().st_ctime_ns)
    assert len(copied_at) == 1


def test_the_next_gate_removes_the_store_of_a_killed_one(project, tmp_path):
    repo = project(files={STEPS: step_map(step(["sh", "-c", pausing(tmp_path)]))}).commit(FEATURE)
    before = stored(repo.write({"prod.env": SECRET}))
    with start_check(repo, "--work-tree") as gate:
        wait_for((tmp_path / "begun").exists)
        gate.kill()
    (tmp_path / "go").touch()
    assert stored(repo) == before
    repo.check().passes()
    assert leftovers(repo) == []


@pytest.mark.parametrize("options", [("--depth=1",), ("--filter=blob:none",)], ids=["shallow", "partial"])
def test_what_is_fetched_stays_in_the_clone(project, tmp_path, options):
    origin = project().commit(FEATURE).on_main({"README.md": "# Moved\n"})
    origin.git("config", "uploadpack.allowFilter", "true")
    origin.git("switch", "-q", "main")
    # The base holds this very file too, so a fetch must not take the private copy for the clone's own.
    clone = origin.clone(tmp_path / "clone", "--branch=work", *options).write({"prod.env": SECRET})
    origin.commit({"late.txt": "late\n"})
    if "--depth=1" in options:
        clone.write({"late.txt": "late\n"})
    assert stop(clone, env={"GIT_NO_LAZY_FETCH": "0"}) is None
    assert clone.git("hash-object", "prod.env") not in stored(clone)
    assert origin.git("rev-parse", "main:README.md") in stored(clone)
    clone.git("fsck", "--full")


@needs("git-lfs")
def test_lfs_stores_nothing_new_and_still_gives_what_it_has(project):
    repo = project(files={STEPS: step_map(step(["sh", "-c", "grep -q old old.bin && grep -q PASS *.bin"]))})
    repo.git("lfs", "install", "--local", "--skip-repo")
    repo.commit({".gitattributes": "*.bin filter=lfs\n", "old.bin": "old", "edited.bin": "x" * len(SECRET)})
    assert stop(repo.write({"new.bin": f"{SECRET}!", "edited.bin": SECRET})) is None
    assert leftovers(repo) == []


def test_before_the_first_commit_nothing_is_stored(tmp_path):
    repo = Repo.new(tmp_path / "new").write({STEPS: step_map(step(["false"], suite="unit")), "prod.env": SECRET})
    assert sent_back(stop(repo))
    assert (stored(repo), leftovers(repo)) == ("", [])


def test_a_stopped_run_keeps_the_files_from_before_its_step_until_it_goes_on(project):
    steps = course(implement=[llm(("free/**", "allowed"), ("**", "denied"))], verify=[PASSING])
    repo = project(config=HARNESS, files=steps).commit(task()).write({"prod.env": SECRET})
    before = stored(repo)
    stopped = ends(drive(repo, "run", calls=[bash_call("echo lost > prod.env")]), "stopped")
    assert stored(repo) == before
    show = re.search("`(.*):PATH`", stopped["next"])[1]
    assert run(["sh", "-c", f"{show}:prod.env"], repo.path).out == SECRET

    shutil.rmtree(cache())
    assert "cannot be checked" in drive(repo, "resume").err
    ends(drive(repo.write({"prod.env": SECRET}), "resume"), "complete")
    assert (stored(repo), leftovers(repo)) == (before, [])
