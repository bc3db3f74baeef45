"""Some kinds among the files that are neither source, tests, check settings nor rules."""

import re

_PROSE = re.compile(
    r"\.(md|markdown|rst|adoc)$"
    r"|(^|/)(README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGELOG|CHANGES|CONTRIBUTING)(\.txt)?$"
    r"|^docs?/.*\.(txt|png|jpe?g|gif|svg|webp|pdf)$"
)
_LOCK_FILE = re.compile(
    r"(\.lock|\.lockb|\.lockfile|[.-]lock\.(json|yaml|hcl)|(^|/)(go\.sum|npm-shrinkwrap\.json|pylock\.toml))$"
)
_REPOSITORY_SETTINGS = re.compile(r"^(\.github/|(\.pre-commit-config\.ya?ml|prek\.toml|CODEOWNERS)$)|(^|/)\.gitignore$")


def is_prose(path: str) -> bool:
    return bool(_PROSE.search(path))


def is_lock_file(path: str) -> bool:
    return bool(_LOCK_FILE.search(path))


def sets_up_the_repository(path: str) -> bool:
    return bool(_REPOSITORY_SETTINGS.search(path))
