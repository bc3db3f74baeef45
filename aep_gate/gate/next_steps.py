"""Step 7: makes rows worth reading. Each blocker appears once, with what was seen and the next command to type."""

import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from aep_gate.documents.catalogue import Settler
from aep_gate.documents.topics import (
    EVIDENCE_MISSING,
    FIRST_TEST_RESULT,
    TESTS_REMOVED,
    any_settled_by,
    meaning_of,
    needs_a_specification,
    needs_checks,
    settler_of,
)
from aep_gate.gate.commit_range import CommitRange
from aep_gate.gate.gather import NOT_RUN, Observed
from aep_gate.gate.observations import Seen, claims
from aep_gate.gate.people import People
from aep_gate.gate.request import Request
from aep_gate.gate.submit import NO_SPECIFICATION, NOT_APPROVED
from aep_gate.gate.supply import Supply, missing_step
from aep_gate.proofs.replay import listed
from aep_gate.verdict import Finding, Row, Topic, TopicKind, Truth

_RANK = {Truth.FALSE: 0, Truth.UNKNOWN: 1, Truth.TRUE: 2}


@dataclass(frozen=True)
class Adviser:
    observed: Observed
    people: People
    ran: bool
    task: str
    profile: str
    specification: str
    unmet_requirements: Sequence[Finding]

    def advise(self, rule_rows: Iterable[Row], gate_rows: Iterable[Row]) -> list[Row]:
        """A failing check is told in the rule's row that it fails, and has a row of its own only if there is none."""
        rows = _without_echoes(_each_once(rule_rows))
        told: list[Seen] = []
        for index, row in enumerate(rows):
            if row.truth is not Truth.TRUE:
                causes = [each for each in self.observed.seen if each.truth is not Truth.TRUE and _is_behind(each, row)]
                rows[index] = self._explained(row, [each for each in causes if each not in told], causes)
                told += [each for each in causes if row.blocks and _RANK[row.truth] <= _RANK[each.truth]]
        checks = [each.row() for each in self.observed.seen if each not in told]
        own = [self._explained(row, [], []) if row.blocks and not row.next else row for row in gate_rows]
        return [replace(row, next="") if row.truth is Truth.TRUE else row for row in (*own, *rows, *checks)]

    def _explained(self, row: Row, untold: Sequence[Seen], causes: Sequence[Seen]) -> Row:
        reports = [each.row() for each in untold]
        topics = [topic for topic, _ in sorted(row.topics, key=lambda topic: _RANK[topic[1]])]
        hints = [("", causes[0].row().next)] if causes else list(map(self._hint, topics))
        told = [detail for detail in (*(each.detail for each in reports), *(each for each, _ in hints)) if detail]
        # Beside the reason, the bare value of a row's one fact adds nothing.
        is_bare = len(topics) == 1 and topics[0] in (*row.unobserved, FIRST_TEST_RESULT)
        details = told if told and is_bare else [row.detail, *told]
        findings = [*row.findings, *(finding for report in reports for finding in report.findings)]
        if any_settled_by(Settler.SPECIFICATION, (topic for topic in topics if topic.kind is TopicKind.FACT)):
            findings += self.unmet_requirements
        step = next((step for _, step in hints if step), "aep-gate check  # after putting this right")
        return replace(row, detail="; ".join(dict.fromkeys(filter(None, details))), next=step, findings=tuple(findings))

    def _hint(self, topic: Topic) -> tuple[str, str]:
        """What more there is to say about a topic, and what to type."""
        observed, settler = self.observed, settler_of(topic)
        if settler is Settler.PERSON:
            return self._about_people(topic)
        if settler is Settler.REPLAY and observed.replay and observed.replay.detail != NOT_RUN:
            return observed.replay.detail, "aep-gate check  # after adding a test that fails without the change"
        if settler is Settler.BASE_TESTS and observed.base_fault != NOT_RUN:
            lost = listed(observed.removed if topic == TESTS_REMOVED else observed.skipped)
            return observed.base_fault or lost, "aep-gate check  # after restoring the tests, or with a waiver"
        if needs_a_specification(topic) and (hint := self._about_the_specification(topic)):
            return hint
        if settler is Settler.WORK_PLAN:
            return "", f"aep-gate start {shlex.quote(self.task)} --plan  # writes a plan to fill in"
        if settler is Settler.ARTIFACT_STORE:
            return "", "aep-gate contract show planning-document  # then add it under .engineering/planning/"
        return self._about_checks(topic) if needs_checks([topic]) else ("", "")

    def _about_the_specification(self, topic: Topic) -> tuple[str, str] | None:
        if self.specification == NO_SPECIFICATION:
            start = f"aep-gate start {shlex.quote(self.task)} --profile {self.profile}"
            return self.specification, f"{start}  # writes a specification to fill in"
        is_about_the_artifact = bool(meaning_of(topic).artifact)
        if is_about_the_artifact or self.specification == NOT_APPROVED:
            by = "a person other than the author, with the specification's status `approved`"
            return "" if is_about_the_artifact else NOT_APPROVED, self.people.how_to_approve(by=by)
        if self.unmet_requirements:
            return "", "aep-gate check  # after tracing each requirement to a passing test"
        return (self.specification, self._about_checks(topic)[1]) if self.specification else None

    def _about_checks(self, topic: Topic) -> tuple[str, str]:
        observed, kind = self.observed, meaning_of(topic).evidence
        claimed = claims(observed.claimed)
        if not observed.selection.on_head and not observed.seen:
            return claimed or "no step map gives any check", "aep-gate init  # writes the step map"
        if not self.ran and not any(kind in (each.pool[0], "") for each in observed.seen):
            return claimed or NOT_RUN, "aep-gate check"
        is_recorded = any(record.kind == kind for each in observed.seen for record in each.records)
        if is_recorded and settler_of(topic) is not Settler.REPLAY:
            return claimed, ""
        if not self.ran:
            return claimed, "aep-gate check"
        on_head = [check.evidence for check in observed.selection.on_head]
        on_red = [check.evidence for check in observed.selection.on_red]
        if missing_step(topic, Supply(on_head, on_red)):
            return claimed, "aep-gate doctor  # names the rules that no check can satisfy"
        return claimed, ""

    def _about_people(self, topic: Topic) -> tuple[str, str]:
        people = self.people
        if people.objectors:
            return f"changes requested by {', '.join(people.objectors)}", f"gh pr view {people.pull_request} --comments"
        approval = meaning_of(topic).approval
        options = f" --approval {approval}" if approval else ""
        said = "; ".join(filter(None, (people.forge_fault, *people.ignored[:5])))
        return said or ("" if people.approvers else "no person has approved it yet"), self.people.how_to_approve(
            options
        )


def for_this_range(row: Row, request: Request, commits: CommitRange) -> Row:
    """Makes a row's next step mean the change that was judged, and say so where that is a merge."""
    if not row.next:
        return row
    named = {"--base": request.base, "--head": request.head, "--rules": request.rules, "--task": request.task}
    words = [word for pair in named.items() if pair[1] for word in map(str, pair)]
    options = f" {shlex.join([*words, *['--staged'] * request.staged])}" if words else ""
    step = re.sub(r"^aep-gate (check|approve)\b", lambda command: command[0] + options, row.next)
    is_a_check = row.id.startswith("check:") or needs_checks(row.unmet_topics)
    if is_a_check and commits.landed != commits.head.commit and not step.startswith("aep-gate "):
        step += f"  # after merging {commits.base.name} in, as the gate did"
    return replace(row, next=step)


def _is_behind(seen: Seen, row: Row) -> bool:
    kind, suite = seen.pool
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


def _without_echoes(rows: Sequence[Row]) -> list[Row]:
    """Drops a guard or a completion condition that is unmet only for what a principle's blocking rows already say."""
    said = {topic for row in rows if row.blocks and row.id for topic in row.topics}
    if any(topic.kind is TopicKind.EVIDENCE for topic, _ in said):
        said.add((EVIDENCE_MISSING, Truth.FALSE))
    return [row for row in rows if row.id or not row.topics or not said.issuperset(row.topics)]


def _each_once(rows: Iterable[Row]) -> list[Row]:
    """Of the rows with one requirement, the one that blocks hardest."""
    kept: dict[str, Row] = {}
    for row in rows:
        first = kept.setdefault(row.requirement, row)
        if (not row.blocks, _RANK[row.truth]) < (not first.blocks, _RANK[first.truth]):
            kept[row.requirement] = row
    return list(kept.values())
