"""Lists as people type them. YAML reads `agents: one, two` as one name, which would match nobody."""

import re
from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator

from aep_gate.documents.model import Many, Text, fault

_COMMENT = re.compile(r"^\s*#.*|\s#\s.*")


def lines_of(text: str) -> list[str]:
    """The lines of a string. YAML keeps the comments and dashes inside a `|` block as text, so they go here."""
    lines = [_COMMENT.sub("", line).strip().removeprefix("- ").strip() for line in text.split("\n")]
    return [line for line in lines if line]


def _entries(texts: Iterable[str]) -> list[str]:
    found: list[str] = []
    for text in texts:
        for line in lines_of(text):
            found += [entry.strip() for entry in re.split("[,;]", line)]
    return [entry for entry in found if entry]


def _words(entries: Iterable[str]) -> list[str]:
    """`Rae <rae@example.com>` gives `Rae` and the address."""
    return [word.strip("<>") for entry in entries for word in entry.split()]


def is_group(name: str) -> bool:
    """A wildcard, or a team such as `@org/team`. The gate compares single names."""
    return "*" in name or ("/" in name and not name.startswith("app/"))


def _agents(texts: tuple[str, ...]) -> tuple[str, ...]:
    entries = _entries(texts)
    names = tuple(dict.fromkeys((*entries, *_words(entries))))
    for name in names:
        # GitHub's own bots never count as people, whether they are listed or not.
        if is_group(name) and not name.endswith("[bot]"):
            hint = "list each account or signer by its name; teams and wildcards are not expanded"
            raise fault("invalid_value", f"`{name}` would match no account", hint, name)
    return names


def _people(texts: tuple[str, ...]) -> tuple[str, ...]:
    entries = _entries(texts)
    # A signer may be called `Rae Smith`, which must not grant anything to the accounts Rae and Smith.
    accounts = [word for word in _words(entries) if "@" in word or not word.istitle()]
    return tuple(dict.fromkeys((*entries, *accounts)))


def _branches(texts: tuple[str, ...]) -> tuple[str, ...]:
    """Bases are compared by their short names."""
    found: list[str] = []
    for word in _words(_entries(texts)):
        short = re.sub("^(refs/heads/|(refs/remotes/)?origin/)", "", word)
        found += [word, f"{short}*" if short.endswith("/") else short]
    return tuple(dict.fromkeys(found))


Agents = Annotated[Many[Text], AfterValidator(_agents)]
People = Annotated[Many[Text], AfterValidator(_people)]
Branches = Annotated[Many[Text], AfterValidator(_branches)]
