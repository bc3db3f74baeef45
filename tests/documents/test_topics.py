"""The catalogue of topics."""

import re

import pytest

from aep_gate.documents.catalogue import CATALOGUE, Settler
from aep_gate.documents.topics import concerns_a_specification, look_up, meaning_of, needs_a_specification
from aep_gate.verdict import Topic, TopicKind

fact = Topic.fact
evidence = Topic.evidence


@pytest.mark.parametrize(
    ("topic", "settler", "fields"),
    [
        (fact("tests.smoke.failed"), Settler.CHECK, {"evidence": "test_result", "suite": "smoke"}),
        (fact("smoke_tests.failed"), Settler.CHECK, {"suite": "smoke"}),
        (fact("regression_suite.result"), Settler.CHECK, {"suite": "regression"}),
        (fact("recovery_verified"), Settler.CHECK, {"evidence": "verification"}),
        (fact("error_rate"), Settler.CHECK, {"evidence": "metric_observation", "false_is_unfinished": False}),
        (fact("test.first_result"), Settler.REPLAY, {"false_is_unfinished": True}),
        (fact("evidence.first_seq.test_result"), Settler.REPLAY, {}),
        (fact("evidence.last_seq.test_result"), Settler.CHECK, {"evidence": "test_result"}),
        (fact("test.removed"), Settler.BASE_TESTS, {"false_is_unfinished": False}),
        (fact("coverage.changed_lines.percent"), Settler.COVERAGE, {}),
        (fact("specification.satisfied"), Settler.SPECIFICATION, {"reads_artifacts": True}),
        (fact("plan.steps.open"), Settler.WORK_PLAN, {"false_is_unfinished": True}),
        (fact("plan.stray_files"), Settler.WORK_PLAN, {"false_is_unfinished": False}),
        (fact("artifact.design.draft.count"), Settler.ARTIFACT_STORE, {"status": "draft", "when_absent": 0}),
        (fact("artifact.design.schema_valid"), Settler.CHECK, {"evidence": "artifact", "reads_artifacts": True}),
        (fact("review.approved"), Settler.PERSON, {"reads_artifacts": False}),
        (fact("review.design.approved"), Settler.PERSON, {"reads_artifacts": True}),
        (fact("approval.legal.granted"), Settler.PERSON, {"approval": "legal"}),
        (fact("diff.exists"), Settler.GIT, {}),
        (fact("change.public_contract"), Settler.TASK, {}),
        (fact("evidence.missing"), Settler.ENGINE, {}),
        (evidence("review"), Settler.PERSON, {}),
        (evidence("ess_conformance"), Settler.CHECK, {"evidence": "ess_conformance", "reads_artifacts": True}),
        (Topic(TopicKind.REVIEW, "design:keys@1.2\n"), Settler.PERSON, {"artifact": ""}),
        (Topic(TopicKind.VERIFIER, "human-review"), Settler.PERSON, {}),
        (Topic(TopicKind.VERIFIER, "human-review.bot"), Settler.CHECK, {"verifier": "human-review.bot"}),
        (Topic(TopicKind.VERIFIER, "humanize"), Settler.CHECK, {"verifier": "humanize"}),
    ],
    ids=str,
)
def test_what_settles_a_topic(topic, settler, fields):
    meaning = meaning_of(topic)
    assert meaning.settled_by is settler
    assert {name: getattr(meaning, name) for name in fields} == fields


@pytest.mark.parametrize(
    "path", ["personal_data", "reviewers_count", "approval_rate", "my_specification_x", "artifact_size", "flaky_tests"]
)
def test_part_of_a_word_means_nothing(path):
    assert meaning_of(fact(path)) == meaning_of(fact("latency"))
    assert not concerns_a_specification(fact(path))


def test_a_review_of_a_specification_concerns_it_without_asking_the_author_for_one():
    review = Topic(TopicKind.REVIEW, "specification")
    artifact = Topic(TopicKind.ARTIFACT, "specification")
    assert [concerns_a_specification(each) for each in (review, artifact)] == [True, True]
    assert [needs_a_specification(each) for each in (review, artifact)] == [False, True]


@pytest.mark.parametrize("kind", TopicKind)
def test_no_entry_is_hidden_by_an_earlier_one(kind):
    for entry in CATALOGUE[kind]:
        name = re.sub(r"\{([^,}]+)[^}]*\}", r"\1", entry.pattern)
        name = re.sub(r"<\w+>|\*+", "any", name)
        assert look_up(kind, name)[0] == entry
