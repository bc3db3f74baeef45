"""The folders that tools keep beside the tracked files."""

import os

from aep_gate.languages.registry import LANGUAGES

DEPENDENCY_FOLDERS = frozenset({".bundle"}).union(*(language.dependency_folders for language in LANGUAGES))
CACHES = frozenset({".idea", ".vscode"}).union(*(language.caches for language in LANGUAGES))
WARM_CACHES = CACHES & frozenset().union(*(language.warm_caches for language in LANGUAGES))


def is_dependency_folder(path: str) -> bool:
    return os.path.basename(path) in DEPENDENCY_FOLDERS or os.path.isfile(os.path.join(path, "pyvenv.cfg"))


def is_cache(path: str) -> bool:
    return os.path.basename(path) in CACHES or _is_build_folder(path, must_be_warm=False)


def is_warm_cache(path: str) -> bool:
    return os.path.basename(path) in WARM_CACHES or _is_build_folder(path, must_be_warm=True)


def _is_build_folder(path: str, *, must_be_warm: bool) -> bool:
    parent, name = os.path.split(path)
    for language in LANGUAGES:
        if name in language.warm_caches or not must_be_warm:
            manifests = language.build_folders.get(name, ())
            if any(os.path.exists(os.path.join(parent, manifest)) for manifest in manifests):
                return True
    return False
