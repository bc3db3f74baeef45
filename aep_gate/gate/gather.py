"""Step 5 as a whole: everything that the gate observes for itself."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from aep_gate.documents.catalogue import Settler
from aep_gate.documents.model import FactValue
from aep_gate.documents.project import Project
from aep_gate.documents.topics import any_settled_by, needs_checks
from aep_gate.formats.results import Result, combined
from aep_gate.gate import paths, red
from aep_gate.gate.observations import Seen, missing_shards, seen_in_reports, seen_in_run
from aep_gate.gate.plans import Plans
from aep_gate.gate.proposal import Proposal
from aep_gate.gate.reports import Named
from aep_gate.gate.request import Request
from aep_gate.gate.selection import Selection, select
from aep_gate.git.change import Change
from aep_gate.proofs.replay import Replay, judge_replay, lost_tests
from aep_gate.runner.check_runner import CheckRunner, Terms, open_runner
from aep_gate.verdict import Topic, Truth

NOT_RUN = "the checks were not run"


@dataclass
class Observed:
    tests: red.BranchTests
    selection: Selection
    seen: list[Seen] = field(default_factory=list)
    replay: Replay | None = None
    removed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    base_fault: str = ""
    """Why the tests of the base could not be listed."""
    facts: dict[str, FactValue] = field(default_factory=dict)
    claimed: list[str] = field(default_factory=list)
    lasting: bool = True
    remembered: Sequence[str] = ()
    """The keys of the remembered passes that stood in for runs."""

    @property
    def on_head(self) -> Result:
        return combined(each.result for each in self.seen if each.pool[0] in ("test_result", "contract_result"))

    def compare_with_base(self, base: Result) -> None:
        head = self.on_head
        self.base_fault = base.fault or head.fault or ("" if head.files else "no report names the head's tests")
        if not self.base_fault:
            self.removed, self.skipped = lost_tests(base, head)
            self.facts.update({"test.removed": len(self.removed), "test.newly_skipped": len(self.skipped)})

    def measure_coverage(self, change: Change, rules: Project) -> None:
        """`change` must end in the tree that the checks ran on, so that its line numbers are the reports'."""
        reports = combined(each.result for each in self.seen if each.result.covered or each.pool[0] == "coverage")
        if reports.covered and not reports.fault:
            from aep_gate.formats.coverage import percentages

            sources = ((file.new.path, file) for file in change.files if file.new)
            changed = {path: change.lines(file, "+") for path, file in sources if paths.is_source(path, rules)}
            self.facts.update(percentages(reports.covered, changed))


def gather(proposal: Proposal, rules: Project, plans: Plans, topics: Collection[Topic], request: Request) -> Observed:
    is_needed = bool(proposal.files) and needs_checks(topics)
    workflows = dict.fromkeys(planned.plan.workflow.id for planned in plans.each if needs_checks(planned.plan.topics))
    workflows = workflows or {plans.each[0].plan.workflow.id: None}
    selection = select(rules, workflows) if is_needed else Selection([], [])
    observed = Observed(red.BranchTests(proposal, rules.config), selection)
    named = Named(proposal, observed.claimed)
    observed.seen += [each for each in seen_in_reports(request, named) if is_needed or each.truth is Truth.FALSE]
    if not is_needed:
        return observed

    # A horizon asks how old an observation is, so with one the checks are observed anew.
    has_horizon = any(needed.horizon for planned in plans.each for needed in planned.plan.binding_evidence)
    task = plans.each[0].plan.task
    implicit = {
        "id": task.id,
        "kind": task.kind,
        "objective": "this change",
        "protocol": task.protocol,
        "profile": task.profile,
    }
    document = json.dumps(implicit).encode() if proposal.binding.is_implicit else proposal.binding.source.data
    every = [*selection.on_head, *selection.on_red]
    terms = Terms(every, document, rules.config.timeout, request.watcher, afresh=has_horizon or not request.cache)
    with open_runner(proposal.repository, terms) as bench:
        to_run = {check: observed.tests.for_step(check.step) for check in selection.on_head if request.run}
        for check, run in bench.on_what_would_land(to_run, proposal.commits.landed).items():
            observed.seen.append(seen_in_run(check, run, request.now))
        observed.seen += list(missing_shards(observed.seen, rules.config))
        given_base = named.result("junit", request.base_junit) if request.base_junit else None
        if any_settled_by(Settler.REPLAY, topics):
            observed.replay = _replay(observed, bench, named, request, given_base)
        is_asked = any_settled_by(Settler.BASE_TESTS, topics)
        if is_asked or given_base or (observed.replay and request.run and observed.tests.may_lose_tests()):
            ran = (
                red.on_the_base(bench, selection.on_head, proposal.commits.base.commit)
                if request.run and not given_base
                else None
            )
            observed.compare_with_base(given_base or ran or Result(fault=NOT_RUN))
    observed.lasting = not bench.has_run_anything and not has_horizon
    observed.remembered = bench.passes.recalled
    observed.measure_coverage(proposal.effect, rules)
    return observed


def _replay(observed: Observed, bench: CheckRunner, named: Named, request: Request, base: Result | None) -> Replay:
    tests = observed.tests
    if not tests.text.after:
        return Replay(Truth.FALSE, "the branch adds or changes no test")
    if request.red_junit:
        on_red, head = named.result("junit", request.red_junit), observed.on_head
        return judge_replay(on_red, tests.text, lambda _: head, lambda: base, lambda: head)
    if not request.run:
        return Replay(Truth.UNKNOWN, NOT_RUN)
    if not observed.selection.on_red:
        return Replay(Truth.UNKNOWN, "the step map has no test step to replay")
    return tests.replay(bench, observed.selection.on_red, observed.on_head)
