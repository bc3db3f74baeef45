"""The hooks go where pre-commit and prek will read them."""

import pytest

from support.adoption import HOOKS, PYTHON, init, installed_from, needs, ungoverned
from support.repos import CONFIG, run

THEIRS = '{ id = "theirs", name = "theirs", entry = "touch theirs-ran", language = "system", always_run = true }'
CONFIGS = {
    "tables": ("prek.toml", f'# Ours.\n[[repos]]\nrepo = "local"\nhooks = [{THEIRS}]\n'),
    "inline": ("prek.toml", f'# Ours.\nrepos = [{{ repo = "local", hooks = [{THEIRS}] }}]\n'),
    "manifest": (
        "pyproject.toml",
        f'# Ours.\n[[tool.prek.repos]]\nrepo = "local"\nhooks = [{THEIRS}]\n\n[tool.a]\nb = 1\n',
    ),
    "yml": (".pre-commit-config.yml", f"# Ours.\nrepos:\n- repo: local\n  hooks: [{THEIRS.replace(' =', ':')}]\n"),
}


def hooks_finding(repo):
    (found,) = (each for each in repo.gate("doctor", "--format=json").json["findings"] if each["id"] == "hooks")
    return found


@pytest.fixture
def environment(tmp_path):
    """With no known source the hooks are local ones, and nothing is fetched."""
    home = str(tmp_path / "home")
    return {"PREK_HOME": home, "PRE_COMMIT_HOME": home, **installed_from(tmp_path, {})}


@pytest.mark.parametrize("name", CONFIGS)
def test_init_edits_the_config_that_is_in_force(tmp_path, name):
    path, text = CONFIGS[name]
    repo = ungoverned(tmp_path, {**PYTHON, path: text})
    assert {"path": path, "action": "updated"} in init(repo)["files"]
    assert not (repo.path / HOOKS).exists()
    assert all(part in repo.read(path) for part in ("# Ours.", "touch theirs-ran", "aep-gate-push"))
    assert {"path": path, "action": "kept"} in init(repo)["files"]


@needs("prek")
@pytest.mark.parametrize("name", CONFIGS)
def test_prek_runs_the_gates_hooks_and_the_projects_own(tmp_path, environment, name):
    repo = ungoverned(tmp_path / "project", {**PYTHON, **dict([CONFIGS[name]])})
    repo.gate("init", env=environment)
    assert run(["prek", "install"], repo.commit().path, environment).status == 0
    assert hooks_finding(repo)["level"] == "ok"
    repo.write({CONFIG: repo.read(CONFIG) + "profle: x\n"})
    refused = run(["git", "commit", "-am", "Break the rules"], repo.path, environment)
    assert (refused.status, "unknown_field" in refused.out + refused.err) == (1, True)
    assert (repo.path / "theirs-ran").exists()


def test_doctor_says_when_the_hooks_read_another_config(tmp_path, environment):
    repo = ungoverned(tmp_path / "project")
    init(repo)
    repo.write({"prek.toml": "repos = []\n"})
    assert run(["pre-commit", "install"], repo.path, environment).status == 0
    assert hooks_finding(repo)["level"] == "ok"
    for script in (repo.path / ".git/hooks").glob("pre-*"):
        script.write_text('#!/bin/sh\nexec prek hook-impl -- "$@"\n')
    found = hooks_finding(repo)
    assert (found["level"], "reads prek.toml" in found["detail"], found["next"]) == ("warning", True, "aep-gate init")
    init(repo)
    assert hooks_finding(repo)["level"] == "ok"
