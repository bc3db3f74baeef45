"""Maven. It writes JUnit reports by itself."""

import posixpath
import re
from collections.abc import Callable

from aep_gate.languages.test_runner import Focus, TestRunner, Words


class Maven(TestRunner):
    program = re.compile("mvnw?")
    # It also runs tests in Kotlin and Scala.
    runs_one_language = False

    def narrowed(self, options: Words, focus: Focus, read_file: Callable[[str], str]) -> Words:
        if not focus.files or any(option.startswith("-Dtest=") for option in options):
            return options
        classes = [posixpath.splitext(posixpath.basename(path))[0] for path in focus.files]
        return [*options, f"-Dtest={','.join(classes)}", "-Dsurefire.failIfNoSpecifiedTests=false"]
