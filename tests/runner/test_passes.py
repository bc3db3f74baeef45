"""Only passes are remembered, for the tree and the environment that they ran in, and the report says so."""

import json
import os

import pytest

from support.install import thin_environment
from support.repos import BROKEN, FEATURE, STEPS, pytest_step, step, step_map, write
from support.waiting import pausing, start_check, wait_for


def is_remembered(answer):
    return any(note.startswith("Remembered") for note in answer.json["notes"])


def counting(project, tmp_path):
    counted = ["sh", "-c", f'pwd >> {tmp_path}/runs; exec python -m pytest "$@"', "sh"]
    runner = step([*counted, "--junitxml={run_directory}/u.xml"], junit="{run_directory}/u.xml")
    repo = project(files={STEPS: step_map(runner, runner)})
    return repo, lambda: (tmp_path / "runs").read_text().split()


def test_a_pass_is_used_again_and_says_so(project, tmp_path):
    repo, runs = counting(project, tmp_path)
    assert not is_remembered(repo.commit(FEATURE).check().passes())
    assert runs() == [str(repo.path)]
    second = repo.check().passes()
    assert is_remembered(second)
    assert repo.check() == second
    assert is_remembered(repo.commit(message="The same tree").check().passes())
    assert len(runs()) == 1
    assert not is_remembered(repo.check(env={"CI": "true"}).passes())
    assert not is_remembered(repo.check("--no-cache").passes())
    assert len(runs()) == 3


def test_a_damaged_entry_is_not_used(project, tmp_path):
    repo, runs = counting(project, tmp_path)
    repo.commit(FEATURE).check().passes()
    for entry in (repo.path / ".git/aep-gate/cache").iterdir():
        entry.write_bytes(entry.read_bytes().replace(b"pa", b"fa"))
    repo.check().passes()
    assert len(runs()) == 2


def flaky(project, tmp_path):
    test = f"import os\n\n\ndef test_service():\n    assert not os.path.exists('{tmp_path}/down')\n"
    return project(files={"tests/test_service.py": test}).commit(FEATURE)


def test_a_failure_is_never_remembered(project, tmp_path):
    repo = flaky(project, tmp_path).write({"../down": ""})
    repo.check().blocks("checks-pass", "false")
    repo.write({"../down": None}).check().passes()


def test_a_newer_failure_replaces_a_pass(project, tmp_path):
    repo = flaky(project, tmp_path)
    for _ in range(3):
        repo.check().passes()
    repo.write({"../down": ""}).check("--no-cache").blocks("checks-pass", "false")
    repo.check().blocks("checks-pass", "false")


def test_work_that_goes_onto_the_base_is_checked_afresh(project, tmp_path):
    repo = flaky(project, tmp_path)
    repo.check().passes()
    repo.write({"../down": ""})
    pushing = {"PRE_COMMIT_REMOTE_BRANCH": "refs/heads/main", "PRE_COMMIT_FROM_REF": repo.git("rev-parse", "main")}
    assert repo.gate("hook", "push", env=pushing).status == 1
    repo.write({"../down": None}).check().passes()
    repo.write({"../down": ""}).git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-commit", "work")
    assert repo.gate("hook", "merge").status == 1


@pytest.mark.parametrize("what", ["variable", "active environment", "import path", "node_modules", "ignored file"])
def test_a_changed_environment_is_a_miss(project, tmp_path, what):
    test = """
        import os, installed, on_the_path

        def test_environment():
            texts = [open(name).read() for name in ("node_modules/a/index.js", ".env")]
            assert [os.environ["MODE"], installed.v, on_the_path.v, *texts] == ["1"] * 5
    """
    programs = thin_environment(tmp_path / "venv")
    (site,) = tmp_path.glob("venv/lib/*/site-packages")
    places = {
        "active environment": site / "installed.py",
        "import path": tmp_path / "more/on_the_path.py",
        "node_modules": "node_modules/a/index.js",
        "ignored file": ".env",
    }
    repo = project(files={"tests/test_environment.py": test, ".gitignore": "node_modules\n.env\n.pytest_cache\n"})
    repo.commit(FEATURE).write({path: "v = '1'" if str(path).endswith(".py") else "1" for path in places.values()})
    env = {"MODE": "1", "PYTHONPATH": str(tmp_path / "more"), "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    assert [is_remembered(repo.check(env=env).passes()) for _ in range(3)] == [False, True, True]
    if what == "variable":
        env["MODE"] = "2"
    else:
        write(repo.path, {places[what]: "v = '2'"})
    repo.check(env=env).blocks("checks-pass", "false", "test_environment")


@pytest.mark.parametrize("comes_back", [False, True])
def test_a_result_counts_only_for_the_tree_that_it_ran_on(project, tmp_path, comes_back):
    afterwards = f"touch {tmp_path}/ran; until [ -e {tmp_path}/back ]; do sleep 0.02; done"
    line = f"{pausing(tmp_path)}; python -m pytest -q; status=$?; {afterwards}; exit $status"
    repo = project(files={STEPS: step_map(step(["sh", "-c", line]))}).commit(BROKEN)
    with start_check(repo) as gate:
        wait_for((tmp_path / "begun").exists)
        repo.git("switch", "-q", "main")
        (tmp_path / "go").touch()
        wait_for((tmp_path / "ran").exists)
        if comes_back:
            repo.git("switch", "-q", "work")
        (tmp_path / "back").touch()
        assert json.load(gate.stdout)["complete"] is False
    repo.check("--head", "work").blocks("checks-pass", "false")


def test_a_remembered_step_runs_again_for_a_later_one_that_reads_its_files(project, tmp_path):
    builds = step(["sh", "-c", "touch {run_directory}/built"], suite="build")
    reads = step(["sh", "-c", f"test -e {{run_directory}}/built -a -e {tmp_path}/up"], suite="service")
    repo = project(files={STEPS: step_map(pytest_step(), builds, reads)}).commit(FEATURE)
    repo.check().blocks("check:service", "false")
    repo.write({"../up": ""}).check().passes()
