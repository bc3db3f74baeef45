"""Each trust invariant, tried on the pure functions that hold it."""

from datetime import UTC, datetime, timedelta

import pytest

from aep_gate.documents.config import GateConfig
from aep_gate.documents.record_files import read_records
from aep_gate.documents.source import Source
from aep_gate.documents.statements import SignedFile
from aep_gate.formats.results import Result, no_report
from aep_gate.gate.task_binding import NO_TASK
from aep_gate.trust.admit import Content, Signature, admit, judges_itself
from aep_gate.trust.admitted import Admitted, Reason
from aep_gate.trust.engine_input import Derived, engine_input
from aep_gate.trust.fold import Pool
from aep_gate.trust.observation import Observation
from aep_gate.trust.reviews import Account, Decision, PullRequest, Review, Unread, WhyUnread
from aep_gate.verdict import Truth

NOW = datetime(2030, 1, 1, tzinfo=UTC)
THIS, OTHER = "a" * 64, "b" * 64
CONTENT = Content(THIS, THIS, ["ann@example.com"], reviewed={"new": THIS, "rebased": THIS, "old": OTHER})
PASSED = "kind: test_result, suite: unit, passed: 1"
A_REVIEW = "kind: review, subject: 'change:this', reviewer: {reviewer: human, id: rae}, disposition: approved"
AN_APPROVAL = "kind: approval, approval: change, approver: {producer: human, id: rae}, decision: granted"
A_DIFF = "kind: diff, files_changed: 1, lines_added: 1, lines_removed: 0"


def evidence_file(fields, producer="{producer: human, id: rae}"):
    return f"- {{{fields}, observed_at: 2020-01-01, producer: {producer}}}\n"


def signed(kind="approval", signer="rae@example.com", *, is_an_authors_key=False, **fields):
    bound = {"tree": THIS, "verifier": "rig"} if kind == "attestation" else {"digest": THIS}
    common = {"format": "aep-gate.signed/1", "type": kind, "signer": signer, "signed_at": "2020-01-01"}
    statement = SignedFile.model_validate({**common, **bound, **fields}).root
    return Signature("a.yaml", statement, key_is_an_authors=is_an_authors_key)


def waiver(**fields):
    return signed("waiver", **{"waives": "test-first", "reason": "Why", "expires": "2030-01-02", **fields})


def review(login="rae", decision=Decision.APPROVED, permission="write", commit="new", is_bot=False, title="Add"):
    return Review(Account(login, is_bot), decision, permission, commit, title)


def pull(*reviews, opener="ann", is_bot=False):
    return PullRequest(7, "Add", Account(opener, is_bot), frozenset({opener}), reviews)


def heard(*said, now=NOW, content=CONTENT, **settings):
    signatures = [each for each in said if isinstance(each, Signature)]
    reviews = pull(*(each for each in said if isinstance(each, Review)))
    return admit(signatures, reviews, content, GateConfig(version="aep-gate/1", **settings), now)


REFUSED = {
    "2: a signature that does not verify": (Signature("a.yaml", None, "bad"), {}, Reason.NOT_VERIFIED),
    "5: a signature for other content": (signed(digest=OTHER), {}, Reason.OTHER_CONTENT),
    "5: an attestation for another tree": (signed("attestation", tree=OTHER, records="[]"), {}, Reason.OTHER_TREE),
    "5: a review of other content": (review(commit="old"), {}, Reason.OTHER_CONTENT),
    "5: a review of a commit that is gone": (review(commit="gone"), {}, Reason.CONTENT_NOT_FETCHED),
    "5: a review before a force push": (review(commit=""), {}, Reason.CONTENT_NOT_NAMED),
    "6: the author's review": (review("ANN"), {}, Reason.AN_AUTHOR),
    "6: the author's review, with self_approval": (review("ann"), {"self_approval": ["ann"]}, Reason.AN_AUTHOR),
    "6: the author's signature": (signed(signer="Ann@example.com"), {}, Reason.AN_AUTHOR_WHO_SIGNS),
    "6: the author's key": (signed(is_an_authors_key=True), {}, Reason.AN_AUTHOR_WHO_SIGNS),
    "6: a bot": (review(is_bot=True), {}, Reason.A_BOT),
    "6: a bot's objection": (review(is_bot=True, decision=Decision.CHANGES_REQUESTED), {}, Reason.A_BOT),
    "6: an agent's review": (review(), {"agents": ["@Rae"]}, Reason.AN_AGENT),
    "6: an agent's signature": (signed(), {"agents": ["rae@example.com"]}, Reason.AN_AGENT),
    "6: a reader": (review(permission="read"), {}, Reason.NO_WRITE_ACCESS),
    "6: not a named approver": (signed(approval="legal"), {"approvers": {"legal": ["sam"]}}, Reason.NOT_AN_APPROVER),
    "9: a waiver for other content": (waiver(digest=OTHER), {}, Reason.OTHER_CONTENT),
    "9: the author's waiver": (waiver(signer="ann@example.com"), {}, Reason.AN_AUTHOR_WHO_SIGNS),
    "9: a waiver that has ended": (waiver(expires="2029-12-31"), {}, Reason.EXPIRED),
}


@pytest.mark.parametrize("case", REFUSED)
def test_what_does_not_count_has_a_reason_and_no_effect(case):
    said, settings, reason = REFUSED[case]
    admitted = heard(said, **settings)
    assert [refusal.reason for refusal in admitted.refusals] == [reason]
    assert not any((admitted.approvers, admitted.grants, admitted.waivers, admitted.objectors, admitted.attested))


@pytest.mark.parametrize(
    ("said", "settings", "may_repair"),
    [
        (review(), {}, False),
        (review(commit="rebased"), {}, False),
        (review(permission="admin"), {}, True),
        (signed(), {}, True),
        (signed(signer="ann@example.com"), {"self_approval": ["ann@example.com"]}, True),
    ],
)
def test_8_only_an_administrator_or_a_signer_lets_a_branch_judge_itself(said, settings, may_repair):
    admitted = heard(said, **settings)
    assert len(admitted.approvers) == 1
    assert judges_itself(admitted, had_rules=True, changes_rules=True) is may_repair
    assert not judges_itself(admitted, had_rules=True, changes_rules=False)


def test_5_an_approval_covers_only_the_prefix_that_it_saw():
    admitted = heard(review("rae"), review("sam", title="refactor: Add"), signed(signer="bo", declared="refactor"))
    assert admitted.approvers_who_saw("refactor") == ["bo", "sam"]


def test_7_an_objection_stands_whatever_was_pushed():
    admitted = heard(review(decision=Decision.CHANGES_REQUESTED, commit="old"), review("sam"))
    assert (admitted.objectors, admitted.no_objection) == (("rae",), Truth.FALSE)


def test_9_a_waiver_names_one_thing_and_ends():
    assert list(heard(waiver()).waivers) == ["test-first"]
    assert not heard(waiver()).approvers
    assert not heard(waiver(), now=NOW + timedelta(days=2)).waivers


def test_10_reviews_that_could_not_be_read_are_unknown():
    settings = GateConfig(version="aep-gate/1")
    assert admit([], Unread(WhyUnread.NO_TOKEN, "no token"), CONTENT, settings, NOW).no_objection is Truth.UNKNOWN
    assert admit([], pull(), CONTENT, settings, NOW).no_objection is Truth.TRUE


def given(*files, doubt=None):
    """The records that reach the engine from a step that wrote these."""
    records = tuple(record for text in files for record in read_records(Source("r.yaml", text.encode()), NOW))
    observation = Observation("step", Pool("test_result", "unit"), Result(doubt=doubt), records)
    return [each.record for each in engine_input(Admitted(), [observation], Derived(), NO_TASK.task, NOW).submissions]


def test_1_a_records_own_producer_is_replaced():
    (record,) = given(evidence_file(PASSED))
    assert record.producer.producer == "verifier"
    (record,) = heard(signed("attestation", records=evidence_file(PASSED))).attested
    assert record.producer.name == "rig"


@pytest.mark.parametrize("fields", [A_REVIEW, AN_APPROVAL, A_DIFF])
def test_3_and_4_no_file_speaks_for_a_person_or_says_what_changed(fields):
    assert given(evidence_file(fields)) == []
    assert heard(signed("attestation", records=evidence_file(fields))).attested == ()


def test_good_news_does_not_replace_bad_or_fill_a_gap():
    failed = evidence_file("kind: test_result, suite: unit, failed: 1")
    assert [record.failed for record in given(failed, evidence_file(PASSED))] == [1, 1]
    assert given(evidence_file(PASSED), doubt=no_report("one shard is missing")) == []


@pytest.mark.parametrize(
    ("reviews", "writers", "expected"),
    [
        (pull(), ["ann@example.com"], False),
        (pull(opener="helper", is_bot=True), [], True),
        (pull(opener="robo"), [], True),
        (None, ["ann@example.com", "1+Copilot@users.noreply.github.com"], True),
        (None, ["robo"], True),
    ],
)
def test_who_counts_as_an_agent(reviews, writers, expected):
    settings = GateConfig(version="aep-gate/1", agents=["robo"])
    assert admit([], reviews, Content(writers=writers), settings, NOW).is_by_an_agent is expected
