"""A run on any tree but the user's own changes nothing of theirs, and sees what it would see in the work tree."""

import json
import os
import shutil
import sys
from hashlib import sha256
from pathlib import Path

import pytest

from support.adoption import needs
from support.install import thin_environment
from support.repos import CALC, CALC_TEST, FEATURE, STEPS, UNTESTED, step, step_map, write
from support.waiting import pausing, start_check, wait_for

IGNORED = "__pycache__/\n.pytest_cache/\n.venv/\nnode_modules/\nvendor/\n.bundle/\ndata\n.env\n"
REPORT = "{run_directory}/unit.xml"
SECRET = "TOKEN=only-in-the-work-tree"


def pytest_after(line):
    return step(["sh", "-c", f"{line}\npython -B -m pytest -q -p no:cacheprovider --junitxml={REPORT}"], junit=REPORT)


def away_from_home(line):
    """The line runs on every tree but the user's own, which has the file `here` beside it."""
    return f'if [ "$(cat ../here 2>/dev/null)" != home ]; then\n{line}\nfi'


def contents(*folders):
    found = {}
    for path in (path for folder in folders for path in sorted(folder.rglob("*"))):
        if ".git" not in path.parts:
            content = os.readlink(path).encode() if path.is_symlink() else path.read_bytes() if path.is_file() else b""
            found[str(path)] = (path.lstat().st_mode, sha256(content).hexdigest())
    return found


def private_files():
    return [path for path in Path(os.environ["XDG_CACHE_HOME"]).rglob("*") if path.is_file()]


def secret_copies(*folders):
    files = [*private_files(), *(path for folder in folders for path in folder.rglob("*") if path.is_file())]
    return [path for path in files if path.name == ".env"]


VANDAL = """
for folder in node_modules/left vendor/left .bundle/left data/left .venv/left web/node_modules/left; do
  echo more >> $folder/kept; rm $folder/gone; echo new > $folder/new
done
rm -rf node_modules/.bin vendor; echo spoiled > .env; echo spoiled > "$CONFIG_FILE"
echo more >> node_modules/linked/kept
python -c "import installed, os; open(installed.__file__, 'a').write('#'); os.remove(installed.__file__)"
echo /nowhere > "$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/editable.pth"
touch "$VIRTUAL_ENV/bin/tool"; git tag -f stray; git config user.name Nobody
"""


@pytest.fixture
def furnished(project, tmp_path):
    """A project with every kind of dependency folder, and an active environment that lies outside it."""

    def make(line):
        files = {".gitignore": IGNORED, "web/README.md": "", STEPS: step_map(pytest_after(away_from_home(line)))}
        repo = project("gate.test-first", files=files).commit(FEATURE)
        outside = tmp_path / "outside"
        programs = thin_environment(outside / "venv")
        (site,) = outside.glob("venv/lib/*/site-packages")
        write(tmp_path, {"here": "home", site / "installed.py": "", "outside/package/kept": "1"})
        (outside / "data").mkdir()
        (repo.path / "data").symlink_to(outside / "data")
        for folder in ("node_modules", "vendor", ".bundle", "data", ".venv", "web/node_modules"):
            repo.write({f"{folder}/left/kept": "1", f"{folder}/left/gone": "2"})
        repo.write({".env": SECRET, "node_modules/.bin/tool": ""})
        (repo.path / "node_modules/linked").symlink_to(outside / "package")
        env = {
            # The copies alone must keep the user's files safe, since a check on them is not confined.
            "AEP_GATE_SANDBOX": "none",
            "VIRTUAL_ENV": str(outside / "venv"),
            "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
            "CONFIG_FILE": str(repo.path / ".env"),
        }
        return repo, env, lambda: (contents(repo.path, outside), repo.git("for-each-ref"), repo.read(".git/config"))

    return make


def test_steps_that_write_to_and_delete_from_every_dependency_folder(furnished, tmp_path):
    sees_the_originals = f"cat vendor/left/gone data/left/gone node_modules/left/kept >> {tmp_path}/seen"
    repo, env, state = furnished(f"{sees_the_originals}; echo >> {tmp_path}/seen\n{VANDAL}")
    before = state()
    for _ in range(2):
        repo.check("--no-cache", env=env).passes()
        assert state() == before
    # The first experiment finds out whether the tests make the ignored `data` themselves, and so runs without it.
    assert (tmp_path / "seen").read_text().split()[:3] == ["21", "221", "221"]
    assert secret_copies() == []


def test_a_killed_gate_changes_nothing_and_the_next_one_clears_its_copies(furnished, tmp_path):
    repo, env, state = furnished(f"{VANDAL}\n{pausing(tmp_path)}")
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    env["TMPDIR"] = str(temporary)
    before = state()
    with start_check(repo, env=env) as gate:
        wait_for((tmp_path / "begun").exists)
        gate.kill()
    assert state() == before
    assert secret_copies(temporary)
    (tmp_path / "go").touch()
    repo.check(env=env).passes()
    assert state() == before
    assert secret_copies(temporary) == []


def test_two_gates_at_once_judge_their_own_branches(project, tmp_path):
    line = f"if [ -e first ]; then {pausing(tmp_path)}; fi"
    repo = project(files={STEPS: step_map(pytest_after(line))}).commit({**FEATURE, "first": ""})
    repo.git("switch", "-qc", "other", "main")
    repo.commit({"calc.py": CALC.replace("+", "-")}).git("switch", "-q", "main")
    with start_check(repo, "--head", "work") as first:
        wait_for((tmp_path / "begun").exists)
        repo.check("--head", "other").blocks("checks-pass", "false")
        (tmp_path / "go").touch()
        assert json.load(first.stdout)["complete"]
    repo.check("--head", "other").blocks("checks-pass", "false")
    repo.check("--head", "work", "--no-cache").passes()


@needs("make")
def test_a_rule_that_rebuilds_the_environment_fires_only_when_its_list_changed(project, tmp_path, monkeypatch):
    monkeypatch.setenv("AEP_GATE_SANDBOX", "none")
    rules = (
        "test: .venv/stamp\n\t.venv/bin/python -m pytest -q --junitxml=$(REPORT)\n"
        f".venv/stamp: requirements.txt\n\trm -rf .venv/\n\ttouch {tmp_path}/rebuilt\n\tfalse\n"
    )
    runner = step(["make", "test", f"REPORT={REPORT}"], junit=REPORT)
    files = {".gitignore": IGNORED, "Makefile": rules.encode(), "requirements.txt": "", STEPS: step_map(runner)}
    repo = project("gate.test-first", files=files)
    thin_environment(repo.path / ".venv")
    repo.commit(FEATURE).write({".venv/stamp": ""})
    before = contents(repo.path / ".venv")
    repo.check().passes()
    assert not (tmp_path / "rebuilt").exists()
    repo.commit({"requirements.txt": "new\n"}).write({".venv/stamp": ""}).check()
    assert (tmp_path / "rebuilt").exists()
    assert contents(repo.path / ".venv") == before


def test_an_install_into_a_python_that_is_not_a_virtual_environment(project, tmp_path):
    line = f"python3 -c 'import sysconfig; print(sysconfig.get_path(\"purelib\"))' > {tmp_path}/purelib"
    repo = project(files={STEPS: step_map(step(["sh", "-c", line]))}).commit(FEATURE).write({"notes.txt": ""})
    repo.check(env={"PATH": f"{sys.base_prefix}/bin{os.pathsep}{os.environ['PATH']}"}).passes()
    assert (tmp_path / "purelib").read_text().startswith(os.environ["XDG_CACHE_HOME"])


def test_a_program_of_the_environment_runs_in_the_private_copy(project, tmp_path):
    programs = thin_environment(tmp_path / "venv")
    write(programs, {"where": f"#!{programs}/python\nimport sys\nopen(sys.prefix + '/mark', 'w')\n"})
    (programs / "where").chmod(0o755)
    repo = project(files={STEPS: step_map(step([str(programs / "where")]))}).commit(FEATURE)
    repo.write({"notes.txt": ""}).check().passes()
    assert not (tmp_path / "venv/mark").exists()
    assert [path for path in private_files() if path.name == "mark"]


@pytest.mark.parametrize("when", ["", "@pytest.fixture(autouse=True)\ndef data():\n    "], ids=["import", "each"])
def test_tests_that_read_an_ignored_folder_pass_beside_an_untracked_file(project, when):
    reads = f"import pathlib, pytest\n{when}assert pathlib.Path('data/here').exists()\n"
    repo = project("gate.test-first", files={"conftest.py": reads, ".gitignore": IGNORED})
    repo.commit({**FEATURE, "data/here": ""}).write({"notes.txt": "mine\n"}).check().passes()


def test_a_test_that_asks_git_for_its_tags_proves_nothing(project):
    test = "\n\ndef test_tag():\n    import subprocess\n    subprocess.run(['git', 'describe', '--tags'], check=True)\n"
    repo = project("gate.test-first")
    repo.git("tag", "v1")
    repo.commit({**UNTESTED, "tests/test_calc.py": CALC_TEST + test}).check().blocks("test-first", "false")


def test_a_test_that_fails_in_every_scratch_checkout_proves_nothing(project):
    test = "\n\ndef test_room():\n    assert open('../here').read() == 'home'\n"
    repo = project("gate.test-first").commit({**UNTESTED, "tests/test_calc.py": CALC_TEST + test, "../here": "home"})
    repo.check().blocks("test-first", "unknown", "scratch checkout")


def test_the_checkout_follows_each_tree_and_the_installed_packages(project, tmp_path):
    line = f"echo $(ls) $(cat calc.py node_modules/a/v) > {tmp_path}/seen; touch stray; echo edited > calc.py"
    repo = project(files={".gitignore": IGNORED, "calc.py": "0", STEPS: step_map(step(["sh", "-c", line]))})

    def seen(files, installed):
        repo.commit(files).write({"node_modules/a/v": installed, "notes.txt": ""})
        repo.check().passes()
        (repo.path / "notes.txt").unlink()
        return (tmp_path / "seen").read_text().strip()

    assert seen({"calc.py": "1", "a/b": ""}, "x") == "README.md a calc.py node_modules tests 1x"
    shutil.rmtree(repo.path / "a")
    assert seen({"a": ""}, "y") == "README.md a calc.py node_modules tests 1y"
    assert seen({"a": None, "calc.py": "2"}, "y") == "README.md calc.py node_modules tests 2y"


@pytest.mark.parametrize("damage", ["echo edited > calc.py", "rm calc.py", "echo edited > list.txt"])
def test_a_tracked_file_that_one_step_changes_is_put_back_for_the_next(project, tmp_path, damage):
    steps = step_map(step(["sh", "-c", damage]), step(["sh", "-c", f"cat calc.py list.txt > {tmp_path}/seen"]))
    repo = project(files={".gitignore": IGNORED, "list.txt": "b", STEPS: steps})
    repo.commit({"calc.py": "a"}).write({"node_modules/a/v": "", "notes.txt": ""}).check().passes()
    assert (tmp_path / "seen").read_text() == "ab"


@pytest.mark.parametrize("name", ["INPUT_DIR", "GIT_SHA", "ACTIONS_FOLDER", "PRE_COMMIT_HOME", "GIT_AUTHOR_NAME"])
def test_a_projects_own_variable_reaches_its_steps(project, name):
    repo = project(files={STEPS: step_map(step(["sh", "-c", f'test "${name}" = mine']))}).commit(FEATURE)
    repo.check(env={name: "mine"}).passes()
