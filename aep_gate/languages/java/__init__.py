"""Java."""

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


class Java(Language):
    name = "Java"
    endings = (".java",)
    test_files = r".*[a-z0-9](Tests?|IT)\.java"
    test_settings = r"(maven|jvm)\.config|gradle\.properties|settings\.gradle(\.kts)?"
    lint_settings = r"checkstyle.*\.xml|spotbugs.*\.xml|pmd.*\.xml"
    manifests = ("pom.xml", "build.gradle", "build.gradle.kts")
    mixed_manifests = manifests
    caches = (".gradle",)
    build_folders = {"target": ("pom.xml",), "build": ("build.gradle", "build.gradle.kts")}
    tool_folders = (
        ToolFolder(
            "GRADLE_USER_HOME", Keeping.BUILD_CACHE, "~/.gradle", ("wrapper", "jdks", "gradle.properties", "init.d")
        ),
        ToolFolder("MAVEN_USER_HOME", Keeping.STORE, "~/.m2"),
    )
    suppression = r"@SuppressWarnings|//\s*(NOPMD|NOSONAR|CHECKSTYLE:OFF)"
    build_failure = r"COMPILATION ERROR|compile(Test)?Java FAILED|\.java:[0-9]+: error: "
    is_compiled = True

    def parse(self, path: str, content: bytes) -> "Source":
        from aep_gate.languages.java.source import JavaSource

        return JavaSource(content)

    def planter(self, source: "Source") -> "Planter":
        from aep_gate.languages.java.faults import JavaPlanter

        return JavaPlanter(source)

    def test_reader(self, source: "Source") -> "TestReader":
        from aep_gate.languages.java.test_reader import JavaTestReader

        return JavaTestReader(source)

    def stack(self, survey: "Survey") -> "Stack | None":
        from aep_gate.languages.java.stack import detect

        return detect(survey)

    def runners(self) -> "Sequence[TestRunner]":
        from aep_gate.languages.java.runners import Maven

        return [Maven()]

    def experiment_variables(self, variables: Mapping[str, str], root: str, temporary: str) -> Mapping[str, str]:
        """Java does not read TMPDIR, and keeps its performance counters in /tmp. Gradle can read a shared cache."""
        options = f'"-Djava.io.tmpdir={temporary}" -XX:-UsePerfData'
        needed = {"JAVA_TOOL_OPTIONS": f"{variables.get('JAVA_TOOL_OPTIONS', '')} {options}".lstrip()}
        downloads = os.path.join(variables.get("GRADLE_USER_HOME") or os.path.expanduser("~/.gradle"), "caches")
        if os.path.isdir(os.path.join(downloads, "modules-2")):
            needed["GRADLE_RO_DEP_CACHE"] = downloads
        return needed

    def with_settings_of(self, name: str, new: bytes, old: bytes) -> Restored | None:
        from aep_gate.languages.java.settings import with_settings_of

        return with_settings_of(name, new, old)
