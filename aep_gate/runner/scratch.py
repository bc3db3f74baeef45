"""Makes a scratch checkout usable: it finds the project's installed dependencies, and imports its own code."""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from aep_gate import builtin
from aep_gate.git import checkout
from aep_gate.git.repository import Repository

_DEPENDENCY_FOLDERS = frozenset({".venv", "venv", "vendor", ".bundle", "bower_components", "jspm_packages"})
_NODE_CACHES = frozenset({".cache", ".vite", ".vite-temp", ".vitest", ".tmp"})
_TOOL_FOLDER = re.compile(r"__pycache__|\..*_cache|.*\.egg-info|target|\.(hypothesis|tox|nox|gradle|idea|vscode)")
_MAX_COPIED_BYTES = 64 * 2**20


def prepare(repository: Repository, commit: str, folder: Path) -> None:
    """Checks `commit` out into `folder`, with what its commands need beside it."""
    checkout.check_out(repository.git, commit, folder)
    root = Path(repository.root).resolve()

    def is_free(path: str) -> bool:
        target = folder / path
        return not os.path.lexists(target) and target.parent.is_dir() and target.parent.resolve().is_relative_to(folder)

    for path in filter(is_free, checkout.untracked(repository)):
        original = root / path
        if original.name == "node_modules" and original.is_dir():
            _link_modules(original, folder / path, root, folder)
        elif (original / "pyvenv.cfg").exists():
            (folder / path).symlink_to(original)
    # Ignored files beside the sources are settings and build products, such as `.env` or a compiled extension.
    for path in filter(is_free, checkout.ignored(repository)):
        original = root / path
        if original.name in _DEPENDENCY_FOLDERS:
            (folder / path).symlink_to(original)
        elif original.is_file() and original.suffix != ".pyc" and original.stat().st_size <= _MAX_COPIED_BYTES:
            shutil.copy2(original, folder / path)


def turning_imports(repository: Repository, folder: Path, environment: Mapping[str, str]) -> dict[str, str]:
    """The variables that make Python import from `folder` what is installed from this repository's work trees."""
    primary = os.path.dirname(repository.common_dir) if repository.common_dir.endswith("/.git") else repository.root
    originals = dict.fromkeys(map(os.path.realpath, (repository.root, primary)))
    originals.pop(str(folder), None)
    if not originals:
        return {}
    hook = os.path.join(os.path.dirname(builtin.__file__), "scratch_site")
    return {
        "PYTHONPATH": os.pathsep.join(filter(None, (hook, environment.get("PYTHONPATH")))),
        "AEP_GATE_ORIGINALS": "\n".join(originals),
        "AEP_GATE_SCRATCH": str(folder),
    }


def lacks_folders(repository: Repository) -> bool:
    """Whether the work tree has an ignored folder that a test might read, and that no scratch checkout gets."""
    folders = [Path(repository.root, path) for path in checkout.ignored(repository) if path.endswith("/")]
    provided = {"node_modules", *_DEPENDENCY_FOLDERS}
    return any(
        each.name not in provided and not _TOOL_FOLDER.fullmatch(each.name) and not (each / "pyvenv.cfg").exists()
        for each in folders
    )


def _link_modules(original: Path, copy: Path, root: Path, scratch: Path) -> None:
    """Links each package on its own, so that a workspace's packages can point into the scratch checkout."""
    copy.mkdir()
    for entry in original.iterdir():
        real = entry.resolve()
        if entry.name.startswith(("@", ".bin")) and not entry.is_symlink() and entry.is_dir():
            _link_modules(entry, copy / entry.name, root, scratch)
        elif real.is_relative_to(root) and "node_modules" not in real.relative_to(root).parts:
            (copy / entry.name).symlink_to(scratch / real.relative_to(root))
        elif entry.name not in _NODE_CACHES:
            (copy / entry.name).symlink_to(entry)
