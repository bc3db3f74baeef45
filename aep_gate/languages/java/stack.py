"""Maven and Gradle projects. The build tool knows its own modules, so one step in the root tests them all."""

import re

from aep_gate.languages.automation import Automation
from aep_gate.languages.shell import only
from aep_gate.languages.survey import JobStep, Stack, Survey, Tool

_SET_UP_JAVA = "actions/setup-java"
_USUAL_VERSION = 21


def detect(survey: Survey) -> Stack | None:
    if not survey.matching(r"pom\.xml|(build|settings)\.gradle(\.kts)?"):
        return None
    automation = Automation.of(survey)
    tests = _maven(survey, automation) if survey.has("pom.xml") else _gradle(survey)
    return Stack((tests,), set_up=(_set_up(survey, automation),))


def _maven(survey: Survey, automation: Automation) -> Tool:
    options: list[str] = []
    for call in automation.calls("mvn") + automation.calls("mvnw"):
        skips_tests = any(word.startswith(("-DskipTests", "-Dmaven.test.skip")) for word in call)
        if not skips_tests and {"test", "package", "verify", "install"}.intersection(call):
            options = only(call, flags=r"-P.+", valued="-P|--activate-profiles")
            break
    words = ("./mvnw" if survey.has("mvnw") else "mvn", "--batch-mode", *options, "test")
    return Tool("maven", words, "**/target/surefire-reports/TEST-*.xml")


def _gradle(survey: Survey) -> Tool:
    # A test task that is up to date writes no report, and an old report is not evidence.
    words = ("./gradlew" if survey.has("gradlew") else "gradle", "--no-daemon", "--no-build-cache", "cleanTest", "test")
    return Tool("gradle", words, "**/build/test-results/test/TEST-*.xml")


def _set_up(survey: Survey, automation: Automation) -> JobStep:
    if used := automation.input_of(_SET_UP_JAVA, "java-version"):
        version = {"java-version": used}
    elif survey.has(".java-version"):
        version = {"java-version-file": ".java-version"}
    else:
        # A compiler also builds for older releases, but not for newer ones.
        releases = re.findall(r"<(?:maven\.compiler\.\w+|java\.version|release)>([0-9]{1,3})<", survey.text("pom.xml"))
        version = {"java-version": str(max([_USUAL_VERSION, *map(int, releases)]))}
    distribution = automation.input_of(_SET_UP_JAVA, "distribution") or "temurin"
    return {"uses": f"{_SET_UP_JAVA}@v5", "with": {"distribution": distribution, **version}}
