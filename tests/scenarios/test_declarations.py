"""A kind that the author declares switches test-first off only once a person has approved that."""

import json

import pytest

from aep_gate.documents.prefixes import declared_kind
from support.repos import FEATURE, STEPS, UNTESTED, step, step_map

ROW = "relaxation-approved"
QUICK = {STEPS: step_map(step(["true"]))}


@pytest.mark.parametrize(
    ("title", "subjects", "kind"),
    [
        ("refactor(parser)!: split it", [], "refactor"),
        ("Perf: quicker", ["feat: x"], "refactor"),
        ("chore(deps): bump left", [], "dependency-upgrade"),
        ("Tidy up", ["docs: a", "chore: b"], "documentation"),
        ("Tidy up", ["refactor: a", "More"], ""),
        ("fix(deps): a bug", ["feat: a"], ""),
        ("Refactor the parser: part 1", ["refactor:"], ""),
    ],
)
def test_conventional_prefixes(title, subjects, kind):
    assert declared_kind(title, subjects) == kind


@pytest.mark.parametrize("message", ["refactor: tidy up", "Tidy up\nTask-Kind: refactor\n\nCloses #12"])
def test_calling_an_unproved_change_a_refactor_waits_for_a_person(project, message):
    repo = project("gate.test-first", files=QUICK).commit(UNTESTED, message)
    assert repo.check().blocks(ROW, "unknown", "switches off principle test-first").blockers == {ROW: "unknown"}
    repo.approve().check().passes()


def test_a_prefix_adds_no_blocker_to_a_change_that_is_proved(project):
    report = project("gate.test-first").commit(FEATURE, "refactor: double").check().passes().json
    assert report["relaxations"] == []


def test_a_prefix_that_is_added_after_the_approval_is_not_covered(project):
    repo = project("gate.standard", files=QUICK).commit(UNTESTED).approve()
    signed = repo.head
    repo.git("reset", "-q", "--hard", "HEAD~1")
    repo.git("commit", "-q", "--amend", "-m", "refactor: tidy up")
    repo.git("cherry-pick", signed)
    assert repo.check().blocks(ROW, "unknown", "approved before that was declared").blockers == {ROW: "unknown"}
    repo.approve(by="sam").check().passes()


def test_two_approvals_for_an_agents_change(project):
    rule = (
        "id: two\ntitle: Two approve an agent's work\napplies_when: author.is_agent\nrequires: review.approvals >= 2\n"
    )
    profile = {"id": "house", "title": "H", "protocol": "adp/1", "extends": "gate.docs", "principles": "two"}
    rules = {".engineering/principles/two.yaml": rule, ".engineering/profiles/house.yaml": json.dumps(profile)}
    repo = project("house", "agents: [robo@example.com]\n", rules)
    repo.commit(FEATURE).check().passes()
    repo.commit(message="More\n\nCo-authored-by: Robo <robo@example.com>").approve()
    assert repo.check().blocks("two").row("two")["waits_for_a_person"]
    repo.approve(by="sam").check().passes()
