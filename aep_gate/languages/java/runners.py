"""Maven. It writes JUnit reports by itself."""

import re
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

from aep_gate.languages.test_runner import Focus, TestRunner, Words

_INCLUDED_BY_DEFAULT = re.compile(r"Test\w*|\w*(Tests?|TestCase)")
_RUNS_IN_ITS_HEIRS = re.compile(r"(?m)^(public )?(abstract|interface) ")
_PROPERTY_THAT_CHOOSES = re.compile(r"-D ?test=|\Atest=|<test>|surefire\.(in|ex)cludes")
_PLUGIN = re.compile(r"(?s)<plugin>.*?</plugin>")
_PARENT = re.compile(r"(?s)<parent>.*?<artifactId>\s*([^<\s]*).*?</parent>")
_PARENTS_THAT_CHOOSE_NOTHING = ("spring-boot-starter-parent",)


class Maven(TestRunner):
    program = re.compile("mvnw?")
    # It also runs tests in Kotlin and Scala.
    runs_one_language = False

    def narrowed(self, options: Words, focus: Focus, read_file: Callable[[str], str]) -> Words:
        """`-Dtest` overrides Surefire's includes and excludes, so it is given only where the project has none."""
        classes = [PurePosixPath(path).stem for path in focus.files]
        if not classes or not all(map(_INCLUDED_BY_DEFAULT.fullmatch, classes)):
            return options
        if any(_RUNS_IN_ITS_HEIRS.search(read_file(path)) for path in focus.files):
            return options
        folders = {folder for path in focus.files for folder in PurePosixPath(path).parents}
        poms = [read_file(str(folder / "pom.xml")) for folder in folders]
        settings = [*options, *poms, read_file(".mvn/maven.config"), read_file(".mvn/jvm.config")]
        if any(map(_chooses_tests, settings)) or _has_an_unread_parent(poms):
            return options
        return [*options, f"-Dtest={','.join(classes)}", "-Dsurefire.failIfNoSpecifiedTests=false"]


def _chooses_tests(text: str) -> bool:
    """Whether a POM or an option tells Surefire which classes to run."""
    of_surefire = [plugin for plugin in _PLUGIN.findall(text) if "surefire" in plugin]
    return bool(_PROPERTY_THAT_CHOOSES.search(text) or re.search("<(in|ex)cludes", "".join(of_surefire)))


def _has_an_unread_parent(poms: Sequence[str]) -> bool:
    """Whether one of the POMs inherits from a POM that is not among them."""
    read = set(_PARENTS_THAT_CHOOSE_NOTHING)
    for pom in poms:
        read.update(re.findall(r"<artifactId>\s*([^<\s]*)", _PARENT.sub("", pom))[:1])
    return any(parent not in read for pom in poms for parent in _PARENT.findall(pom))
