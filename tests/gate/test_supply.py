"""Which step, if any, would have to be added for a topic."""

import pytest

from aep_gate.documents.step_map import StepEvidence
from aep_gate.gate.supply import Supply, missing_step
from aep_gate.verdict import Topic, TopicKind

fact = Topic.fact
evidence = Topic.evidence


def step(kind="test_result", verifier="test-runner", **more):
    return StepEvidence(kind=kind, verifier=verifier, **more)


def on_head(**more):
    return Supply([step(**more)])


@pytest.mark.parametrize(
    ("topic", "enough", "too_little", "advice"),
    [
        (fact("tests.unit.failed"), on_head(), on_head(suite="smoke"), "suite: unit"),
        (fact("tests.smoke.failed"), on_head(suite="smoke"), on_head(), "suite: smoke"),
        (fact("tests.smoke.failed"), on_head(record="r.yaml"), on_head(record="r.yaml", suite="unit"), "suite: smoke"),
        (fact("smoke_tests.failed"), Supply([], shards=["smoke"]), Supply([], shards=["unit"]), "suite: smoke"),
        (fact("tests.contract.failed"), on_head(kind="contract_result"), on_head(), "suite: contract"),
        (fact("test.first_result"), Supply([], [step()]), on_head(suite="smoke"), "suite: unit"),
        (fact("test.exists"), Supply([], [step()]), Supply([]), "kind: test_result"),
        (fact("test.result"), on_head(), Supply([], [step()]), "kind: test_result"),
        (fact("test.removed"), on_head(junit="r.xml"), on_head(kind="contract_result", junit="r.xml"), "`junit`"),
        (fact("coverage.lines.percent"), on_head(coverage="c.xml"), on_head(), "`coverage`"),
        (fact("static_analysis.errors"), Supply([], shards=["static-analysis"]), on_head(), "kind: static_analysis"),
        (evidence("test_result"), Supply([], shards=["unit"]), Supply([], shards=["coverage"]), "kind: test_result"),
        (Topic(TopicKind.VERIFIER, "fuzzer"), on_head(verifier="fuzzer"), on_head(), "verifier: fuzzer"),
    ],
)
def test_a_step_is_missing_until_one_fits(topic, enough, too_little, advice):
    assert missing_step(topic, enough) == ""
    assert advice in missing_step(topic, too_little)


@pytest.mark.parametrize(
    "topic",
    [
        fact("review.approved"),
        fact("diff.exists"),
        fact("risk"),
        fact("plan.exists"),
        fact("specification.satisfied"),
        Topic(TopicKind.ARTIFACT, "design"),
        Topic(TopicKind.VERIFIER, "artifact-validator"),
    ],
    ids=str,
)
def test_what_takes_no_step(topic):
    assert missing_step(topic, Supply([])) == ""


def test_a_requirement_may_insist_on_its_verifier():
    assert missing_step(evidence("test_result"), on_head(), verifier="test-runner") == ""
    assert "verifier: fuzzer" in missing_step(evidence("test_result"), on_head(), verifier="fuzzer")


def test_the_gates_provenance_record_serves_one_principle():
    assert missing_step(evidence("verification"), Supply([]), principle="provenance-tracking") == ""
    assert "kind: verification" in missing_step(evidence("verification"), Supply([]), principle="clean-room")
