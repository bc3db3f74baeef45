"""Step 6: every row of the verdict, and whether it holds. What is decided here, no later step can change."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from aep_gate.documents.catalogue import Settler
from aep_gate.documents.project import Project
from aep_gate.documents.topics import EVIDENCE_MISSING, meaning_of, reads_artifacts
from aep_gate.engine.ledger import Evidence
from aep_gate.gate import gate_rows
from aep_gate.gate.demands import Demands
from aep_gate.gate.evidence import evidence_for
from aep_gate.gate.observations import Observed
from aep_gate.gate.outcomes import Outcome, outcome_of, relaxations
from aep_gate.gate.proposal import Proposal
from aep_gate.gate.selection import uncovered_source
from aep_gate.gate.work_plan_rows import work_plan_rows
from aep_gate.trust.admitted import Admitted
from aep_gate.trust.observation import Observation
from aep_gate.verdict import GATE, Origin, Row, Topic, TopicKind, Truth

_WORST_FIRST = {Truth.FALSE: 0, Truth.UNKNOWN: 1, Truth.TRUE: 2}


class Decided(NamedTuple):
    row: Row
    causes: tuple[Observation, ...] = ()
    """The checks whose results keep it from holding."""
    stands_for: tuple[Observation, ...] = ()
    """Those of them that this row reports. A check that a blocking row reports has no row of its own."""


@dataclass(frozen=True)
class Assessment:
    decided: tuple[Decided, ...]
    outcomes: tuple[Outcome, ...]
    relaxations: tuple[str, ...]

    @property
    def shown_outcome(self) -> Outcome:
        """The one whose state the report gives."""
        unfinished = [outcome for outcome in self.outcomes if not outcome.complete]
        return unfinished[0] if unfinished else self.outcomes[-1]


def assess(
    proposal: Proposal, demands: Demands, admitted: Admitted, observed: Observed, evidence: Evidence | None = None
) -> Assessment:
    """`evidence` is for a caller that has observed more than the checks on one tree."""
    evidence = evidence or evidence_for(proposal, demands, admitted, observed.observations, observed.shown)
    outcomes = [outcome_of(planned.plan, evidence) for planned in demands.plans.each]
    relaxed: dict[str, None] = {}
    for planned, outcome in zip(demands.plans.each, outcomes, strict=True):
        relaxed.update(dict.fromkeys(relaxations(planned, outcome, evidence)))
    of_rules = [row for outcome in outcomes for row in outcome.rows] if proposal.files else []
    own = list(_own_rows(proposal, demands, admitted, evidence, list(relaxed)))
    uncovered = uncovered_source(observed.selection, demands)
    own += gate_rows.proof_rows(observed.shown, uncovered, admitted.approver_names)
    decided = [*map(Decided, own), *with_checks(of_rules, observed)]
    return Assessment(tuple(_with_waivers(decided, admitted, demands.rules)), tuple(outcomes), tuple(relaxed))


def _own_rows(
    proposal: Proposal, demands: Demands, admitted: Admitted, evidence: Evidence, relaxed: Sequence[str]
) -> Iterator[Row]:
    plans, work_plans = demands.plans, demands.work_plans
    reads_the_store = reads_artifacts(demands.topics) or demands.artifacts.store_changed
    store = demands.artifacts if reads_the_store or proposal.rules.changed else None
    yield from gate_rows.document_rows(proposal, store, work_plans.problems, plans.problems)
    yield gate_rows.change_row(proposal)
    yield from gate_rows.people_rows(proposal, admitted, relaxed, demands.declared_by_prefix)
    records = Counter(each.record.kind for each in evidence.submissions if each.reach == "all" and not each.serves)
    yield from demands.artifacts.rows(admitted, plans.artifacts_asked, records, evidence.now)
    yield from work_plan_rows(work_plans, admitted)


def with_checks(of_rules: Iterable[Row], observed: Observed) -> list[Decided]:
    """Every check that ran must pass. One that fails has a row of its own, unless a rule's row blocks for it."""
    observations = observed.observations
    decided = []
    reported: list[Observation] = []
    for row in _without_echoes(_each_once(of_rules)):
        causes = [each for each in observations if each.truth is not Truth.TRUE and _is_behind(each, row)]
        decided.append(Decided(row, tuple(causes), tuple(each for each in causes if each not in reported)))
        if row.blocks:
            reported += [each for each in causes if _WORST_FIRST[row.truth] <= _WORST_FIRST[each.truth]]
    for each in observations:
        if each not in reported:
            decided.append(Decided(gate_rows.check_row(each, observed.shown), (each,), (each,)))
    return decided


def _is_behind(observation: Observation, row: Row) -> bool:
    kind, suite = observation.pool
    for topic in row.unmet_topics:
        meaning = meaning_of(topic)
        if meaning.settled_by is Settler.COVERAGE and kind == "coverage":
            return True
        if topic == Topic.fact("tests.contract.failed") and kind == "contract_result":
            return True
        # A failing run is evidence too, so it is never why `evidence test_result` is unmet.
        if meaning.settled_by not in (Settler.CHECK, Settler.SPECIFICATION) or topic == Topic.evidence("test_result"):
            continue
        if meaning.evidence == kind and meaning.suite in ("", suite):
            return True
    return False


def _each_once(rows: Iterable[Row]) -> list[Row]:
    """Of the rows with one requirement, the one that blocks hardest."""
    kept: dict[str, Row] = {}
    for row in rows:
        first = kept.setdefault(row.requirement, row)
        if (not row.blocks, _WORST_FIRST[row.truth]) < (not first.blocks, _WORST_FIRST[first.truth]):
            kept[row.requirement] = row
    return list(kept.values())


def _without_echoes(rows: Sequence[Row]) -> list[Row]:
    """Drops a guard or a completion condition that is unmet only for what a principle's blocking rows already say."""
    named_blockers = [row for row in rows if row.blocks and row.id]
    said = {topic for row in named_blockers for topic in row.topics}
    if any(topic.kind is TopicKind.EVIDENCE for topic, _ in said):
        said.add((EVIDENCE_MISSING, Truth.FALSE))
    return [row for row in rows if row.id or not row.topics or not said.issuperset(row.topics)]


def _with_waivers(decided: Sequence[Decided], admitted: Admitted, rules: Project) -> Iterator[Decided]:
    terms = {
        name: f"waived by {waiver.signer} until {waiver.expires}: {waiver.reason}"
        for name, waiver in admitted.waivers.items()
    }
    for each in decided:
        row = each.row
        if row.blocks and row.origin == GATE and row.id in terms:
            yield Decided(replace(row, waived=True, detail=terms[row.id]))
        else:
            yield each
    # A waived principle has left the plans, so it gets a row here to stay in sight.
    for name, detail in terms.items():
        if name in rules.book.principles.ids() and (principle := rules.book.principles.get(name)):
            yield Decided(Row(principle.title, Truth.UNKNOWN, Origin.of_principle(name), detail, id=name, waived=True))
