"""`check --work-tree` judges the files as they are, and changes none of them."""

import pytest

from support.repos import BROKEN, CALC, CALC_TEST, DOUBLE, DOUBLE_TEST, FEATURE, UNTESTED, Repo

NEW_TEST = {"tests/new/test_double.py": "import calc\n" + DOUBLE_TEST}


def everything(repo):
    """Each file's bytes and date, the index and the refs among them. Only the gate's notes may be added."""
    files = {}
    for path in repo.path.rglob("*"):
        name = path.relative_to(repo.path).as_posix()
        if path.is_file() and not name.startswith(".git/aep-gate/"):
            # Git touches the shared part of a split index that it reads, and an object that it would write again.
            date = None if name.startswith((".git/sharedindex", ".git/objects/")) else path.stat().st_mtime_ns
            files[name] = (path.read_bytes(), date)
    return files


@pytest.mark.parametrize("setting", ["core.untrackedCache", "core.splitIndex"])
def test_it_sees_untracked_files_and_leaves_the_index_and_the_work_tree_as_they_were(project, setting):
    repo = project("gate.test-first")
    repo.git("config", setting, "true")
    repo.write({"calc.py": BROKEN["calc.py"], "intended.txt": "a"}).git("add", "calc.py")
    repo.git("add", "--intent-to-add", "intended.txt")
    repo.write({**UNTESTED, "README.md": None})
    repo.check("--work-tree").blocks("test-first")

    before = everything(repo.write(NEW_TEST))
    report = repo.check("--work-tree").passes().json
    assert report["red_to_green"] == ["tests.new.test_double::test_double"]
    assert everything(repo) == before
    repo.check().blocks("change-exists")


def test_an_untracked_failing_test_blocks_and_an_ignored_file_is_no_change(project):
    repo = project().write({"__pycache__/ignored.txt": ""})
    repo.check("--work-tree").blocks("change-exists")
    assert repo.write(NEW_TEST).check("--work-tree").status == 1
    repo.write(UNTESTED).check("--work-tree").passes()


def test_a_second_edit_is_never_answered_from_memory(project):
    repo = project().write(FEATURE)
    repo.check("--work-tree").passes()
    repo.check("--work-tree").passes()
    assert repo.write(BROKEN).check("--work-tree").status == 1


def test_it_judges_the_whole_project_from_a_subfolder_on_the_base_branch(project):
    repo = project()
    repo.git("switch", "-q", "main")
    repo.write({"calc.py": CALC.replace("+", "-")})
    assert "test_add" in Repo(repo.path / "tests").check("--work-tree").out


def test_a_sparse_checkout_keeps_what_it_leaves_out_and_shows_what_is_added_outside_it(project):
    repo = project(files={"far/test_far.py": CALC_TEST})
    repo.git("sparse-checkout", "set", "tests", ".engineering")
    repo.write({"other/more.py": DOUBLE})
    assert repo.check("--work-tree", "--no-run").json["diff"]["paths"] == ["other/more.py"]
