"""Step 5: runs the checks on what would land, reads the reports that the gate is handed, and makes the proofs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from aep_gate.documents.topics import concerns_a_specification, needs_checks
from aep_gate.engine.execution import Execution
from aep_gate.gate.check_results import missing_shards, not_affected, observed_in_reports, observed_in_run
from aep_gate.gate.demands import Demands
from aep_gate.gate.evidence import evidence_for
from aep_gate.gate.proposal import Proposal
from aep_gate.gate.reports import NamedFiles, look_like_evidence
from aep_gate.gate.request import Request
from aep_gate.gate.task_binding import task_document
from aep_gate.proofs.prove import prove
from aep_gate.proofs.shown import Shown
from aep_gate.proofs.subject import GivenReports, Subject
from aep_gate.proofs.suites import trial_as_written
from aep_gate.runner.check_runner import CheckRunner, open_runner
from aep_gate.runner.checks import Selection
from aep_gate.runner.steps import Terms
from aep_gate.trust.admitted import Admitted
from aep_gate.trust.observation import Observation
from aep_gate.verdict import Truth


@dataclass(frozen=True)
class Observed:
    selection: Selection
    observations: tuple[Observation, ...] = ()
    shown: Shown = field(default_factory=Shown)
    claimed: tuple[str, ...] = ()
    """The files that look like evidence, and are a part of the branch."""
    may_run: bool = True
    remembered: tuple[str, ...] = ()
    """The keys of the remembered passes that stood in for runs."""
    is_repeatable: bool = True
    """Whether the same commits would show the same again, with no command run."""


def observe(
    proposal: Proposal, demands: Demands, admitted: Admitted, selection: Selection, request: Request
) -> Observed:
    named = NamedFiles(proposal)
    observations = observed_in_reports(request, named)
    if not proposal.files or not needs_checks(demands.topics):
        # No rule asks for a check. A failure that the gate is handed still blocks.
        failures = [each for each in observations if each.truth is Truth.FALSE]
        return Observed(selection, tuple(failures), claimed=_claimed(proposal, named), may_run=request.run)

    with open_runner(proposal.repository, runner_terms(proposal, demands, selection, request)) as runner:
        if request.run:
            observations += _run_checks(proposal, demands, selection, runner, request)
        observations += missing_shards(observations, demands.rules.config)
        observations += not_affected(selection, observations, request.now)
        may_use = runner if request.run else None
        subject = subject_of(proposal, demands, admitted, selection, observations, may_use)
        subject = replace(subject, runs_proofs=request.runs_proofs, given=_given_reports(request, named))
        shown = prove(subject)
    return Observed(
        selection,
        tuple(observations),
        shown,
        _claimed(proposal, named),
        may_run=request.run,
        remembered=tuple(runner.passes.recalled),
        is_repeatable=not runner.has_run_anything and not demands.plans.has_a_horizon,
    )


def runner_terms(proposal: Proposal, demands: Demands, selection: Selection, request: Request) -> Terms:
    return Terms(
        checks=[*selection.on_head, *selection.on_red],
        task=task_document(proposal.binding, demands.plans.each[0].plan.task),
        timeout=demands.rules.config.timeout,
        watcher=request.watcher,
        # A horizon asks how old an observation is, so with one the checks are observed anew.
        afresh=demands.plans.has_a_horizon or not request.cache,
        may_run_in_place=request.may_run_in_place,
        expects_proofs=request.runs_proofs and bool(demands.contents.acting_edits or demands.contents.test_edits),
    )


def _run_checks(
    proposal: Proposal, demands: Demands, selection: Selection, runner: CheckRunner, request: Request
) -> list[Observation]:
    checks = {check: trial_as_written(check, demands.contents).changed_tests for check in selection.on_head}
    runs = runner.on_what_would_land(checks, proposal.commits.landed)
    return [observed_in_run(check, run, request.now) for check, run in runs.items()]


def subject_of(
    proposal: Proposal,
    demands: Demands,
    admitted: Admitted,
    selection: Selection,
    observations: Sequence[Observation],
    runner: CheckRunner | None,
) -> Subject:
    def specified(so_far: Shown) -> Execution | None:
        plans = [each.plan for each in demands.plans.each if any(map(concerns_a_specification, each.plan.topics))]
        evidence = evidence_for(proposal, demands, admitted, observations, so_far)
        return Execution.start(plans[0], evidence) if plans else None

    return Subject(
        repository=proposal.repository,
        config=demands.rules.config,
        contents=demands.contents,
        trees=demands.trees,
        topics=demands.topics,
        selection=selection,
        observations=observations,
        runner=runner,
        specified=specified,
    )


def _given_reports(request: Request, named: NamedFiles) -> GivenReports:
    return GivenReports(
        red=named.tests(request.red_junit),
        base=named.tests(request.base_junit),
        old=named.tests(request.old_junit),
        base_findings=named.result("sarif", request.base_sarif) if request.base_sarif else None,
    )


def _claimed(proposal: Proposal, named: NamedFiles) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*named.claimed, *look_like_evidence(proposal))))
