"""Python."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from aep_gate.languages.language import Keeping, Language, Restored, ToolFolder

if TYPE_CHECKING:
    from aep_gate.languages.survey import Stack, Survey
    from aep_gate.languages.syntax.faults import Planter
    from aep_gate.languages.syntax.source import Source
    from aep_gate.languages.syntax.test_units import TestReader
    from aep_gate.languages.test_runner import TestRunner


class Python(Language):
    name = "Python"
    endings = (".py", ".pyw")
    programs = ("pytest", "unittest")
    test_files = r"test_.*\.py|.*_test\.py|tests\.py"
    test_helpers = r"conftest\.py|test(ing)?_?(utils?|helpers?)\.py"
    # Python imports the last four from the folder that it starts in, before any test runs.
    test_settings = r"\.?pytest\.(ini|toml)|tox\.(ini|toml)|\.coveragerc|(site|user)customize\.py|(pytest|unittest)\.py"
    lint_settings = r"\.?ruff\.toml|\.?mypy\.ini|\.flake8|\.?pylintrc|pyrightconfig\.json|\.isort\.cfg|ty\.toml"
    tool_scripts = r"(setup|noxfile|dodo|fabfile|hatch_build|versioneer)\.py"
    manifests = ("pyproject.toml", "setup.py", "setup.cfg")
    mixed_manifests = ("pyproject.toml", "setup.cfg")
    dependency_folders = (".venv", "venv")
    caches = ("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox")
    warm_caches = ("__pycache__", ".tox", ".nox")
    tool_folders = (ToolFolder("UV_CACHE_DIR", Keeping.CACHE, "{cache}/uv"),)
    offline = {"UV_OFFLINE": "1"}
    suppression = (
        r"#.*?\b(noqa|(type|pyright|ty): ?ignore|pylint: ?disable|pragma: no (cover|branch)|nosec|mypy: ignore)"
    )

    def parse(self, path: str, content: bytes) -> "Source":
        from aep_gate.languages.python.source import PythonSource

        return PythonSource(content)

    def planter(self, source: "Source") -> "Planter":
        from aep_gate.languages.python.faults import PythonPlanter

        return PythonPlanter(source)

    def test_reader(self, source: "Source") -> "TestReader":
        from aep_gate.languages.python.test_reader import PythonTestReader

        return PythonTestReader(source)

    def stack(self, survey: "Survey") -> "Stack | None":
        from aep_gate.languages.python.stack import detect

        return detect(survey)

    def runners(self) -> "Sequence[TestRunner]":
        from aep_gate.languages.python.runners import Pytest, Unittest

        return [Pytest(), Unittest()]

    def experiment_variables(self, variables: Mapping[str, str], root: str, temporary: str) -> Mapping[str, str]:
        """The copy of the environment already points at the checkout. uv would build the project again for each run."""
        environment = os.path.join(root, variables.get("UV_PROJECT_ENVIRONMENT") or ".venv")
        return {"UV_LINK_MODE": "copy", **({"UV_NO_SYNC": "1"} if os.path.isdir(environment) else {})}

    def with_settings_of(self, name: str, new: bytes, old: bytes) -> Restored | None:
        from aep_gate.languages.python.settings import with_settings_of

        return with_settings_of(name, new, old)
