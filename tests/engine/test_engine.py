"""The engine on the built-in documents, and where it is stricter than AEP's reference."""

import json
from datetime import UTC, datetime

import pytest

from aep_gate.documents.files import Folder
from aep_gate.documents.parsing import parse
from aep_gate.documents.record_files import read_records
from aep_gate.documents.rulebook import Layer, Rulebook
from aep_gate.documents.source import Source
from aep_gate.documents.task import Task
from aep_gate.engine.capabilities import authorize
from aep_gate.engine.execution import Execution
from aep_gate.engine.ledger import Evidence, Submission
from aep_gate.engine.plan import resolve
from aep_gate.verdict import COMPLETION, InvalidError, Origin, Topic, TopicKind, Truth
from support.repos import gate, write

NOW = datetime(2026, 3, 10, tzinfo=UTC)
AGENT = {"producer": "agent", "id": "coder"}


def record(kind, by="test-runner", **fields):
    producer = by if isinstance(by, dict) else {"producer": "verifier", "verifier": by}
    return {"kind": kind, "observed_at": "2026-03-03", "producer": producer, **fields}


def unit(**fields):
    return record("test_result", suite="unit", **fields)


def review(name, disposition="approved", by=None, **fields):
    person = {"reviewer": "human", "id": name}
    fields = {"subject": "design:a", "subject_kind": "design", "reviewer": person, "disposition": disposition, **fields}
    return record("review", by or {"producer": "human", "id": name}, **fields)


def approval(name, decision="granted", by=None, approval="legal"):
    person = {"producer": "human", "id": name}
    return record("approval", by or person, approval=approval, approver=person, decision=decision)


def metric(name, value):
    return record("metric_observation", metric=name, value=value)


DESIGN_REVIEW = {"reviews": {"subject_kind": "design", "human": True}}
LEGAL = {"approvals": {"approval": "legal", "human": True}}
INDEPENDENT = {"evidence": {"kind": "test_result", "independent": True}}
CLAIM = {"claim": "fuzz", "verifier": "fuzzer"}

CASES = {
    "and and or": ("diff.exists or (test.exists and tests.unit.failed == 0)", [unit(passed=1)], ["true"]),
    "text against a flag": ("change.on == yes", [], ["unknown"]),
    "a scale": (["risk > low", "risk < x", "risk != x"], [], ["true", "unknown", "true"]),
    "an agent's record": ({**INDEPENDENT, "test.exists": True}, [unit(passed=1, by=AGENT)], ["unknown", "unknown"]),
    "an agent's record, unguarded": ("diff.exists", [record("diff", AGENT)], ["true"]),
    "an agent's order": (
        {**INDEPENDENT, "test.first_result": "failed"},
        [unit(failed=1, by=AGENT), unit(passed=1)],
        ["false", "true"],
    ),
    "an empty run": ({"evidence": "test_result", "tests.unit.failed": 0}, [unit(skipped=3)], ["unknown", "unknown"]),
    "an empty run after a green one": ("tests.unit.failed == 0", [unit(passed=1), unit()], ["unknown"]),
    "a failed verification": (
        {"evidence": "verification"},
        [record("verification", status="failed", **CLAIM)],
        ["unknown"],
    ),
    "a boastful specification": (
        "specification.satisfied",
        [record("specification", satisfied=True, requirements_total=2, requirements_satisfied=1)],
        ["false"],
    ),
    "identical records": ({"evidence": {"kind": "test_result", "at_least": 2}}, [unit(passed=1)] * 2, ["unknown"]),
    "another task's record": ("test.exists", [unit(passed=1, about="task:OTHER")], ["unknown"]),
    "a metric's bare name": (
        ["tests.unit.failed == 0", "service.load < 2"],
        [unit(failed=1), metric("tests.unit.failed", 0), metric("service.load", 1)],
        ["false", "true"],
    ),
    "approved, then refused": (DESIGN_REVIEW, [review("rae"), review("rae", "rejected")], ["false"]),
    "refused, then approved": (DESIGN_REVIEW, [review("rae", "rejected"), review("rae")], ["true"]),
    "another's objection": (
        {**DESIGN_REVIEW, "review.approved": True, "review.changes_requested": True},
        [review("sam", "changes_requested"), review("rae")],
        ["false", "true", "false"],
    ),
    "a blocking finding": (
        "review.approved",
        [review("rae", findings=[{"severity": "high", "summary": "x", "blocking": True}])],
        ["false"],
    ),
    "an agent naming a reviewer": (DESIGN_REVIEW, [review("rae", by=AGENT)], ["unknown"]),
    "an agent withdrawing an objection": (LEGAL, [approval("rae", "denied"), approval("rae", by=AGENT)], ["false"]),
    "a person as verifier": (
        {"evidence": {"kind": "approval", "verifier": "human-approval"}},
        [approval("rae")],
        ["true"],
    ),
    "at the horizon": ({"evidence": {"kind": "test_result", "horizon": "7d"}}, [unit(passed=1)], ["true"]),
    "past the horizon": (
        {"evidence": {"kind": "test_result", "horizon": 6}, "test.exists": True, "evidence.lapsed": 1},
        [unit(passed=1)],
        ["unknown", "true", "unknown"],
    ),
    "advice": (
        {"evidence.missing": 0, "advisory": {"owner": "qa", "exit_criterion": "x", "require": {"evidence": "diff"}}},
        [],
        ["true", "unknown"],
    ),
}


def execution(root, records, completion="always", **task):
    profile = {"id": "house", "title": "H", "protocol": "adp/1", "workflow": "adp/default", "completion": completion}
    write(root, {"profiles/house.yaml": json.dumps({**profile, "facts": {"risk": "high", "change.on": True}})})
    book = Rulebook([Layer(Folder(str(root)))], built_in=True)
    source = Source(
        "task", json.dumps({"id": "T", "objective": "x", "protocol": "aep/1", "profile": "house", **task}).encode()
    )
    submissions = list(map(Submission, read_records(Source("records", json.dumps(records).encode()), NOW)))
    return Execution.start(resolve(book, parse(Task, source).require(), source), Evidence(submissions, [], NOW))


@pytest.mark.parametrize("name", CASES)
def test_rows(tmp_path, name):
    completion, records, truths = CASES[name]
    assert [row.truth.value for row in execution(tmp_path, records, completion).completion] == truths


def test_a_row_names_its_origin_and_its_principles_title(tmp_path):
    own, owed = execution(tmp_path, [], "diff.exists", principle_overrides={"add": "peer-approval"}).completion
    assert (own.origin, own.source, own.id, own.title) == (COMPLETION, "completion", "", "")
    assert (owed.origin, owed.source) == (Origin.of_principle("peer-approval"), "principle peer-approval")
    assert owed.title == "A person other than the author approved this change"


def test_a_row_lists_its_unmet_topics(tmp_path):
    completion = {"predicates": "risk == low and diff.exists and change.on", **LEGAL}
    facts, legal = execution(tmp_path, [], completion).completion
    assert facts.topics == ((Topic.fact("risk"), Truth.FALSE), (Topic.fact("diff.exists"), Truth.UNKNOWN))
    assert facts.unobserved == (Topic.fact("diff.exists"),)
    assert legal.topics == ((Topic(TopicKind.APPROVAL, "legal"), Truth.UNKNOWN),)


@pytest.mark.parametrize(
    ("when", "condition"), [("change.on", Truth.TRUE), ("risk == low", Truth.FALSE), ("diff.exists", Truth.UNKNOWN)]
)
def test_a_conditional_row_carries_its_condition(tmp_path, when, condition):
    first, *inner = execution(tmp_path, [], {"conditional": {"when": when, "require": "test.exists"}}).completion
    assert (first.condition, first.is_switched_off) == (condition, condition is Truth.FALSE)
    assert [row.is_conditional for row in inner] == ([False] if condition is Truth.TRUE else [])


@pytest.mark.parametrize(
    ("predicate", "has_alternatives"),
    [
        ("diff.exists or test.exists", True),
        ("not (diff.exists and test.exists)", True),
        ("review.approved and (diff.exists or test.exists)", True),
        ("diff.exists and test.exists", False),
        ("not (diff.exists or test.exists)", False),
        ("review.approved and (change.on or test.exists)", False),
        ("task.objective == 'this or that'", False),
    ],
)
def test_a_row_knows_whether_it_leaves_a_choice(tmp_path, predicate, has_alternatives):
    (row,) = execution(tmp_path, [], predicate).completion
    assert row.has_alternatives == has_alternatives


def test_a_task_with_a_subject_takes_only_records_about_it(tmp_path):
    records = [unit(passed=1), record("diff", about="service:login")]
    facts = execution(tmp_path, records, subject="service:login").facts
    assert ("test.exists" in facts, facts["diff.exists"], facts["task.subject"]) == (False, True, "service:login")


@pytest.mark.parametrize(("facts", "code"), [({"risk": "low"}, "lowered_fact"), ({"change.on": "yes"}, "lowered_fact")])
def test_a_task_cannot_lower_its_profiles_facts(tmp_path, facts, code):
    with pytest.raises(InvalidError, match=code):
        execution(tmp_path, [], constraints={"facts": facts})


@pytest.mark.parametrize(("by", "allowed"), [(None, True), (AGENT, False)])
def test_only_a_persons_approval_unlocks_a_capability(tmp_path, by, allowed):
    granted = [approval("rae", by=by, approval="production-write")]
    assert authorize(execution(tmp_path, granted, profile="development.fast"), "production.write").allowed == allowed


@pytest.mark.parametrize(
    ("when", "accepted"),
    [("2026-03-10", True), ("2026-03-11", False), ("2026-03-10T00:00:01Z", False), (1773100800000, True)],
)
def test_the_future_is_refused(when, accepted):
    source = Source("records", json.dumps({**unit(), "observed_at": when}).encode())
    if accepted:
        assert read_records(source, NOW)
    else:
        with pytest.raises(InvalidError, match="future_observation"):
            read_records(source, NOW)
        assert read_records(source, NOW.replace(hour=10))


@pytest.fixture
def passkeys(tmp_path):
    """The worked example of AEP's documentation, as its steps."""
    verified = [
        unit(passed=9),
        record("test_result", suite="regression", passed=40),
        record("contract_result", "contract-runner", checked=2),
        record("static_analysis", "static-analyzer"),
        record("property_test_result", "property-tester", property="isolation", status="passed"),
        record("specification", satisfied=True),
    ]
    steps = [
        [unit(failed=1)],
        [record("diff", AGENT, files_changed=2)],
        verified,
        [review("bo", subject="design:keys", reviewed_version="3")],
        [record("verification", "policy-engine", claim="provenance", verifier="policy-engine", status="passed")],
    ]
    common = {"status": "approved", "location": "inline"}
    artifacts = [
        {"id": "spec:keys", "kind": "specification", "relations": [{"specifies": "story:AUTH-141"}], **common},
        {"id": "design:keys", "kind": "design", "version": 7, "relations": [{"designs": "spec:keys"}], **common},
    ]

    def ask(verb, upto, *words, profile="development.standard"):
        task = {"id": "AUTH-142", "objective": "x", "protocol": "adp/1", "profile": profile}
        files = {"task": {**task, "derived_from": ["story:AUTH-141"]}, "artifacts": {"artifacts": artifacts}}
        files["evidence"] = [each for step in steps[:upto] for each in step]
        write(tmp_path, {name: json.dumps(value) for name, value in files.items()})
        given = [f"--{name}={name}" for name in (["task"] if verb == "resolve" else files)]
        return gate(verb, *given, *words, cwd=tmp_path)

    return ask


def test_the_worked_example(passkeys):
    plan = passkeys("resolve", 0, "--format=json").json
    assert [len(plan[key]) for key in ("principles", "obligations", "capabilities")] == [9, 10, 12]
    refusal = passkeys("explain", 0, "--action", "production.write")
    assert refusal.status == 1
    assert "reason:    principle approval-gates rule production-write-requires-approval" in refusal.out
    red = passkeys("evaluate", 1, "--advance").out
    assert "implement -> verify [blocked]\n      guard: diff.exists\nTask incomplete in `implement`:" in red
    assert "tests.unit.failed = 1; unobserved: static_analysis.errors; evidence.missing = 7" in red
    almost = passkeys("evaluate", 4, "--advance", "--format=json").json
    assert (almost["state"], almost["facts"]["evidence.missing"]) == ("adversarial_verify", 1)
    assert [passkeys("explain", upto, "--advance").status for upto in (4, 5)] == [1, 0]
    critical = passkeys("evaluate", 5, profile="development.critical").out
    assert "the approved review of design:keys was given against a different version" in critical


def test_bad_input_exits_2_and_an_unresolvable_task_1(passkeys):
    assert passkeys("resolve", 0, profile="nowhere").status == 1
    assert passkeys("evaluate", 0, profile="nowhere").status == 2
    assert "cannot read absent.yaml" in passkeys("evaluate", 0, "--evidence", "absent.yaml").err


def test_inside_a_project_the_task_is_the_branchs(project):
    repo = project("gate.standard").commit({"a.py": "A = 1\n"})
    assert repo.gate("resolve", "--format=json").json["principles"] == ["checks-pass", "test-first", "peer-approval"]
