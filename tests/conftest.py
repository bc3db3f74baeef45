import os
import sys
from pathlib import Path

import pytest

from support.install import thin_environment
from support.machines import SANDBOXES
from support.repos import Repo, Signer
from support.shop import FILES as SHOP_FILES

INHERITED = ("GIT_", "GITHUB_", "GH_", "PRE_COMMIT", "CI_", "AEP_GATE_", "PYTEST_", "PYTHON", "SSH_", "RUNNER_")


@pytest.fixture(scope="session")
def small_python(tmp_path_factory):
    """The active environment of the projects under test. A scratch checkout copies it, so it holds only a pointer."""
    return thin_environment(tmp_path_factory.mktemp("python") / "venv")


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path_factory, small_python):
    """No test sees the caller's git settings, CI, tokens or caches."""
    for name in list(os.environ):
        if name.startswith(INHERITED) or name in ("CI", "NO_COLOR", "FORCE_COLOR", "COLUMNS", "VIRTUAL_ENV"):
            monkeypatch.delenv(name)
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("AEP_GATE_DEBUG", "1")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    programs = [small_python, Path(sys.executable).parent, os.environ["PATH"]]
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, programs)))
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture(scope="session")
def signers(tmp_path_factory):
    """Real SSH keys. Ann writes the changes; Ann, Rae and Sam are allowed signers, and Mal is not."""
    folder = tmp_path_factory.mktemp("keys")
    return {name: Signer.create(folder, name) for name in ("ann", "rae", "sam", "mal")}


@pytest.fixture
def project(tmp_path, signers):
    """Makes a governed Python project on `main`, and switches to the branch `work`."""

    def make(profile="gate.checks", config="", files=None, name="project"):
        return Repo.governed(tmp_path / name, signers, profile, config, files or {})

    return make


@pytest.fixture
def shop(project):
    """Makes the project of `support/shop.py`."""

    def make(profile="gate.test-first", config="", files=None):
        return project(profile, config, {**SHOP_FILES, **(files or {})})

    return make


@pytest.fixture
def go_cache(monkeypatch, request):
    """Go keeps its builds under XDG_CACHE_HOME, and building its standard library anew takes many seconds."""
    monkeypatch.setenv("GOCACHE", str(request.config.cache.mkdir("go-build")))
    monkeypatch.setenv("GOTOOLCHAIN", "local")


@pytest.fixture(params=SANDBOXES)
def sandbox(request, monkeypatch):
    monkeypatch.setenv("AEP_GATE_SANDBOX", request.param)
    return request.param
