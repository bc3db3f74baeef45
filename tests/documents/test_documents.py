"""Each rule of the document formats, with the code and the place of its problem."""

import pytest

from aep_gate.documents.crosscheck import crosscheck
from aep_gate.documents.files import Folder
from aep_gate.documents.rulebook import Layer, Rulebook
from aep_gate.documents.shelf import BUILT_IN
from aep_gate.documents.store import Store
from aep_gate.documents.work import Tasks
from aep_gate.documents.yaml_errors import YamlError
from aep_gate.documents.yaml_reader import read_yaml
from aep_gate.gate.project_files import open_project
from aep_gate.verdict import errors
from support.repos import artifact, gate, write

P = "id: a\ntitle: A\n"
PROFILE = "id: house\ntitle: H\nprotocol: adp/1\nworkflow: adp/default\n"
FLOW = "id: house/flow\ntitle: F\ninitial: a\nstates:\n  a: {title: A%s}\n  z: {title: Z, terminal: true}\n"
MOVES = "transitions:\n  - {from: a, to: z}\n"
MAP = "format: aep.driver-steps/1\nid: m\nworkflow: adp/default/1\nstates:\n  verify:\n    steps:\n      - %s\n"
TASK = "id: T-1\nobjective: x\nprotocol: adp/1\nprofile: gate.checks\n"
ROLLBACK = "{action: rollback, rollback: {require: diff.exists}}"
FILES = {
    "principle": "principles/a.yaml",
    "profile": "profiles/a.yml",
    "workflow": "workflows/deep/a.yaml",
    "protocol": "protocols/a.yaml",
    "lifecycle": "artifacts/lifecycles/a.yaml",
    "map": "drivers/a.yaml",
    "task": "tasks/T-1.yaml",
    "gate": "gate.yaml",
    "project": "project.yaml",
    "manifest": "artifacts.yaml",
    "planning": "planning/story/a.md",
}

REFUSED = [
    ("principle", P, "empty_declaration", 1),
    ("principle", "id: Not_Kebab\ntitle: A\nevidence: diff\n", "invalid_identifier", 1),
    ("principle", P + "evidence: diff\napplies_when: risk\napplicability: risk\n", "duplicate_field", 5),
    ("principle", P + "requirs: diff.exists\n", "unknown_field", 3),
    ("principle", P + "evidence:\n  - {kind: diff, independant: true}\n", "unknown_field", 4),
    ("principle", P + "evidence:\n  - {kind: diff, independent: no}\n", "invalid_value", 4),
    ("principle", P + "evidence:\n  - {kind: diff, horizon: 3651d}\n", "invalid_horizon", 4),
    ("principle", P + "evidence:\n  - {kind: diff, horizon: 7D, at_least: 0}\n", "invalid_horizon", 4),
    ("principle", P + "requires:\n  artifacts: {kind: a, relation: {kind: designs, target: b}}\n", "invalid_value", 4),
    ("principle", P + "requires:\n  - diff.exists\n  - weather.sunny\n", "unobservable_fact", 5),
    ("principle", P + "requires:\n  before_completion:\n    evidense: true\n", "unobservable_fact", 5),
    ("principle", P + "requires:\n  before_lunch: [diff.exists]\n", "unknown_phase", 4),
    ("principle", P + "requires:\n  before: {state: lunch}\n  evidence: diff\n", "unknown_state", 3),
    ("principle", P + "requires:\n  - test.result != faild\n", "impossible_literal", 4),
    ("principle", P + "requires:\n  - diff.exists == yes\n", "impossible_literal", 4),
    ("principle", P + "requires:\n  - diff.exists\n  - diff.files_changed = 1\n", "invalid_predicate", 5),
    ("principle", P + "requires:\n  - diff.exists && test.exists\n", "invalid_predicate", 4),
    ("principle", P + "requires:\n  - diff.exists:\n", "invalid_predicate", 4),
    ("principle", P + "requires: " + "{not: " * 40 + "diff.exists" + "}" * 40, "invalid_predicate", 3),
    ("principle", P + "capabilities:\n  allow: [secret.read]\n", "capability_conflict", 4),
    ("principle", P + "capabilities:\n  deny: ['network.read:nearby']\n", "unknown_capability", 4),
    ("principle", P + "evidence: diff\non_failure: {action: retry, then: rollback}\n", "incomplete_rollback_policy", 4),
    ("principle", P + "requires:\n  advisory: {owner: qa, require: diff.exists}\n", "missing_field", 4),
    ("principle", P + "evidence: diff\ntitle: B\n", "duplicate_key", 4),
    ("principle", P + "evidence:\n\t- diff\n", "tab_indentation", 4),
    ("principle", P + "<<<<<<< HEAD\nevidence: diff\n=======\n>>>>>>> b\n", "conflict_marker", 3),
    ("principle", P + "evidence: diff\n---\nid: b\n", "several_documents", 4),
    ("principle", P.encode() + b"summary: caf\xe9\n", "bad_encoding", 3),
    ("principle", "# nothing\n", "empty_document", 1),
    ("principle", "- a\n", "invalid_value", 1),
    ("principle", "id: a\nversion:\xa01\ntitle: A\n", "yaml_syntax", 2),
    ("profile", PROFILE + "capabilities:\n  allow: [network.read]\n", "production_write_without_approval", 6),
    ("profile", PROFILE + "capabilities:\n  allow: [deployment.create]\n", "production_write_without_approval", 6),
    ("profile", PROFILE + "principles:\n  - test-drivn\n", "unknown_principle", 6),
    ("profile", PROFILE + "principles:\n  - test-driven/2\n", "version_mismatch", 6),
    ("profile", PROFILE + "extends: house\n", "extends_cycle", 5),
    ("profile", PROFILE.replace("house", "house/7"), "invalid_identifier", 1),
    ("profile", PROFILE + "completion: {evidence: ess_conformance_v2}\n", "undeclared_evidence_kind", 5),
    ("profile", "id: house\ntitle: H\nprotocol: adp/1\n", "missing_field", 1),
    ("protocol", "id: aep\ntitle: A\ncapabilities: [moon.read]\n", "unknown_capability", 3),
    ("workflow", FLOW % "" + "allow_unreachable_states: true\n", "dead_end_state", 5),
    ("workflow", FLOW % "" + MOVES + "  - {from: a, to: z}\n", "duplicate_transition", 9),
    ("workflow", FLOW % "" + MOVES.replace("z", "y"), "unknown_state", 8),
    ("workflow", FLOW % "" + "  y: {title: Y, terminal: true}\n" + MOVES, "unreachable_state", 7),
    ("workflow", FLOW % f", irreversible: true, on_failure: {ROLLBACK}" + MOVES, "rollback_on_irreversible_state", 5),
    ("lifecycle", "kind: a\ninitial: open\nclosed: [shut]\n", "unknown_status", 3),
    ("map", MAP.replace("default/1", "default") % "{kind: command, run: [a]}", "missing_pin", 3),
    ("map", MAP.replace("default/1", "default/2") % "{kind: command, run: [a]}", "version_mismatch", 3),
    ("map", MAP % "{kind: command, run: pytest -q}", "invalid_value", 7),
    ("map", MAP % "{kind: command, run: ['{run_dir}']}", "unknown_placeholder", 7),
    ("map", MAP % "{kind: command, run: ['{transcript}']}", "unknown_placeholder", 7),
    ("map", MAP % "{kind: command, run: [a], evidence: {kind: review, verifier: b}}", "unmintable_evidence", 7),
    ("map", MAP % "{kind: llm, prompt: a, evidence: {kind: diff, verifier: b}}", "unknown_field", 7),
    ("map", MAP % "{kind: llm, prompt: a, scope: [{paths: [src], write: allowed}]}", "incomplete_scope", 7),
    ("map", MAP.replace("steps/1", "steps/2") % "{kind: llm, prompt: a}", "missing_field", 7),
    ("map", MAP % "{kind: shell}", "invalid_value", 7),
    ("task", TASK + "kind: feature\ntype: feature\n", "duplicate_field", 6),
    ("task", TASK + "kind: featrue\n", "unknown_task_kind", 5),
    ("task", TASK + "constraints:\n  facts:\n    evidence.missing: 0\n", "reserved_fact", 7),
    ("task", TASK + "principles: {remove: [test-driven]}\n", "unknown_principle", 5),
    ("task", TASK.replace("adp", "aop"), "protocol_mismatch", 3),
    ("gate", "version: aep-gate/2\n", "invalid_value", 1),
    ("gate", "version: aep-gate/1\nchecks: none\n", "unknown_step_map", 2),
    ("gate", "version: aep-gate/1\npaths:\n  - {match: ['./src/**']}\n", "invalid_pattern", 3),
    ("project", "profile: gate.checks\nprotocols: git+https://example.invalid/rules#main\n", "unreachable_source", 2),
    ("project", "profile: gate.checks\nprotocols: ../rules\n", "no_documents", 2),
    (
        "manifest",
        "artifacts:\n  - {id: 'a:b', kind: api-design, status: active, location: inline}",
        "unknown_status",
        2,
    ),
    ("manifest", "artifacts:\n  - {id: 'a:b', kind: a, status: superseded, location: inline}", "missing_successor", 2),
    ("planning", "# No front matter\n", "missing_front_matter", 1),
    ("planning", "---\nid: story:a\nkind: story\nstatus: done\n---\n", "unknown_status", 4),
]

ACCEPTED = [
    ("principle", P + "applicability: {risk: {ge: high}}\nfailure_policy: abort\nrequires: {change.x: true}\n"),
    ("principle", P + "requires: {before: {state: implement}, artifact: design, approval: [a, {id: b}]}\n"),
    ("principle", P + "obligations: [{id: o, during: review, require: (diff.exists or not test.exists)}]\n"),
    ("principle", "id: a\ntitle: 1.10\nevidence: [&e {kind: test_execution}, {<<: *e, horizon: 7}]\n---\n"),
    ("principle", ("\ufeff" + P + "evidence: diff\n").replace("\n", "\r\n").encode()),
    ("principle", (P + "evidence: diff\n").encode("utf-16")),
    ("profile", PROFILE + "principles:\ncapabilities: {allow: [network.read], deny: ['network.read:private']}\n"),
    ("map", MAP % "{kind: command, run: [true, 010, '{}', '{a: .b}', '${HOME}', '{input.x}'], expect: failure}"),
    ("project", "version: aep.project/6\nprofile: gate.checks\nspend: {limit: 3}\n"),
    ("planning", b"\xef\xbb\xbf---\r\nid: story:a\r\nkind: story\r\nstatus: draft\r\nmine: 1\r\n---\r\n# A"),
]


def problems_in(root, files):
    write(root / ".engineering", files)
    project = open_project(Folder(str(root)), str(root))
    tasks = Tasks(project.tree, project)
    store = Store.of(project.tree, project)
    return [*project.problems, *tasks.check(project.book, tasks.paths), *store.check(project.book)]


@pytest.mark.parametrize(("kind", "text", "code", "line"), REFUSED, ids=[f"{each[0]} {each[2]}" for each in REFUSED])
def test_one_fault_is_one_located_problem(tmp_path, kind, text, code, line):
    (problem,) = errors(problems_in(tmp_path, {FILES[kind]: text}))
    assert (problem.path, problem.code, problem.line) == (f".engineering/{FILES[kind]}", code, line)
    assert problem.hint
    assert problem.column >= 1


@pytest.mark.parametrize(("kind", "text"), ACCEPTED, ids=range(len(ACCEPTED)))
def test_accepted_forms(tmp_path, kind, text):
    assert problems_in(tmp_path, {FILES[kind]: text}) == []


def test_problems_are_neither_hidden_nor_multiplied(tmp_path):
    files = {
        "protocols/house.yaml": "id: house\nextends: [\n",
        "profiles/a.yaml": PROFILE.replace("adp/1", "house/1") + "principles: [broken, absent]\n",
        "principles/a.yaml": "id: broken\n  title: x: y\n",
    }
    assert [each.code for each in problems_in(tmp_path, files)] == ["yaml_syntax", "unknown_principle", "yaml_syntax"]
    several = {"principles/a.yaml": "id: a\ncolour: red\nevidence: [hunch]\nrequires: [weather.sunny]\n"}
    found = [each.code for each in problems_in(tmp_path / "other", several)]
    assert found == ["missing_field", "unknown_field", "invalid_value", "unobservable_fact"]


def test_suggestions_and_warnings(tmp_path):
    text = P + "applies_when: diff.exists\nevidence: {kind: diff, independant: true}\nrequires: tests.unit.faild == 0\n"
    found = problems_in(tmp_path, {FILES["principle"]: text})
    assert [(each.code, each.warning) for each in found] == [
        ("unseen_fact", True),
        ("unknown_field", False),
        ("unprojected_fact", True),
    ]
    assert found[1].hint == "did you mean `independent`?"


def test_a_project_document_replaces_a_built_in_one_but_not_another_of_its_own(tmp_path):
    own = "id: test-first\ntitle: Ours\nevidence: diff\n"
    assert problems_in(tmp_path, {"principles/a.yaml": own}) == []
    assert [each.code for each in problems_in(tmp_path, {"principles/b.yaml": own})] == ["duplicate_id"]


def test_lifecycle_lookup(tmp_path):
    kinds = {"exact": "kind: weekly-digest\n", "parent": "kind: digest\n", "fallback": ""}
    write(tmp_path, {f"artifacts/lifecycles/{name}.yaml": f"{kind}initial: {name}\n" for name, kind in kinds.items()})
    book = Rulebook([Layer(Folder(str(tmp_path)))], built_in=False)
    assert [book.lifecycle(kind).initial for kind in ("weekly-digest", "daily-digest", "memo")] == list(kinds)


def test_a_packed_store_and_a_long_chain(tmp_path):
    assert [each.code for each in problems_in(tmp_path, {"planning/packs/a.pack": "x"})] == ["packed_store"]
    entry = "  - {id: 'a:%d', kind: a, status: draft, location: inline, relations: [{depends_on: 'a:%d'}]}\n"
    chain = "artifacts:\n" + "".join(entry % (number, (number + 1) % 10_000) for number in range(10_000))
    write(tmp_path / "chain", artifact("b", "story", "draft"))
    assert problems_in(tmp_path / "chain", {"artifacts.yaml": chain}) == []


def test_scalars_keep_their_text():
    assert read_yaml(b"[1.10, 1234e56, 010, no, on, 2024-01-01, true, ~]") == [
        *("1.10", "1234e56", "010", "no", "on", "2024-01-01"),
        *(True, None),
    ]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (b"[" * 1_000_000, "too_deep"),
        (b"a0: &a0 [x]\n" + b"".join(b"a%d: &a%d [*a%d]\n" % (n + 1, n + 1, n) for n in range(200)), "too_deep"),
        (b"a0: &a0 x\n" + b"".join(b"a%d: &a%d [*a%d, *a%d]\n" % (n + 1, n + 1, n, n) for n in range(60)), "too_large"),
        (b"a: &a [*a]", "yaml_syntax"),
        (b"#" * (16 * 2**20 + 1), "too_large"),
    ],
    ids=range(5),
)
def test_limits(text, code):
    with pytest.raises(YamlError) as refused:
        read_yaml(text)
    assert refused.value.code == code


def test_the_built_in_documents_are_valid_and_named_after_their_ids():
    book = Rulebook([Layer(BUILT_IN)], built_in=False)
    assert crosscheck(book) == []
    shipped = Rulebook([], built_in=True)
    for kind in ("protocols", "principles", "workflows", "profiles", "lifecycles"):
        assert getattr(book, kind).ids() == getattr(shipped, kind).ids()


def test_the_command(tmp_path):
    assert gate("validate", "--format", "json", cwd=tmp_path).json["protocols"] == 3
    empty = gate("validate", "--root", ".", "--format", "json", cwd=tmp_path)
    assert (empty.status, empty.json["problems"][0]["code"]) == (1, "no_documents")
    assert set(empty.json["problems"][0]) == {"code", "path", "line", "column", "message", "hint"}
