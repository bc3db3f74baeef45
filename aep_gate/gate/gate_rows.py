"""Step 6: the gate's own rows. Each has a stable id, which a waiver can name."""

from collections.abc import Iterator, Sequence

from aep_gate.documents.task_checks import check_task
from aep_gate.documents.topics import A_PERSON
from aep_gate.gate.artifacts import Artifacts
from aep_gate.gate.people import People
from aep_gate.gate.proposal import Proposal
from aep_gate.proofs.replay import listed
from aep_gate.verdict import GATE, Finding, Problem, Row, Truth, errors

ROW_IDS = (
    *("documents-valid", "task-valid", "change-exists", "no-objection", "relaxation-approved", "rules-approved"),
    *("workflow-complete", "check:", "artifact-approved:", "artifact-file:", "lifecycle:"),
    *("workspace-history", "limits-approved", "deviation-approved", "plan-removal-approved"),
)
"""Those that end in a colon take the name of a check or an artifact."""


def validity_row(row_id: str, requirement: str, problems: Sequence[Problem], next_step: str) -> Row:
    findings = tuple(Finding(f"{each.message}; {each.hint}", each.path, each.line) for each in errors(problems))
    detail = f"{len(findings)} problem{'s' * (len(findings) != 1)}" if findings else ""
    return Row(requirement, Truth.of(not findings), GATE, detail, next_step, row_id, findings=findings)


def document_rows(
    proposal: Proposal,
    artifacts: Artifacts,
    reads_store: bool,
    of_task: Sequence[Problem],
    of_plans: Sequence[Problem] = (),
) -> Iterator[Row]:
    """Unchanged tasks and artifacts are read only where the rules change or depend on them."""
    rules, tasks, binding = proposal.proposed, proposal.tasks, proposal.binding
    problems = [*rules.problems, *of_plans]
    problems += tasks.check(rules.book, tasks.paths if proposal.rule_changes else filter(tasks.holds, proposal.paths))
    if proposal.rule_changes or artifacts.store_changed or reads_store:
        problems += artifacts.store.check(rules.book)
    yield validity_row("documents-valid", "the documents are valid", problems, "aep-gate validate")
    own = [*of_task, *([] if binding.is_implicit else check_task(rules.book, binding.task, binding.source))]
    if own := [problem for problem in own if problem not in problems]:
        yield validity_row(
            "task-valid", "the task resolves", own, "aep-gate check  # after correcting the task or its trailer"
        )


def change_row(proposal: Proposal) -> Row:
    detail = "" if proposal.files else f"nothing differs from {proposal.commits.base.name}"
    again = "aep-gate check  # after committing a change on a branch; --staged judges the index"
    return Row("a change exists", Truth.of(bool(proposal.files)), GATE, detail, again, "change-exists")


def approval_row(row_id: str, requirement: str, what: str, approvers: Sequence[str]) -> Row:
    if approvers:
        return Row(requirement, Truth.TRUE, GATE, f"approved by {', '.join(approvers)}", id=row_id)
    return Row(requirement, Truth.UNKNOWN, GATE, what, id=row_id, topics=((A_PERSON, Truth.UNKNOWN),))


def people_rows(proposal: Proposal, people: People, relaxations: Sequence[str]) -> Iterator[Row]:
    approvers = [person.name for person in people.approvers]
    if people.pull_request or people.forge_fault:
        truth = Truth.FALSE if people.objectors else Truth.UNKNOWN if people.forge_fault else Truth.TRUE
        detail = f"changes requested by {', '.join(people.objectors)}" if people.objectors else people.forge_fault
        again = (
            f"gh pr view {people.pull_request} --comments"
            if people.objectors
            else "aep-gate check  # once GitHub answers"
        )
        yield Row("no objection stands", truth, GATE, detail, again, "no-objection")
    if relaxations:
        yield approval_row("relaxation-approved", "a person approved the relaxation", "; ".join(relaxations), approvers)
    changed = [*proposal.rule_changes, *proposal.pipeline_changes]
    if changed and not proposal.is_adoption:
        what = f"the branch changes {listed(changed)}"
        yield approval_row("rules-approved", "a person approved the change to the rules", what, approvers)


def repair_row(problems: Sequence[Problem]) -> Row:
    """For a branch that changes rules which are too broken to judge it."""
    requirement = "an administrator or a signer approved the repair of the rules"
    findings = tuple(Finding(f"before this branch: {each.message}", each.path) for each in problems)
    detail = "the rules on the base are invalid, so only the branch's own can judge it"
    return Row(
        requirement,
        Truth.UNKNOWN,
        GATE,
        detail,
        id="rules-repaired",
        topics=((A_PERSON, Truth.UNKNOWN),),
        findings=findings,
    )
