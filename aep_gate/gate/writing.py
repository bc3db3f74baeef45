"""Step 7: writes the verdict. It gives the decided rows their words, and adds what a reader should also know."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from aep_gate.changes.kinds import kind_of_change
from aep_gate.documents.topics import concerns_a_specification
from aep_gate.forge.change import Occasion
from aep_gate.forge.protocol import Forge
from aep_gate.formats.results import DoubtKind
from aep_gate.gate import gate_rows
from aep_gate.gate.artifacts import Artifacts
from aep_gate.gate.assessment import Assessment, Decided
from aep_gate.gate.check_wording import in_short
from aep_gate.gate.commands import Commands, commands_for
from aep_gate.gate.demands import Demands
from aep_gate.gate.next_steps import Adviser, claims
from aep_gate.gate.observations import Observed
from aep_gate.gate.outcomes import workflow_graph
from aep_gate.gate.pipelines import pipeline_changes
from aep_gate.gate.proposal import Proposal
from aep_gate.gate.request import Request
from aep_gate.gate.rules_source import Basis, RulesInForce
from aep_gate.report.summary import count, listed
from aep_gate.runner.checks import Selection
from aep_gate.trust.admitted import Admitted
from aep_gate.verdict import InvalidError, Problem, Row, Verdict
from aep_gate.workplans.report import WorkPlanReport

_CHECKS_NAMED = 8


def adviser_for(
    proposal: Proposal, demands: Demands, admitted: Admitted, observed: Observed, commands: Commands
) -> Adviser:
    plans = [planned.plan for planned in demands.plans.each]
    specified = [plan for plan in plans if any(map(concerns_a_specification, plan.topics))]
    task = proposal.binding.task.id if proposal.binding.is_named else "my-task"
    return Adviser(observed, admitted, demands.work_plans, commands, task, (specified or plans)[0].profile.id)


def write_verdict(
    proposal: Proposal,
    rules: RulesInForce,
    demands: Demands,
    admitted: Admitted,
    observed: Observed,
    assessment: Assessment,
    request: Request,
    forge: Forge | None,
) -> Verdict:
    adviser = adviser_for(proposal, demands, admitted, observed, commands_for(proposal, admitted, request))
    rows = [adviser.worded(decided) for decided in assessment.decided]
    execution, shown = assessment.shown_outcome.execution, observed.shown
    notes = [*_about_the_rules(proposal, rules, demands, admitted), *_about_the_evidence(admitted, observed, rows)]
    return replace(
        _heading(proposal, rules, rows),
        task_kind=demands.plans.strictest.task.kind,
        profiles=tuple(dict.fromkeys(planned.plan.profile.id for planned in demands.plans.each)),
        state=execution.state,
        change=kind_of_change(demands.contents),
        proved=shown.proved,
        held=tuple(_what_else_holds(demands, admitted, observed)),
        faults=shown.faults,
        changed_expectations=shown.expectations.items if shown.expectations and shown.expectations.were_run else (),
        changed_rules=(*proposal.rules.changed, *pipeline_changes(proposal.change)),
        suppressions=tuple(demands.contents.suppressions()),
        notes=tuple(notes),
        relaxations=(*assessment.relaxations, *demands.work_plans.relaxations),
        waivers=tuple(f"{row.id}: {row.detail}" for row in rows if row.waived),
        red_to_green=shown.red_to_green,
        removed_tests=shown.removed_tests,
        skipped_tests=shown.skipped_tests,
        flaky_tests=shown.flaky_tests,
        graphs=(workflow_graph(execution.plan.workflow, execution.state), *demands.work_plans.graphs),
        remembered=observed.remembered,
        is_cacheable=observed.is_repeatable and _follows_from_the_commits(proposal, rules, request, forge),
    )


def verdict_without_rules(
    proposal: Proposal, rules: RulesInForce, admitted: Admitted, problems: Sequence[Problem], request: Request
) -> Verdict:
    """The rules in force cannot judge anything. Only a branch that changes them has a way forward."""
    if not proposal.rules.changed:
        origin = proposal.commits.rules.ref.name
        hint = "the rules are invalid; repair them in a change that an administrator or signer approves"
        raise InvalidError([problem._replace(path=f"{origin}:{problem.path}") for problem in problems], hint)
    commands = commands_for(proposal, admitted, request)
    adviser = Adviser(Observed(Selection()), admitted, WorkPlanReport(), commands, "", "")
    are_its_own = rules.basis is not Basis.TRUSTED
    artifacts = Artifacts(proposal, proposal.rules.proposed)
    documents = gate_rows.document_rows(proposal, artifacts, problems if are_its_own else ())
    rows = [adviser.worded(Decided(row)) for row in documents]
    if not are_its_own:
        rows.append(replace(gate_rows.repair_row(problems), next=commands.approve(by="an administrator or a signer")))
    return replace(_heading(proposal, rules, rows), notes=tuple(map(str, admitted.refusals)))


def _heading(proposal: Proposal, rules: RulesInForce, rows: Sequence[Row]) -> Verdict:
    commits, binding = proposal.commits, proposal.binding
    trusted = commits.rules.ref
    origin = "this branch"
    if rules.basis is Basis.TRUSTED:
        origin = trusted.commit[:10] if trusted.name == trusted.commit else f"{trusted.name} at {trusted.commit[:10]}"
    return Verdict(
        task_id=binding.task.id,
        task_kind=binding.kind or "feature",
        bound_by=binding.how,
        profiles=(),
        state="",
        base=commits.base.name,
        base_commit=commits.base.commit,
        head=commits.head.commit,
        rules=origin if rules.project.exists else "built in",
        diff=proposal.change.figures,
        rows=tuple(rows),
    )


def _what_else_holds(demands: Demands, admitted: Admitted, observed: Observed) -> Iterator[str]:
    shown = observed.shown
    if demands.contents.source_edits and not demands.contents.acting_edits:
        yield "The source is the same in all that runs, so it calls for no test."
    alters_checks = demands.contents.settings_edits or any(edit.rewritten for edit in demands.contents.test_edits)
    if alters_checks and shown.expectations and not shown.expectations.items:
        yield "The edits to tests and check settings hide nothing from those of the base."
    ran = [each for each in observed.observations if each.is_affected]
    if passed := [in_short(each, shown) for each in ran if not gate_rows.check_row(each, shown).blocks]:
        yield f"Checks passed: {listed(passed, _CHECKS_NAMED)}."
    if left_out := len(observed.observations) - len(ran):
        yield f"Not affected by the change, and not run: {count(left_out, 'check')}."
    if admitted.approvers:
        yield f"Approved by {listed(admitted.approver_names)}."


def _about_the_rules(proposal: Proposal, rules: RulesInForce, demands: Demands, admitted: Admitted) -> Iterator[str]:
    if not rules.project.exists:
        yield "This repository has no rules yet, so the built-in defaults apply. `aep-gate init` writes some."
    elif rules.basis is Basis.ADOPTION:
        yield "Adoption: there were no rules before this branch, so its own judge it."
    elif rules.basis is Basis.REPAIR:
        yield f"Repair: {', '.join(admitted.may_repair)} approved this change, so the branch's own rules judge it."
    elif proposal.rules.changed:
        yield "The branch's changes to the rules take effect after the merge."
    in_force = {principle.id for planned in demands.plans.each for principle in planned.plan.principles}
    for name in sorted(in_force.intersection(proposal.binding.task.principle_overrides.remove)):
        yield f"The task removes {name}, which the floor holds. That takes a waiver: `aep-gate waive {name}`."
    if proposal.commits.conflict:
        yield f"Judged without the base's newer commits, because {proposal.commits.conflict}."


def _about_the_evidence(admitted: Admitted, observed: Observed, rows: Sequence[Row]) -> Iterator[str]:
    already_told = " ".join(row.detail for row in rows if row.blocks)
    for text in (*map(str, admitted.refusals), claims(observed.claimed)):
        if text and text not in already_told:
            yield f"Not counted: {text}."
    doubts = [each.result.doubt for each in observed.observations]
    if doubts and all(doubt and doubt.kind is DoubtKind.NOT_STARTED for doubt in doubts):
        yield "Nothing was checked, because no check could start. Is the project's environment active?"
    if observed.shown.no_sandbox and observed.shown.no_sandbox[0] not in already_told:
        yield "Not proved: {}; {}.".format(*observed.shown.no_sandbox)
    if observed.remembered:
        yield "Remembered: what passed earlier on this tree and environment was not run again. `--no-cache` runs it."


def _follows_from_the_commits(proposal: Proposal, rules: RulesInForce, request: Request, forge: Forge | None) -> bool:
    # A waiver ends, and so may a signer's key.
    is_signed = bool(proposal.signatures.valid or proposal.signatures.invalid)
    reads_the_clock = is_signed or any(lifecycle.when for lifecycle, _ in rules.project.book.lifecycles.own())
    is_of_a_job = forge is not None and forge.change.occasion is not Occasion.CHECKOUT
    reads_files = request.names_files or bool(request.task)
    is_of_trees = proposal.rules.trusted.follows_from_its_tree and proposal.rules.proposed.follows_from_its_tree
    return is_of_trees and not (reads_the_clock or is_of_a_job or reads_files)
