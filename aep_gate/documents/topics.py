"""Looks topics up in the catalogue, and answers the questions that the gate asks about them."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

from aep_gate.documents.catalogue import CATALOGUE, Entry, Meaning, Settler
from aep_gate.documents.vocabulary import lineage
from aep_gate.verdict import Topic, TopicKind

A_PERSON = Topic(TopicKind.VERIFIER, "human-approval")
"""The topic of a gate row that any person's approval of the change settles."""
EVIDENCE_MISSING = Topic.fact("evidence.missing")
FIRST_TEST_RESULT = Topic.fact("test.first_result")
KEEPS_BEHAVIOUR = Topic.fact("change.keeps_behaviour")
AUTHOR_IS_AGENT = Topic.fact("author.is_agent")
ABOUT_MUTATION = (Topic.fact("tests.mutation.failed"), Topic.fact("verification.mutation.passed"))
"""What AEP's `mutation-testing` asks for. Planted faults settle these when no step does."""
TEST_EXISTS = Topic.fact("test.exists")
TESTS_REMOVED = Topic.fact("test.removed")

_ANY_FAMILY = "*"
_AFTER_CHECKS = frozenset(
    {Settler.CHECK, Settler.REPLAY, Settler.FAULTS, Settler.BASE_TESTS, Settler.COVERAGE, Settler.SPECIFICATION}
)


def meaning_of(topic: Topic) -> Meaning:
    entry, match = look_up(topic.kind, topic.name)
    named_segments: dict[str, Any] = match.groupdict()
    return entry.meaning._replace(**named_segments)


def settler_of(topic: Topic) -> Settler:
    return meaning_of(topic).settled_by


def any_settled_by(settler: Settler, topics: Iterable[Topic]) -> bool:
    return any(settler_of(topic) is settler for topic in topics)


def needs_checks(topics: Iterable[Topic]) -> bool:
    """Whether some of the topics stay unknown until the checks have run."""
    return any(settler_of(topic) in _AFTER_CHECKS for topic in topics)


def reads_artifacts(topics: Iterable[Topic]) -> bool:
    return any(meaning_of(topic).reads_artifacts for topic in topics)


def needs_a_specification(topic: Topic) -> bool:
    """Whether the author must write a specification for the task before the topic can hold."""
    meaning = meaning_of(topic)
    if meaning.settled_by is Settler.SPECIFICATION:
        return True
    return meaning.artifact == "specification" and meaning.settled_by is not Settler.PERSON


def concerns_a_specification(topic: Topic) -> bool:
    """Wider than `needs_a_specification`: a review of one counts too, as does a kind such as `api-specification`."""
    meaning = meaning_of(topic)
    return meaning.settled_by is Settler.SPECIFICATION or "specification" in lineage(meaning.artifact)


@lru_cache(maxsize=4096)
def look_up(kind: TopicKind, name: str) -> tuple[Entry, re.Match[str]]:
    """The first entry that matches a topic's name, and the match."""
    by_family = _by_family(kind)
    family = name.partition(".")[0]
    for entry in by_family.get(family, by_family[_ANY_FAMILY]):
        match = _compiled(kind, entry.pattern).fullmatch(name)
        if match:
            return entry, match
    raise ValueError(f"`{name}` is not the name of a topic")


@cache
def _by_family(kind: TopicKind) -> dict[str, list[Entry]]:
    """For each first segment, the entries that could match. Compiling every pattern would slow the hooks down."""
    by_family: dict[str, list[Entry]] = {_ANY_FAMILY: []}
    for entry in CATALOGUE[kind]:
        first = entry.pattern.partition(".")[0]
        fits_any_family = first.startswith(("<", "*"))
        families = list(by_family) if fits_any_family else first.strip("{}").split(",")
        for family in families:
            by_family.setdefault(family, list(by_family[_ANY_FAMILY])).append(entry)
    return by_family


@cache
def _compiled(kind: TopicKind, pattern: str) -> re.Pattern[str]:
    segment = "[^.]+" if kind is TopicKind.FACT else ".+"
    translations = {".**": r"(?:\..+)?", "*": segment, ".": r"\.", "{": "(?:", ",": "|", "}": ")"}

    def translate(token: re.Match[str]) -> str:
        field = token["field"]
        return f"(?P<{field}>{segment})" if field else translations[token[0]]

    return re.compile(re.sub(r"<(?P<field>\w+)>|\.\*\*|[*.{,}]", translate, pattern), re.DOTALL)
