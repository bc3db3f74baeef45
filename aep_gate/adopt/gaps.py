"""The requirements of a plan that no configured check can ever satisfy."""

from collections.abc import Iterator
from typing import NamedTuple

from aep_gate.documents.predicates import Defined, Group, Not, Predicate, fact_paths
from aep_gate.documents.project import SIGNERS, Project
from aep_gate.documents.requirements import Requirements
from aep_gate.engine.logic import truth_of
from aep_gate.engine.plan import Plan
from aep_gate.gate.selection import LOST_TEST_TOPICS, REPLAY_TOPICS, evidence_behind, select
from aep_gate.verdict import Truth

# What the gate works out for itself, and the verifier that it names.
_OWN_RECORDS = {"diff": "git", "specification": "artifact-validator"}


class Gap(NamedTuple):
    source: str
    requirement: str
    lacking: str
    """What would have to be added."""


def gaps(rules: Project, plan: Plan) -> Iterator[Gap]:
    supply = _Supply(rules, plan)
    for principle in plan.principles:
        source = f"principle {principle.id}"
        for requirements in principle.requirement_sets():
            yield from supply.unmet(requirements, source)
        for asked in principle.verification:
            if evidence_behind(f"verifier:{asked.verifier}") and asked.verifier not in supply.verifiers():
                yield Gap(source, f"{asked.verifier} must run", f"a step with `verifier: {asked.verifier}`")
    for requirements in plan.profile.completion:
        yield from supply.unmet(requirements, f"profile {plan.profile.id}")
    for requirements in plan.workflow.requirement_sets(ways_back=False):
        yield from supply.unmet(requirements, f"workflow {plan.workflow.id}")


class _Supply:
    """What the step map gives. Each `lacks` method says what is missing, or nothing."""

    def __init__(self, rules: Project, plan: Plan) -> None:
        self.rules = rules
        self.plan = plan
        self.selection = select(rules, [plan.workflow.id])
        self.offered = [check.evidence for check in self.selection.on_head]
        # A suite under `shards` arrives as reports from other jobs.
        self.sharded = set(rules.config.shards)

    def verifiers(self, kind: str | None = None) -> set[str]:
        pairs = [*_OWN_RECORDS.items(), *((each.kind, each.verifier) for each in self.offered)]
        pairs += [("static_analysis", "static-analyzer")] * ("static-analysis" in self.sharded)
        pairs += [("test_result", "test-runner")] * bool(self.sharded - {"static-analysis", "coverage"})
        return {verifier for offered, verifier in pairs if kind in (None, offered)}

    def unmet(self, requirements: Requirements, source: str) -> Iterator[Gap]:
        found = [(str(each), self._lacks(each)) for each in requirements.predicates]
        for needed in requirements.evidence:
            is_derived = source == "principle provenance-tracking" and needed.kind == "verification"
            if needed.at_least and not is_derived and evidence_behind(f"evidence:{needed.kind}"):
                found.append((str(needed), self._lacks_kind(needed.kind, needed.verifier)))
        found += [(str(each), self._lacks_approver(each.approval)) for each in requirements.approvals]
        for conditional in requirements.conditional:
            if truth_of(conditional.when, self.plan.facts, self.plan.protocol.scales) is not Truth.FALSE:
                found.append((f"if {conditional.when} then …", self._lacks(conditional.when)))
                yield from self.unmet(conditional.require, source)
        yield from (Gap(source, requirement, lacking) for requirement, lacking in found if lacking)

    def _lacks(self, predicate: Predicate, *, negated: bool = False) -> str:
        if isinstance(predicate, Not):
            return self._lacks(predicate.inner, negated=not negated)
        if isinstance(predicate, Group):
            parts = [self._lacks(part, negated=negated) for part in predicate.parts]
            one_is_enough = (predicate.word == "or") != negated
            return "" if one_is_enough and not all(parts) else next(filter(None, parts), "")
        if isinstance(predicate, Defined) and negated:
            return ""
        return next(filter(None, map(self._lacks_fact, fact_paths(predicate))), "")

    def _lacks_fact(self, path: str) -> str:
        kind = evidence_behind(path)
        if not kind or path in self.plan.facts:
            return ""
        family, _, rest = path.partition(".")
        tests = [each for each in self.offered if each.kind == "test_result"]
        if family == "coverage":
            is_met = "coverage" in self.sharded or any(each.coverage for each in self.offered)
            return "" if is_met else "a step with a `coverage` report"
        if path in LOST_TEST_TOPICS:
            return "" if self.sharded or any(each.junit for each in tests) else "a test step with a `junit` report"
        if path in REPLAY_TOPICS:
            return "" if self.sharded or self.selection.on_red else self._lacks_suite("unit")
        if family == "tests" or family.endswith(("_tests", "_suite")):
            return self._lacks_suite(rest.partition(".")[0] if family == "tests" else family.rpartition("_")[0])
        return self._lacks_kind(kind)

    def _lacks_suite(self, suite: str) -> str:
        # A step that writes its own records may name any suite in them.
        suites = {
            each.suite or (suite if each.record else "unit") for each in self.offered if each.kind == "test_result"
        }
        is_met = suite in suites | self.sharded or (suite == "contract" and self.verifiers("contract_result"))
        return "" if is_met else f"a step with `kind: test_result, suite: {suite}`"

    def _lacks_kind(self, kind: str, verifier: str | None = None) -> str:
        speaking = self.verifiers(kind)
        is_met = verifier in speaking if verifier else speaking
        return "" if is_met else f"a step with `kind: {kind}{f', verifier: {verifier}' if verifier else ''}`"

    def _lacks_approver(self, approval: str) -> str:
        is_met = approval == "change" or self.rules.config.approvers.get(approval) or self.rules.tree.read(SIGNERS)
        return "" if is_met else f"`approvers: {{{approval}: [LOGIN]}}` in gate.yaml, or a signer"
