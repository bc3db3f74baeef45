"""A branch in the settings, in each way that people type one."""

import pytest

from support.repos import BROKEN, CONFIG, FEATURE, STEPS, step, step_map

QUICK = {STEPS: step_map(step(["grep", "-q", "* 2", "calc.py"]))}


def cloned(project, tmp_path, config, *options):
    """A clone on the branch `mine`, which adds one file to `develop`."""
    origin = project(config=config, files=QUICK).commit(FEATURE)
    origin.git("branch", "develop")
    origin.git("switch", "-qc", "mine")
    origin.commit({"a.txt": "a\n"}).git("switch", "-q", "main")
    return origin.clone(tmp_path / "clone", "-b", "mine", *options)


def history(repo):
    return [line for line in repo.gate("doctor").out.splitlines() if "base" in line]


@pytest.mark.parametrize(
    ("base", "options"),
    [
        ("origin/develop", ()),
        ("refs/heads/develop", ()),
        ("refs/remotes/origin/develop", ()),
        ("remotes/origin/develop", ()),
        ("origin/develop", ("--origin=hub",)),
        ("hub/develop", ("--origin=hub",)),
    ],
)
def test_a_base_with_its_remote_or_its_full_name(project, tmp_path, base, options):
    clone = cloned(project, tmp_path, f"base: {base}\n", *options)
    assert clone.check().passes().json["diff"]["paths"] == ["a.txt"]
    assert "the base is develop" in history(clone)[0]


def test_such_a_base_is_fetched_into_a_clone_of_one_branch(project, tmp_path):
    clone = cloned(project, tmp_path, "base: origin/develop\n", "--depth=1")
    assert clone.check().passes().json["diff"]["paths"] == ["a.txt"]


def test_the_remotes_head_as_the_base(project, tmp_path):
    assert "the base is main" in history(cloned(project, tmp_path, "base: origin/HEAD\n"))[0]


def test_a_branch_named_like_the_base_does_not_shadow_it(project, tmp_path):
    clone = cloned(project, tmp_path, "base: origin/develop\n")
    clone.git("branch", "origin/develop")
    clone.git("update-ref", "refs/remotes/origin/origin/develop", "HEAD")
    assert clone.check().passes().json["diff"]["paths"] == ["a.txt"]


def test_the_merge_hook_guards_such_a_base(project):
    repo = project(config="base: origin/develop\n", files=QUICK).commit(BROKEN)
    repo.git("switch", "-qc", "develop", "main")
    repo.git("merge", "-q", "--no-ff", "--no-commit", "work")
    assert repo.gate("hook", "merge").status == 1


def test_release_branches_with_their_remote(project):
    repo = project(config="release_branches: ['origin/release/*']\n", files=QUICK)
    repo.commit({CONFIG: "version: aep-gate/1\nprofile: gate.docs\n"}).git("branch", "release/1")
    repo.commit(BROKEN).check("--base", "release/1").passes()
