"""The folders that each language's tools keep beside the tracked files."""

import os
from collections.abc import Mapping

DEPENDENCY_FOLDERS = frozenset({"node_modules", ".venv", "venv", "vendor", ".bundle", "bower_components"})
"""Installed packages. A scratch checkout keeps its copy of them between runs."""

CACHES = frozenset(
    {
        *("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox"),
        *(".vite", ".vite-temp", ".vitest", ".turbo", ".nyc_output", ".gradle", ".idea", ".vscode"),
    }
)
"""What a tool makes again when it is missing. It is not copied to a scratch checkout."""

WARM_CACHES = frozenset({"__pycache__", ".tox", ".nox", ".vite"})
"""Caches that stay right when the files around them change, so a scratch checkout keeps its own."""

_BUILD_FOLDERS = {"target": ("Cargo.toml", "pom.xml"), "build": ("build.gradle", "build.gradle.kts")}
_WARM_BUILD_FOLDERS = {"target": ("Cargo.toml",)}


def is_dependency_folder(path: str) -> bool:
    return os.path.basename(path) in DEPENDENCY_FOLDERS or os.path.isfile(os.path.join(path, "pyvenv.cfg"))


def is_cache(path: str) -> bool:
    return os.path.basename(path) in CACHES or _lies_beside_its_manifest(path, _BUILD_FOLDERS)


def is_warm_cache(path: str) -> bool:
    return os.path.basename(path) in WARM_CACHES or _lies_beside_its_manifest(path, _WARM_BUILD_FOLDERS)


def _lies_beside_its_manifest(path: str, manifests: Mapping[str, tuple[str, ...]]) -> bool:
    parent, name = os.path.split(path)
    return any(os.path.exists(os.path.join(parent, manifest)) for manifest in manifests.get(name, ()))
