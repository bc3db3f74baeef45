"""Maven and Gradle projects."""

from aep_gate.languages.survey import JobStep, Stack, Survey, Tool


def detect(survey: Survey) -> Stack | None:
    return _maven(survey) or _gradle(survey)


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
