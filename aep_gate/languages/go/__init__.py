"""Go."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from aep_gate.languages.language import Keeping, Language, ToolFolder

if TYPE_CHECKING:
    from aep_gate.languages.survey import Stack, Survey
    from aep_gate.languages.syntax.faults import Planter
    from aep_gate.languages.syntax.source import Source
    from aep_gate.languages.syntax.test_units import TestReader
    from aep_gate.languages.test_runner import TestRunner


class Go(Language):
    name = "Go"
    endings = (".go",)
    test_files = r".*_test\.go"
    lint_settings = r"\.golangci\.\w+|staticcheck\.conf"
    tool_scripts = r"magefile\.go"
    is_imported_by_file_name = False
    manifests = ("go.mod",)
    dependency_folders = ("vendor",)
    tool_folders = (
        ToolFolder("GOCACHE", Keeping.BUILD_CACHE, "{cache}/go-build"),
        ToolFolder("GOPATH", Keeping.STORE, "~/go"),
    )
    suppression = r"//\s*(nolint|lint:(file-)?ignore|#nosec)"
    build_failure = r"\[(build|setup) failed\]"
    is_compiled = True

    def parse(self, path: str, content: bytes) -> "Source":
        from aep_gate.languages.go.source import GoSource

        return GoSource(content)

    def planter(self, source: "Source") -> "Planter":
        from aep_gate.languages.go.faults import GoPlanter

        return GoPlanter(source)

    def test_reader(self, source: "Source") -> "TestReader":
        from aep_gate.languages.go.test_reader import GoTestReader

        return GoTestReader(source)

    def stack(self, survey: "Survey") -> "Stack | None":
        from aep_gate.languages.go.stack import detect

        return detect(survey)

    def runners(self) -> "Sequence[TestRunner]":
        from aep_gate.languages.go.runners import GoTest

        return [GoTest()]
