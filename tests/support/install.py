"""This project as users get it: a git URL, or a folder of wheels."""

import shutil
import sys
import sysconfig
import venv
from pathlib import Path

from support.repos import Repo, run

ROOT = Path(__file__).resolve().parents[2]
SHIPPED = ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml", "action.yml", "action-requirements.txt")


def source_repository(folder):
    """A repository that holds the work tree as it is now."""
    repo = Repo.new(folder)
    shutil.copytree(ROOT / "aep_gate", folder / "aep_gate", ignore=shutil.ignore_patterns("__pycache__"))
    for name in SHIPPED:
        shutil.copy(ROOT / name, folder)
    return repo.commit()


def pip(*words, python=sys.executable):
    answer = run([python, "-m", "pip", "--disable-pip-version-check", "-q", *words], ROOT)
    assert answer.status == 0, answer.err


def thin_environment(folder):
    """A virtual environment that sees this one's packages, and the folder of its programs."""
    venv.create(folder, symlinks=True)
    (site,) = folder.glob("lib/*/site-packages")
    (site / "tools.pth").write_text(f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})\n")
    return folder / "bin"


def environment(folder, *installs):
    """A fresh virtual environment, and the folder of its programs."""
    assert run([sys.executable, "-m", "venv", "--without-pip", folder], ROOT).status == 0
    pip("--python", folder / "bin/python", "install", *installs)
    return folder / "bin"
