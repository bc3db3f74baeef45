"""One accepted and one refused case for each of Weyaw's contracts."""

import json
import random

import pytest

from aep_gate.gate.contracts import FORMATS
from aep_gate.workplans.contracts import CONTRACTS
from aep_gate.workplans.layout import TASK_JSON
from aep_gate.workplans.targets import is_target, target_files, work_plan_paths
from aep_gate.workplans.validation import on_disk
from support.repos import gate, run, write
from support.weyaw import ACTIVE, ARCHIVE, GONE, OWN, TODO, decided, edited, event, task_files, titled

W = f"{ACTIVE}/W-1"
CONFIG = FORMATS["workspace-config"].example()
RETIRED = {"status": "completed", "started_at": "2026-02-01", "completed_at": "2026-02-01", "reason": "Merged."}
PHASES = ".aw/roadmap/phases.json"
ITEM = ".aw/roadmap/items/discounts.json"
GROUP = ".aw/agents/g1/group.json"
SESSION = ".aw/agents/g1/sessions/s1/session.json"
ROOT = ".aw/blueprint/spec-a.md"
AROUND = {
    **task_files(),
    PHASES: edited("roadmap-phases"),
    ITEM: edited("roadmap-item"),
    GROUP: edited("agent-group"),
    SESSION: edited("agent-session"),
}
PLACES = {"roadmap-phases": PHASES, "roadmap-item": ITEM, "agent-group": GROUP, "agent-session": SESSION}
OTHER = {**json.loads(edited("blueprint-update"))["blueprint_candidates"][0], "id": "other"}
WITH_OTHER = {"blueprint_candidates.1": OTHER, "events.2": event("recorded", blueprint_candidate_id="other")}


def field(rule, name, path, accepted, refused, code):
    """A case that sets one field of a format's example to an accepted value, and then to a refused one."""
    return edits(rule, name, {path: accepted}, {path: refused}, code)


def edits(rule, name, accepted, refused, code):
    """A case that edits several fields."""
    place = PLACES.get(name, f"{W}/{name}.json")
    return files(rule, {place: edited(name, accepted)}, {place: edited(name, refused)}, code)


def files(rule, accepted, refused, code):
    """A case that lays whole files over the valid workspace in `AROUND`."""
    return pytest.param(accepted, refused, code, id=rule)


def text(rule, path, accepted, refused, code):
    return files(rule, {path: accepted}, {path: refused}, code)


def components(*links, heading="Components"):
    return f"# A\n\n## {heading}\n\n" + "".join(f"1. [Part]({link})\n" for link in links)


NESTED = {".aw/blueprint/spec-a/b.md": components("b/c.md"), ".aw/blueprint/spec-a/b/c.md": "# C\n"}
TODOS = "plan.todos"
STEP = "steps.1"
# fmt: off
RULES = [
    *(edits(f"envelope: {key} in {file}", file.removesuffix(".json"), {"unheard_of": 1}, {key: GONE}, "missing_field")
      for file in TASK_JSON for key in ("schema_version", "agent_runtime", "workflow_runtime")),
    field("agent is name=version", "plan", "agent_runtime", "pi=0.3", "pi", "invalid_value"),
    field("plan version", "plan", "schema_version", 3, 2, "invalid_value"),
    field("accepted limits", "plan", "accepted_limits", ["One currency."], GONE, "missing_field"),
    edits("no notes", "plan", {f"{STEP}.owner": "x"}, {f"{STEP}.notes": []}, "forbidden_field"),
    field("id length", "task-status", f"{TODOS}.1.id", "a" * 64, "a" * 65, "invalid_identifier"),
    field("step id letters", "plan", f"{STEP}.id", "discount", "dis count", "invalid_identifier"),
    field("row id letters", "execution", "rows.2", titled(id="A.b_c-1"), titled(id="é"), "invalid_identifier"),
    field("title columns", "plan", f"{STEP}.title", "界" * 16, "界" * 16 + "a", "too_wide"),
    field("combining marks are free", "plan", f"{STEP}.title", "e\u0301" * 32, "e\u0301" * 33, "too_wide"),
    field("abstract columns", "plan", f"{STEP}.abstract", "a" * 256, "a" * 257, "too_wide"),
    field("abstract required", "task-status", f"{TODOS}.0.abstract", "Short.", GONE, "missing_field"),
    field("todo title columns", "task-status", f"{TODOS}.0.title", "a" * 32, "a" * 33, "too_wide"),
    field("row title columns", "execution", "rows.2", titled(title="a" * 32), titled(title="a" * 33), "too_wide"),
    field("single line", "plan", f"{STEP}.title", "a b", "a\nb", "control_character"),
    field("no control character", "plan", f"{STEP}.abstract", "a 🙂", "a\x1b", "control_character"),
    field("access modes", "plan", f"{STEP}.project_access", "write", "Write", "invalid_value"),
    edits("access none", "plan", {"steps.0.project_access": "none", "steps.0.read_first": []},
          {"steps.0.project_access": "none"}, "access_mismatch"),
    field("access read has no targets", "plan", "steps.0.target_files", [], ["a.py"], "access_mismatch"),
    field("access read has reads", "plan", "steps.0.read_first", ["a.py"], [], "access_mismatch"),
    field("access write has targets", "plan", f"{STEP}.target_files", ["a.py"], [], "access_mismatch"),
    field("access write has reads", "plan", f"{STEP}.read_first", ["a.py"], [], "access_mismatch"),
    field("project content", "plan", f"{STEP}.target_files", [".awful"], [".aw/project.md"], "not_project_content"),
    *(field(f"{key} is not empty", "plan", f"{STEP}.{key}", ["x"], [], "empty_list")
      for key in ("implementation", "verification", "convergence", "acceptance")),
    *(case for name, path, first, second in (("plan", "steps", "survey", "discount"),
                                             ("task-status", TODOS, "draft", "confirm")) for case in (
        field(f"{name}: explicit edges", name, f"{path}.1.depends_on", [], GONE, "missing_field"),
        field(f"{name}: missing reference", name, f"{path}.1.depends_on", [first], ["x"], "unknown_reference"),
        field(f"{name}: self edge", name, f"{path}.1.depends_on", [first], [second], "self_reference"),
        field(f"{name}: duplicate edge", name, f"{path}.1.depends_on", [first], [first] * 2, "duplicate_edge"),
        field(f"{name}: cycle", name, f"{path}.0.depends_on", [], [second], "dependency_cycle"),
        field(f"{name}: duplicate id", name, f"{path}.1.id", second, first, "duplicate_id"))),
    field("todo status", "task-status", f"{TODOS}.1.status", "doing", "finished", "invalid_value"),
    field("todo begun early", "task-status", f"{TODOS}.0.status", "done", "doing", "begun_early"),
    field("no todos for Execute", "task-status", "steps", {"review": {"todos": [titled()]}},
          {"execute": {"todos": [titled()]}}, "forbidden_field"),
    *(field(f"rows: {code}", "execution", "rows.2", titled(depends_on=["survey"]), titled(depends_on=needs), code)
      for needs, code in ((["x"], "unknown_reference"), (["extra"], "self_reference"),
                          (["survey"] * 2, "duplicate_edge"))),
    edits("rows: cycle", "execution", {"rows.2": titled(depends_on=["b"]), "rows.3": titled(id="b")},
          {"rows.2": titled(depends_on=["b"]), "rows.3": titled(id="b", depends_on=["extra"])}, "dependency_cycle"),
    edits("row begun early", "execution", {"rows.1.status": "doing"}, {"rows.0.status": "todo"}, "begun_early"),
    edits("row begun before a step with no row", "execution", {"rows.1": GONE}, {"rows.0": GONE}, "begun_early"),
    field("one row a step", "execution", "rows.1.plan_step_id", "discount", "survey", "duplicate_id"),
    field("row names a step", "execution", "rows.1.plan_step_id", "discount", "x", "unknown_reference"),
    edits("plan row has no title", "execution", {}, {"rows.1.title": "Mine"}, "forbidden_field"),
    field("plan row has no edges", "execution", "rows.1.depends_on", [], ["survey"], "forbidden_field"),
    field("titled row has an abstract", "execution", "rows.2", titled(), titled(abstract=None), "missing_field"),
    field("row is of the plan or titled", "execution", "rows.2", titled(), titled(title=None), "missing_field"),
    text("plan rows need a plan", f"{W}/plan.json", edited("plan"), None, "missing_file"),
    field("verify version", "verify", "schema_version", 2, 3, "invalid_value"),
    field("open risks", "verify", "open_risks", ["Untested."], GONE, "missing_field"),
    field("check result", "verify", "checks.0.result", "failed", GONE, "missing_field"),
    field("action summary", "action-log", "rows.0.summary", "Did it.", " ", "invalid_value"),
    edits("action has no runtime", "action-log", {"rows.0.command": "x"}, {"rows.0.agent_runtime": "a=1"},
          "forbidden_field"),
    field("retirement", "task-config", "worktree_retirement", None, RETIRED, "retirement_undone"),
    files("completed retirement", task_files(f"{ARCHIVE}/A", task_config={"worktree_retirement": RETIRED}),
          task_files(f"{ARCHIVE}/A", task_config={"worktree_retirement": {**RETIRED, "completed_at": None}}),
          "missing_field"),
    field("candidate fields", "blueprint-update", "blueprint_candidates.0.rationale", "Why.", GONE, "missing_field"),
    edits("candidates are strict", "blueprint-update", {"blueprint_candidates.0.target_section": "Totals"},
          {"blueprint_candidates.0.applied_at": "2026-01-01"}, "unknown_field"),
    field("candidate status", "blueprint-update", "blueprint_candidates.0.status", "proposed", "new", "invalid_value"),
    field("candidate is recorded", "blueprint-update", "events", [event("recorded"), {"a": 1}], [], "missing_event"),
    edits("decision has its event", "blueprint-update", decided("applied"),
          {"blueprint_candidates.0.status": "applied"}, "missing_event"),
    edits("event has its decision", "blueprint-update", decided("applied"), {"events.1": event("applied")},
          "event_mismatch"),
    edits("decided once", "blueprint-update", decided("applied"), {**decided("applied"), "events.2": event("applied")},
          "duplicate_event"),
    field("event fields", "blueprint-update", "events.0.timestamp", 1768467600, GONE, "missing_field"),
    edits("rejection has a reason", "blueprint-update", decided("rejected"), decided("rejected", reason=""),
          "missing_field"),
    *(edits(f"replacement: {code}", "blueprint-update",
            {**decided("rejected", replacement_blueprint_candidate_id="other"), **WITH_OTHER},
            decided("rejected", replacement_blueprint_candidate_id=name), code)
      for name, code in (("rounding", "self_reference"), ("x", "unknown_reference"))),
    files("components are reachable", {ROOT: components("spec-a/b.md"), **NESTED},
          {ROOT: components("spec-a/b.md", heading="See also"), **NESTED}, "unreachable_component"),
    files("components exist", {ROOT: components("spec-a/b"), **NESTED}, {ROOT: components("spec-a/b.md")},
          "unknown_reference"),
    field("phase ids", "roadmap-phases", "phases.1", {"id": "later"}, {"id": "checkout"}, "duplicate_id"),
    field("item order", "roadmap-phases", "phases.0.item_order", ["discounts"], ["discounts"] * 2, "duplicate_id"),
    field("item's phase", "roadmap-item", "phase", "checkout", "x", "unknown_reference"),
    field("item's file", "roadmap-item", "id", "discounts", "x", "invalid_value"),
    text("items need phases", PHASES, edited("roadmap-phases"), None, "missing_file"),
    text("config sections", ".aw/config.toml", CONFIG + "[more]\n", CONFIG.replace("[docs]", ""), "missing_field"),
    text("config has no version", ".aw/config.toml", CONFIG, "version = 1\n" + CONFIG, "forbidden_field"),
    text("repository kinds", ".aw/config.toml", CONFIG.replace('"git"', '"none"'), CONFIG.replace('"git"', '"hg"'),
         "invalid_value"),
    text("config syntax", ".aw/config.toml", "\ufeff" + CONFIG.replace("\n", "\r\n"), "a = ", "toml_syntax"),
    field("group size", "agent-group", "group_size", 1, 2, "invalid_value"),
    text("sessions need a group", GROUP, edited("agent-group"), None, "missing_file"),
    field("session title", "agent-session", "title", "a" * 48, "a" * 49, "too_wide"),
    field("session objective", "agent-session", "objective", "Look.", GONE, "missing_field"),
    field("session is assigned", "agent-session", "agent_id", "reviewer", "x", "unknown_reference"),
    text("JSONL", f"{W}/summary.jsonl", '{"a": 1}\r\n\r\n{}\r\n', '{"a": 1}\n{"a"\n', "json_syntax"),
    text("JSONL objects", f"{W}/summary.jsonl", "{}", "[]", "invalid_value"),
    text("log segments", ".aw/logs/project-index/project/a/1.jsonl", "{}\n" * 256, "{}\n" * 257, "too_large"),
    *(files(f"archive: {why}", task_files(f"{ARCHIVE}/A"), task_files(f"{ARCHIVE}/A", verify=verify),
            "archived_unverified")
      for why, verify in (("no verify", None), ("failed", {"status": "failed"}), ("risk", {"open_risks": ["x"]}),
                          ("check", {"checks.0.result": "skipped"}))),
    files("one folder a task", task_files(f"{TODO}/W-2"), task_files(f"{TODO}/W-1"), "duplicate_id"),
    files("our own task folders", task_files(f"{OWN}/a/b"), task_files(f"{OWN}/a/b", plan={"steps": 1}),
          "invalid_value"),
    text("JSON keys", f"{W}/commit.json", "\ufeff" + edited("commit"), '{"a": 1, "a": 2}', "duplicate_key"),
    text("JSON depth", f"{W}/commit.json", edited("commit", {"a": [[[]]]}), "[" * 100_000, "too_deep"),
    text("JSON encoding", f"{W}/commit.json", edited("commit"), b'{"a": "\xe9"}', "bad_encoding"),
]
# fmt: on


def problems_with(root, changes):
    write(root, {path: content for path, content in {**AROUND, **changes}.items() if content is not None})
    return on_disk(str(root))[1]


@pytest.mark.parametrize(("accepted", "refused", "code"), RULES)
def test_rule(tmp_path, accepted, refused, code):
    assert problems_with(tmp_path / "accepted", accepted) == []
    assert code in [problem.code for problem in problems_with(tmp_path / "refused", refused) if not problem.warning]


def test_one_ordered_batch_with_lines(tmp_path):
    faults = {
        "schema_version": 2,
        "steps.0.title": "🙂" * 17,
        "steps.0.depends_on": ["discount"],
        "steps.1.acceptance": [],
    }
    content = edited("plan", faults)
    write(tmp_path, {"my.json": content})
    answer = gate("contract", "validate", "plan", "my.json", "--format", "json", cwd=tmp_path)
    found = [(each["code"], content.splitlines()[each["line"] - 1].split('"')[1]) for each in answer.json["problems"]]
    assert answer.status == 1
    assert found == [
        ("invalid_value", "schema_version"),
        ("dependency_cycle", "id"),
        ("too_wide", "title"),
        ("empty_list", "acceptance"),
    ]


def test_a_bad_line_is_named(tmp_path):
    (problem,) = problems_with(tmp_path, {f"{W}/summary.jsonl": "{}\n{}\nnope\n{}\n"})
    assert (problem.path, problem.line) == (f"{W}/summary.jsonl", 3)


def test_another_tools_folder_is_left_alone(tmp_path):
    write(tmp_path, {".aw/config.toml": "theirs = 1", ".aw/tasks/todo/a/notes.txt": "", ".aw/logs/a.jsonl": "x"})
    assert gate("validate", cwd=tmp_path).status == 0
    write(tmp_path, {".aw/tasks/todo/a/intention.md": "# A\n"})
    assert gate("validate", cwd=tmp_path).status == 1


def test_values_of_any_type_give_problems_and_no_crash(tmp_path):
    def places(value, path=""):
        """The dotted path of every value inside this one."""
        if not isinstance(value, dict | list):
            return
        members = value.items() if isinstance(value, dict) else enumerate(value)
        for key, inner in members:
            yield f"{path}{key}"
            yield from places(inner, f"{path}{key}.")

    chance = random.Random(5)
    values = (None, True, 0, 1.5, "", "x", "\ud800", [], [[]], [None], {}, {"a": {}}, GONE)
    for name in sorted(set(CONTRACTS) - {"workspace-config"}):
        for path in places(json.loads(edited(name))):
            for value in chance.sample(values, 4):
                write(tmp_path, {"a.json": edited(name, {path: value})})
                assert all(each.line >= 1 for each in FORMATS[name].problems(str(tmp_path / "a.json"), None))


def test_targets():
    plan = edited("plan", {"steps.0.target_files": ["read.py"], "steps.1.target_files": ["./a.py", "lib/", "*", "."]})
    targets = target_files(plan.encode())
    allowed = [path for path in ("a.py", "a.pyc", "lib/x/y.py", "lib/../b.py", "read.py") if is_target(path, targets)]
    assert allowed == ["a.py", "lib/x/y.py"]
    assert [target_files(broken) for broken in (b"", b"[]", b'{"steps": [1]}', b"\xff")] == [[]] * 4
    assert {f"{W}/plan.json", f"{OWN}/W-1/plan.json"} <= set(work_plan_paths("W-1"))


def test_targets_need_only_the_standard_library(tmp_path):
    script = "import sys, aep_gate.workplans.targets; print({'yaml', 'pydantic', 'pygit2'} & set(sys.modules))"
    assert run(["python", "-c", script], tmp_path).out == "set()\n"
