"""Which stacks a repository uses, judged by the files at its root."""

import re

from aep_gate.adopt import node, python
from aep_gate.adopt.survey import JobStep, Stack, Survey, Tool

_INLINE_TESTS = (
    "Only Rust tests under tests/ can be replayed on the base. If yours live inside source files, "
    "use the profile gate.checks."
)


def _go(survey: Survey) -> Stack | None:
    set_up = {"uses": "actions/setup-go@v6", "with": {"go-version-file": "go.mod"}}
    return Stack(Tool("go test", ("go", "test", "./...")), set_up=(set_up,)) if survey.has("go.mod") else None


def _cargo(survey: Survey) -> Stack | None:
    """GitHub's runners come with rustup, which honours rust-toolchain.toml."""
    tests = Tool("cargo test", ("cargo", "test", "--workspace"))
    return Stack(tests, note=_INLINE_TESTS) if survey.has("Cargo.toml") else None


def _java(survey: Survey) -> JobStep:
    version = {"java-version-file": ".java-version"} if survey.has(".java-version") else {"java-version": "21"}
    return {"uses": "actions/setup-java@v5", "with": {"distribution": "temurin", **version}}


def _maven(survey: Survey) -> Stack | None:
    words = ("./mvnw" if survey.has("mvnw") else "mvn", "--batch-mode", "test")
    tests = Tool("maven", words, "**/target/surefire-reports/TEST-*.xml")
    return Stack(tests, set_up=(_java(survey),)) if survey.has("pom.xml") else None


def _gradle(survey: Survey) -> Stack | None:
    # A test task that is up to date writes no report, and an old report is not evidence.
    words = ("./gradlew" if survey.has("gradlew") else "gradle", "--no-daemon", "--no-build-cache", "cleanTest", "test")
    tests = Tool("gradle", words, "**/build/test-results/test/TEST-*.xml")
    is_used = survey.matching(r"(build|settings)\.gradle(\.kts)?") and not survey.has("pom.xml")
    return Stack(tests, set_up=(_java(survey),)) if is_used else None


def detect(survey: Survey, test_command: tuple[str, ...] = ()) -> list[Stack]:
    """`test_command` takes the place of every test runner that was found."""
    detectors = (python.detect, node.detect, _go, _cargo, _maven, _gradle)
    stacks = [stack for detector in detectors if (stack := detector(survey))]
    if not test_command and not any(s.tests for s in stacks) and re.search(r"(?m)^test *:", survey.text("Makefile")):
        test_command = ("make", "test")
    if test_command:
        return [Stack(Tool(" ".join(test_command), test_command)), *(stack._replace(tests=None) for stack in stacks)]
    return stacks
