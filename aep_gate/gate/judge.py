"""The seven steps of `check`, from a request to a verdict."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from aep_gate.documents.project import Project
from aep_gate.documents.topics import reads_artifacts
from aep_gate.errors import GateError
from aep_gate.forge.change import Occasion
from aep_gate.forge.detect import checkout_forge
from aep_gate.forge.protocol import Forge
from aep_gate.gate import gate_rows, trust
from aep_gate.gate.artifacts import Artifacts
from aep_gate.gate.assess import assess, relaxations, workflow_graph
from aep_gate.gate.commit_range import find_range
from aep_gate.gate.gather import gather
from aep_gate.gate.next_steps import Adviser, for_this_range
from aep_gate.gate.observations import claims
from aep_gate.gate.people import People, hear_people
from aep_gate.gate.plans import Plans, resolve_plans
from aep_gate.gate.proposal import Proposal
from aep_gate.gate.request import Request
from aep_gate.gate.submit import asks_for_a_specification, evidence_for, trace_specifications
from aep_gate.gate.work_plan_rows import review_work_plans, with_work_plan_advice, work_plan_rows
from aep_gate.git.repository import Repository
from aep_gate.verdict import GATE, Finding, InvalidError, Origin, Row, Truth, Verdict, errors

REMEMBERED = "Remembered: checks that passed earlier on this tree and environment were not run. `--no-cache` runs them."


def propose(repository: Repository, request: Request, forge: Forge | None = None) -> Proposal:
    """Steps 1 to 3, which are all that signing a record or finding the branch's task takes."""
    return Proposal(repository, find_range(repository, request, forge or checkout_forge()), request.task, request.now)


def judge(proposal: Proposal, request: Request, forge: Forge | None = None) -> Verdict:
    if forge and forge.privileged_event and request.run:
        raise GateError(
            f"a {forge.privileged_event} job holds the repository's secrets, so it must not run the branch's code",
            "start the workflow on pull_request, or pass --no-run with the reports of a job that has no secrets",
        )
    people = hear_people(proposal, forge, request.now)
    judges_itself = trust.judges_itself(not proposal.is_adoption, bool(proposal.rule_changes), people.approvers)
    repaired = judges_itself and not errors(proposal.proposed.problems)
    rules = proposal.proposed if repaired else proposal.standing_rules
    if errors(rules.problems):
        return _without_rules(proposal, rules, people)

    artifacts = Artifacts(proposal, rules)
    plans = resolve_plans(rules, proposal.binding, proposal.paths, artifacts.added, people.waivers, proposal.submodules)
    topics = plans.topics | artifacts.evidence_asked()
    observed = gather(proposal, rules, plans, topics, request)
    observed.claimed += [path for path in _claimed_in(proposal) if path not in observed.claimed]
    work_plans = review_work_plans(proposal, rules)
    observed.facts.update(work_plans.facts)
    every_topic = topics.union(*(planned.undeclared.topics for planned in plans.each))
    evidence = evidence_for(proposal, observed, people, artifacts, every_topic, request.now)
    traced, unmet = "", list[Finding]()
    if asking := asks_for_a_specification(planned.plan for planned in plans.each):
        evidence, traced, unmet = trace_specifications(proposal, asking, evidence, observed)

    outcomes = [assess(planned.plan, evidence) for planned in plans.each]
    pairs = zip(plans.each, outcomes, strict=True)
    relaxed = list(
        dict.fromkeys(text for planned, outcome in pairs for text in relaxations(planned, outcome, evidence))
    )
    seen = Counter(each.record.kind for each in evidence.submissions if each.reach == "all" and not each.serves)
    own_rows = [
        *gate_rows.document_rows(proposal, artifacts, reads_artifacts(topics), plans.problems, work_plans.problems),
        gate_rows.change_row(proposal),
        *gate_rows.people_rows(proposal, people, relaxed),
        *artifacts.rows(people, plans.artifacts_asked, seen, request.now),
        *work_plan_rows(work_plans, people),
    ]
    shown = next((outcome for outcome in outcomes if not outcome.complete), outcomes[-1]).execution
    task, profile = proposal.binding.task, (asking or shown.plan).profile.id
    name = task.id if proposal.binding.is_named else "my-task"
    adviser = Adviser(observed, people, request.run, name, profile, traced, unmet)
    rule_rows = [row for outcome in outcomes for row in outcome.rows] if proposal.files else []
    rows = _waived(
        [with_work_plan_advice(row, work_plans) for row in adviser.advise(rule_rows, own_rows)], people, rules
    )
    rows = [for_this_range(row, request, proposal.commits) for row in rows]
    return replace(
        _verdict(proposal, rows, rules),
        task_kind=plans.strictest.task.kind,
        profiles=tuple(dict.fromkeys(planned.plan.profile.id for planned in plans.each)),
        state=shown.state,
        notes=tuple(_notes(proposal, rules, people, plans, observed.claimed, rows))
        + (REMEMBERED,) * bool(observed.remembered),
        relaxations=(*relaxed, *work_plans.relaxations),
        waivers=tuple(f"{row.id}: {row.detail}" for row in rows if row.waived),
        red_to_green=observed.replay.red_to_green if observed.replay else (),
        removed_tests=tuple(observed.removed),
        skipped_tests=tuple(observed.skipped),
        graphs=(workflow_graph(shown.plan.workflow, shown.state), *work_plans.graphs),
        remembered=tuple(observed.remembered),
        lasting=observed.lasting and _is_timeless(proposal, request, forge, people, rules),
    )


def _verdict(proposal: Proposal, rows: Sequence[Row], rules: Project) -> Verdict:
    commits, binding = proposal.commits, proposal.binding
    origin = "this branch" if rules is not proposal.trusted else f"{commits.rules.name} at {commits.rules.commit[:10]}"
    return Verdict(
        task_id=binding.task.id,
        task_kind=binding.kind or "feature",
        bound_by=binding.how,
        profiles=(),
        state="",
        base=commits.base.name,
        head=commits.head.commit,
        rules=origin if rules.exists else "built in",
        diff=proposal.change.figures,
        rows=tuple(rows),
    )


def _without_rules(proposal: Proposal, rules: Project, people: People) -> Verdict:
    """The rules that would judge are invalid. Only a branch that changes them has a way forward."""
    if not proposal.rule_changes:
        problems = [each._replace(path=f"{proposal.commits.rules.name}:{each.path}") for each in rules.problems]
        raise InvalidError(
            problems, "the rules are invalid; repair them in a change that an administrator or signer approves"
        )
    rows = list(gate_rows.document_rows(proposal, Artifacts(proposal, proposal.proposed), True, ()))
    if not proposal.is_adoption:
        repair = gate_rows.repair_row(errors(rules.problems))
        rows.append(replace(repair, next=people.how_to_approve(by="an administrator or a signer")))
    return replace(_verdict(proposal, rows, rules), notes=tuple(people.ignored))


def _claimed_in(proposal: Proposal) -> Iterator[str]:
    """Files that the branch adds and that look like evidence, so that the report can say why they do not count."""
    for side in (file.new for file in proposal.files if file.new):
        if side.path.endswith((".yaml", ".yml", ".xml")) and not side.path.startswith(".engineering/signed/"):
            start = proposal.change.content(side)[:4096]
            if b"<testsuite" in start or (b"observed_at" in start and b"producer" in start):
                yield side.path


def _waived(rows: Sequence[Row], people: People, rules: Project) -> list[Row]:
    """A waived principle has left the plans, so it gets a row here to stay in sight."""
    terms = {
        name: f"waived by {each.signer} until {each.expires}: {each.reason}" for name, each in people.waivers.items()
    }
    found = [
        replace(row, waived=True, detail=terms[row.id], next="")
        if row.blocks and row.origin == GATE and row.id in terms
        else row
        for row in rows
    ]
    for name, detail in terms.items():
        if ":" not in name and "/" not in name and (principle := rules.book.principles.get(name)):
            origin, title = Origin.of_principle(name), principle.title
            found.append(Row(title, Truth.UNKNOWN, origin, detail, id=name, waived=True, title=title))
    return found


def _notes(
    proposal: Proposal, rules: Project, people: People, plans: Plans, claimed: Sequence[str], rows: Sequence[Row]
) -> Iterator[str]:
    if not rules.exists:
        yield "This repository has no rules yet, so the built-in defaults apply. `aep-gate init` writes some."
    elif proposal.is_adoption:
        yield "Adoption: there were no rules before this branch, so its own judge it."
    elif rules is not proposal.trusted:
        by = ", ".join(person.name for person in people.approvers if person.may_repair)
        yield f"Repair: {by} approved this change, so the branch's own rules judge it."
    elif proposal.rule_changes:
        yield "The branch's changes to the rules take effect after the merge."
    in_force = {principle.id for planned in plans.each for principle in planned.plan.principles}
    for name in in_force.intersection(proposal.binding.task.principle_overrides.remove):
        yield f"The task removes {name}, which the floor holds. That takes a waiver: `aep-gate waive {name}`."
    told = " ".join(row.detail for row in rows if row.blocks)
    yield from (f"Not counted: {text}." for text in (*people.ignored, claims(claimed)) if text and text not in told)


def _is_timeless(proposal: Proposal, request: Request, forge: Forge | None, people: People, rules: Project) -> bool:
    """Whether the verdict follows from the commits alone."""
    # A waiver ends, and so may a signer's key.
    is_signed = proposal.signatures.valid or proposal.signatures.faults
    reads_clock = is_signed or people.attested or any(each.when for each, _ in rules.book.lifecycles.own())
    is_of_trees = proposal.trusted.follows_from_its_tree and proposal.proposed.follows_from_its_tree
    is_of_a_job = forge is not None and forge.change.occasion is not Occasion.CHECKOUT
    return is_of_trees and not (is_of_a_job or request.names_files or request.task or reads_clock)
