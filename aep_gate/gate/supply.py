"""Can a configured step produce a topic? `doctor`, `drive` and the next steps of `check` all ask it here."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from aep_gate.documents.catalogue import Settler
from aep_gate.documents.step_map import StepEvidence
from aep_gate.documents.topics import ABOUT_MUTATION, TEST_EXISTS, meaning_of
from aep_gate.trust.engine_input import PROVENANCE_PRINCIPLE
from aep_gate.verdict import Topic


class Supply(NamedTuple):
    """Where evidence can come from."""

    on_head: Sequence[StepEvidence]
    """Of the steps that run on the change."""
    on_red: Sequence[StepEvidence] = ()
    """Of the test steps that run without the change."""
    shards: Collection[str] = ()
    """The names under `shards` in gate.yaml, whose reports arrive from other jobs."""
    names_tests: bool = False
    """Whether a test step starts a runner whose own output names its tests."""


class _Offer(NamedTuple):
    """A kind of record that will be made, and the verifier that it will name."""

    kind: str
    verifier: str


_MUTATION_CLAIM = ("mutation-testing", "verification")
"""The gate's planted faults give this record."""
_MADE_BY_THE_GATE = (_Offer("diff", "git"), _Offer("specification", "artifact-validator"))


def missing_step(topic: Topic, supply: Supply, *, principle: str = "", verifier: str | None = None) -> str:
    """The step that would have to be added for a topic, in words. Empty if there is one, or if it takes none.

    `principle` is the one that asks, if any. `verifier` is the one that an evidence requirement insists on.
    """
    meaning = meaning_of(topic)
    if principle == PROVENANCE_PRINCIPLE and topic == Topic.evidence("verification"):
        return ""
    if topic == TEST_EXISTS and supply.on_red:
        return ""
    is_about_mutation = topic in ABOUT_MUTATION or (principle, meaning.evidence) == _MUTATION_CLAIM
    if is_about_mutation and supply.on_red:
        return ""
    match meaning.settled_by:
        case Settler.REPLAY | Settler.FAULTS:
            return _missing_replay(supply)
        case Settler.BASE_TESTS:
            return _missing_test_names(supply)
        case Settler.COVERAGE:
            return _missing_coverage(supply)
        case Settler.CHECK if meaning.verifier:
            return _missing_verifier(supply, meaning.verifier)
        case Settler.CHECK if meaning.suite:
            return _missing_suite(supply, meaning.suite)
        case Settler.CHECK | Settler.SPECIFICATION:
            return _missing_kind(supply, meaning.evidence, verifier)
    return ""


def _offers(supply: Supply) -> Iterator[_Offer]:
    yield from _MADE_BY_THE_GATE
    for step in supply.on_head:
        yield _Offer(step.kind, step.verifier)
    for name in supply.shards:
        if name == "static-analysis":
            yield _Offer("static_analysis", "static-analyzer")
        elif name != "coverage":
            yield _Offer("test_result", "test-runner")


def _test_steps(supply: Supply) -> list[StepEvidence]:
    return [step for step in supply.on_head if step.kind == "test_result"]


def _missing_replay(supply: Supply) -> str:
    if supply.on_red or supply.shards:
        return ""
    return _suite_step("unit")


def _missing_test_names(supply: Supply) -> str:
    if supply.shards or supply.names_tests or any(step.junit for step in _test_steps(supply)):
        return ""
    return "a test step with a `junit` report"


def _missing_coverage(supply: Supply) -> str:
    if "coverage" in supply.shards or any(step.coverage for step in supply.on_head):
        return ""
    return "a step with a `coverage` report"


def _missing_verifier(supply: Supply, verifier: str) -> str:
    if any(offer.verifier == verifier for offer in _offers(supply)):
        return ""
    return f"a step with `verifier: {verifier}`"


def _missing_suite(supply: Supply, suite: str) -> str:
    if suite in supply.shards or any(_runs_suite(step, suite) for step in supply.on_head):
        return ""
    return _suite_step(suite)


def _runs_suite(step: StepEvidence, suite: str) -> bool:
    if step.kind == "contract_result":
        return suite == "contract"
    if step.kind != "test_result":
        return False
    if step.suite:
        return suite == step.suite
    # A step that writes its own records may name any suite in them.
    return suite == "unit" or bool(step.record)


def _suite_step(suite: str) -> str:
    return f"a step with `kind: test_result, suite: {suite}`"


def _missing_kind(supply: Supply, kind: str, verifier: str | None) -> str:
    verifiers = {offer.verifier for offer in _offers(supply) if offer.kind == kind}
    if verifier and verifier not in verifiers:
        return f"a step with `kind: {kind}, verifier: {verifier}`"
    if not verifiers:
        return f"a step with `kind: {kind}`"
    return ""
