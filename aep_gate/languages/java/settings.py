"""The check settings in `pom.xml` and Gradle's build files, which is all but the dependencies and the version."""

import re

from aep_gate.languages.language import Restored

_KEPT_IN_MAVEN = (
    rb"(?s)<parent>.*?</parent>",
    rb"(?s)<dependencyManagement>.*?</dependencyManagement>",
    rb"(?sm)^( {0,4}|\t)<dependencies>.*?^\1</dependencies>",
    rb"(?m)^( {0,4}|\t)<version>[^<]*</version>",
    rb"<([\w.-]*[.-]version)>[^<]*</\1>",
)
_KEPT_IN_GRADLE = (rb"(?sm)^dependencies\s*\{.*?^\}", rb"(?m)^version\b.*")


def with_settings_of(name: str, new: bytes, old: bytes) -> Restored | None:
    if not old:
        # A new module has no tests of the base to hide.
        return None
    restored = old
    for pattern in _KEPT_IN_MAVEN if name == "pom.xml" else _KEPT_IN_GRADLE:
        news = [found[0] for found in re.finditer(pattern, new)]
        olds = list(re.finditer(pattern, restored))
        if len(news) == len(olds):
            for found, text in reversed(list(zip(olds, news, strict=True))):
                restored = restored[: found.start()] + text + restored[found.end() :]
    return None if restored.split() == new.split() else Restored(restored, True)
