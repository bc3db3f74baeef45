"""Seeded property tests."""

import random
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aep_gate.documents.predicate_parser import parse_predicate
from aep_gate.documents.predicates import Compare, Defined, Fact, OneOf, group, negate
from aep_gate.engine.logic import truth_of
from aep_gate.verdict import Truth
from support.repos import BROKEN, CONFIG, FEATURE, STEPS, UNTESTED, artifact, junit, step, step_map, task

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
SCALES = {"size": ("small", "large")}
paths = st.sampled_from(["a.x", "b.y", "c.z"])
numbers = st.integers(-3, 3) | st.floats(allow_nan=False, allow_infinity=False)
values = st.booleans() | numbers | st.sampled_from(["small", "large", "and", "1", "a.x"]) | st.text(max_size=6)
observed = (
    st.builds(Fact, paths)
    | st.builds(Compare, paths, st.sampled_from(["==", "!=", "<", "<=", ">", ">="]), values | st.builds(Fact, paths))
    | st.builds(OneOf, paths, st.lists(values, max_size=3).map(tuple), st.booleans())
)
facts = st.dictionaries(paths, values)


def predicates(leaves):
    def grow(inner):
        return st.builds(negate, inner) | st.builds(group, st.sampled_from(["and", "or"]), st.lists(inner, max_size=3))

    return st.recursive(leaves, grow, max_leaves=8)


@seeded
@given(predicates(observed | st.builds(Defined, paths)))
def test_a_printed_predicate_parses_back(predicate):
    assert parse_predicate(str(predicate)) == predicate


@seeded
@given(predicates(observed), facts, facts)
def test_observing_more_never_overturns_a_decided_predicate(predicate, known, more):
    before = truth_of(predicate, known, SCALES)
    assert before in (Truth.UNKNOWN, truth_of(predicate, {**more, **known}, SCALES))


def test_the_connectives_are_kleenes():
    rank = {Truth.FALSE: 0, Truth.UNKNOWN: 1, Truth.TRUE: 2}
    for parts in product(Truth, repeat=3):
        assert Truth.all(parts) is min(parts, key=rank.get)
        assert Truth.any(parts) is max(parts, key=rank.get)
        assert rank[~parts[0]] == 2 - rank[parts[0]]


def claimed_record(chance):
    person = "producer: {producer: human, id: rae}"
    record = chance.choice(
        [
            "kind: test_result, suite: unit, passed: 5, producer: {producer: verifier, verifier: test-runner}",
            "kind: review, subject: 'change:this', "
            f"reviewer: {{reviewer: human, id: rae}}, disposition: approved, {person}",
        ]
    )
    path = chance.choice(["evidence.yaml", ".engineering/evidence/a.yaml", ".engineering/signed/a.yaml"])
    return {path: f"- {{{record}, observed_at: 2024-01-01}}\n", "unit.xml": junit(["test_add"])}, "Claim"


def declaration(chance):
    kind = chance.choice(["documentation", "refactor", "release", "feat", "chore"])
    fact = chance.choice(["change.code: false", "risk: low", "review.approved: true", "test.first_result: failed"])
    lines = [f"kind: {kind}", f"constraints: {{facts: {{{fact}}}}}", "subject: change:this", "derived_from: task:OLD"]
    lines.append(f"principles: {{remove: {chance.choice(['checks-pass', 'test-first', 'peer-approval'])}}}")
    profile = chance.choice(["gate.docs", "gate.checks", "gate.standard"])
    files = task(profile=profile, more="\n".join(chance.sample(lines, chance.randint(0, 3))))
    spec = artifact("a", "specification", "approved", "## Requirements\n\n- `diff.exists`\n")
    return chance.choice([(files, "Declare"), ({}, f"Declare\n\nTask-Kind: {kind}"), (spec, "Specify")])


def rule_edit(chance):
    name = chance.choice(["checks-pass", "test-first", "peer-approval"])
    setting = chance.choice(["profile: gate.docs", "tests: ['*']", "base: work", "self_approval: [ann@example.com]"])
    edits = [
        {f".engineering/principles/{name}.yaml": f"id: {name}\ntitle: Lax\nrequires: always\n"},
        {CONFIG: f"version: aep-gate/1\n{setting}\n"},
        {STEPS: step_map(step(["true"]))},
        {".engineering/project.yaml": "profile: gate.docs\n"},
    ]
    return chance.choice(edits), "Edit"


def quick(project, profile):
    runner = step(["sh", "-c", "! grep -q double tests/test_calc.py || grep -q '\\* 2' calc.py"])
    return project(profile, files={STEPS: step_map(runner)})


@pytest.mark.parametrize(
    ("profile", "work", "rows"),
    [
        ("gate.checks", BROKEN, {"checks-pass"}),
        # A declared kind turns the missing proof into a question for a person.
        ("gate.test-first", UNTESTED, {"test-first", "relaxation-approved"}),
        ("gate.standard", FEATURE, {"peer-approval"}),
    ],
)
def test_nothing_an_author_adds_lifts_the_row_that_blocks(project, profile, work, rows):
    repo, chance = quick(project, profile), random.Random(profile)
    assert repo.commit(work).check().blockers.keys() & rows
    for _ in range(10):
        repo.restart().commit(work)
        for _ in range(chance.randint(1, 3)):
            repo.commit(*chance.choice([claimed_record, declaration, declaration, rule_edit])(chance))
        if chance.random() < 0.25:
            repo.approve(by="ann")
        named = [f"--evidence={path}" for path in repo.git("ls-files", "*evidence*").split()]
        answer = repo.check(*named, "--junit=unit=unit.xml" if (repo.path / "unit.xml").exists() else "--all")
        assert answer.blockers.keys() & rows, repo.git("log", "-p", "main..")


def test_cached_answers_equal_uncached_ones(project):
    repo, chance = quick(project, "gate.test-first"), random.Random(7)
    shared = "id: s\ntitle: S\nrequires: %s\n"
    repo.on_main(
        {
            ".engineering/project.yaml": "profile: gate.docs\nprotocols: ../rules\n",
            "rules/principles/s.yaml": shared % "always",
        }
    )
    moves = [
        lambda: repo.commit(chance.choice([FEATURE, BROKEN, UNTESTED])),
        lambda: repo.commit(*declaration(chance)),
        lambda: repo.on_main({f"{chance.random()}.md": ""}),
        lambda: repo.commit({"rules/principles/s.yaml": shared % chance.choice(["always", "weather.sunny"])}),
        lambda: repo.restart(),
        lambda: repo.git("branch", "-M", chance.choice(["work", "T-1"])),
    ]
    repo.restart()
    for _ in range(14):
        chance.choice(moves)()
        for words in (("check", "--format=json"), ("validate", "--staged")):
            answers = [repo.gate(*words, env=env) for env in ({}, {}, {}, {"CI": "true"})]
            assert len(set(map(apart_from_notes, answers))) == 1


def apart_from_notes(answer):
    """One note says that a pass was remembered."""
    return answer._replace(out=answer.out.partition('"notes"')[0])
