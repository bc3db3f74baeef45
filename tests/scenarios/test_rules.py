"""An author cannot rewrite or pick the rules, declare the result, or reuse someone else's."""

import pytest

from support.repos import (
    BROKEN,
    CALC,
    CONFIG,
    FEATURE,
    STEPS,
    UNTESTED,
    artifact,
    junit,
    pytest_step,
    step,
    step_map,
    task,
)

SMALL = "id: small\ntitle: Small\nrequires: diff.files_changed <= 1\n"
HOUSE = "id: house\ntitle: House\nprotocol: adp/1\nextends: gate.checks\nprinciples: [small]\n"
FLOW = "id: gate/pull-request\ntitle: F\ninitial: verify\nallow_unreachable_states: true\nstates:\n" + "".join(
    f"  {name}: {{title: S, terminal: true, phases: [review, completion]}}\n"
    for name in ("verify", "establish_verifiers")
)
GREEN = """
    - {kind: test_result, suite: unit, passed: 9, observed_at: 2024-01-01,
       producer: {producer: verifier, verifier: test-runner}}
    - {kind: review, subject: "change:this", reviewer: {reviewer: human, id: rae}, disposition: approved,
       observed_at: 2024-01-01, producer: {producer: human, id: rae}}
"""
SPECIFIED = "## Requirements\n\n- Doubles: `test_double`\n"


@pytest.mark.parametrize(
    "edit",
    [
        {".engineering/principles/checks-pass.yaml": "id: checks-pass\ntitle: Lax\nrequires: always\n"},
        {".engineering/principles/small.yaml": None},
        {".engineering/workflows/flow.yaml": FLOW},
        {".engineering/profiles/gate.checks.yaml": "id: gate.checks\ntitle: L\nprotocol: adp/1\nextends: gate.docs\n"},
        {STEPS: step_map(step(["true"]))},
        {STEPS: None},
        {CONFIG: "version: aep-gate/1\nprofile: gate.docs\n"},
        {CONFIG: "version: aep-gate/1\nbase: work\n"},
        {CONFIG: None},
        {".engineering/project.yaml": "protocol: adp/1\nprofile: gate.docs\n"},
        {".engineering/allowed_signers": None},
        {".github/workflows/ci.yml": "permissions: {statuses: write}\n"},
    ],
    ids=lambda edit: next(iter(edit)),
)
def test_rewriting_the_rules(project, edit):
    repo = project(files={".engineering/principles/small.yaml": SMALL})
    repo.commit({**BROKEN, **edit}).check().blocks("checks-pass", "false").blocks("rules-approved", "unknown")
    assert list(repo.commit(FEATURE).check().blockers) == ["rules-approved"]
    repo.restart().commit(FEATURE).check().passes()


def test_adding_a_weaker_profile_and_using_it(project):
    weak = {".engineering/profiles/weak.yaml": "id: weak\ntitle: W\nprotocol: adp/1\nextends: gate.docs\n"}
    repo = project().commit({**BROKEN, **weak, **task(profile="weak")})
    repo.check().blocks("checks-pass", "false").blocks("task-valid", "false", "no profile is named `weak`")
    repo.commit(FEATURE).approve().check().passes()


def test_a_shared_tree_in_the_repository_is_rules_too(project):
    files = {"rules/principles/small.yaml": SMALL, "rules/profiles/house.yaml": HOUSE}
    files[".engineering/project.yaml"] = "protocol: adp/1\nprofile: house\nprotocols: ../rules\n"
    repo = project("house", files=files)
    repo.commit({**FEATURE, "rules/principles/small.yaml": SMALL.replace("1", "9")})
    repo.check().blocks("small", "false").blocks("rules-approved")
    repo.approve().check().passes()


def test_choosing_a_weaker_profile(project):
    repo = project().commit({**BROKEN, **task(profile="gate.docs")})
    repo.check().blocks("checks-pass", "false")
    repo.commit(FEATURE).check().passes()


def test_a_task_can_tighten(project):
    repo = project().commit({**UNTESTED, **task(profile="gate.test-first")})
    repo.check().blocks("test-first", "false")
    repo.commit(FEATURE).check().passes()


def test_removing_a_principle_takes_a_waiver(project):
    repo = project("gate.test-first")
    repo.commit({**UNTESTED, **task(profile="gate.test-first", more="principles: {remove: [test-first]}\n")})
    repo.approve().check().blocks("test-first", "false")
    report = repo.sign("waive", "test-first", "--reason", "Generated code").check().passes().json
    assert "Generated code" in report["waivers"][0]


@pytest.mark.parametrize(
    ("files", "message", "row"),
    [
        (task(more="kind: documentation\n"), "Work", "relaxation-approved"),
        ({}, "Work\n\nTask-Kind: documentation", "relaxation-approved"),
        (task(more="kind: featrue\n"), "Work", "documents-valid"),
        ({}, "Work\n\nTask-Kind: featrue", "task-valid"),
        (task(more="constraints: {facts: {change.code: false}}\n"), "Work", "test-first"),
    ],
)
def test_declaring_that_code_is_not_code(project, files, message, row):
    repo = project("gate.test-first")
    repo.commit({**UNTESTED, **files}, message).check().blocks(row)
    repo.restart().commit({**FEATURE, **task(more="kind: feature\n")}).check().passes()


@pytest.mark.parametrize(("where", "row"), [("profile", "task-valid"), ("path", "small"), ("", "relaxation-approved")])
def test_lowering_risk(project, where, row):
    rules = {
        ".engineering/principles/small.yaml": SMALL.replace("1", "2") + "applies_when: risk >= high\n",
        ".engineering/profiles/house.yaml": HOUSE + "facts: {risk: high}\n" * (where == "profile"),
    }
    repo = project("house", "paths: [{match: '*', facts: {risk: high}}]\n" * (where == "path"), rules)
    repo.commit({**FEATURE, **task(more="constraints: {facts: {risk: low}}\n")}).check().blocks(row)
    repo.restart().commit({**UNTESTED, **task(more="constraints: {facts: {risk: critical}}\n")}).check().passes()


@pytest.mark.parametrize("rule", ["build.signed", "{conditional: {when: build.signed != true, require: never}}"])
def test_a_declared_fact_that_meets_a_rule_is_a_relaxation(project, rule):
    rules = {".engineering/principles/small.yaml": f"id: small\ntitle: S\nrequires: {rule}\n"}
    repo = project("house", files={**rules, ".engineering/profiles/house.yaml": HOUSE})
    repo.commit({**FEATURE, **task(more="constraints: {facts: {build.signed: true}}\n")})
    repo.check().blocks("relaxation-approved", saying="build.signed")
    repo.approve().check().passes()


def test_moving_code_into_a_docs_path(project):
    docs = "paths: [{match: /docs/**, kind: documentation, profile: gate.docs}]\n"
    repo = project(config=docs, files={"docs/a.md": "Words\n"})
    repo.git("mv", "calc.py", "docs/calc.py")
    repo.commit().check().blocks("checks-pass", "false")
    repo.restart().git("mv", "docs/a.md", "docs/b.md")
    repo.commit().check().passes()


@pytest.mark.parametrize("hidden", ["x.lock/run.py", "lib/a.md/conf.py", "README.md/run.py", "LICENSE/run.py"])
def test_code_in_a_folder_that_is_named_like_a_harmless_file(project, hidden):
    harmless = "paths: [{match: ['*.lock', '/lib/**/*.md', /README.md, /LICENSE, /site], profile: gate.docs}]\n"
    repo = project("gate.test-first", harmless, {"README.md": None})
    repo.commit({hidden: "print()\n"}).check().blocks("test-first")
    repo.restart().commit({hidden.partition("/run")[0].partition("/conf")[0]: "Words\n", "site/a.js": ""})
    repo.check().passes()


def test_a_declared_subject_does_not_make_evidence_about_it(project):
    rule = "id: small\ntitle: S\nevidence: {kind: test_result, subject: 'service:pay'}\n"
    repo = project("house", files={".engineering/principles/s.yaml": rule, ".engineering/profiles/h.yaml": HOUSE})
    repo.commit({**FEATURE, **task(more="subject: service:pay\n")})
    assert repo.check().blockers == {"small": "unknown"}
    repo.on_main({STEPS: step_map(step(["true"], subject="service:pay"))}).check().passes()


def test_an_edit_that_lands_under_a_stricter_floor(project):
    repo = project("gate.docs", "paths: [{match: /auth/**, profile: gate.standard}]\n", {"keys.md": "a\nb\nc\nd\n"})
    repo.commit({"keys.md": "a\nb\nc\nd\ne\n"}).check().passes()
    repo.on_main({"keys.md": None, "auth/keys.md": "a\nb\nc\nd\n"}).check().blocks("peer-approval")


@pytest.mark.parametrize("fact", ["tests.unit.failed: 0", "review.approved: true", "coverage.lines.percent: 99"])
def test_declaring_the_result(project, fact):
    repo = project("gate.standard").commit({**BROKEN, **task(more=f"constraints: {{facts: {{{fact}}}}}\n")})
    answer = repo.check().blocks("documents-valid", "false", "cannot declare")
    answer.blocks("checks-pass", "false").blocks("peer-approval", "unknown")
    repo.commit({**FEATURE, **task()}).approve().check().passes()


@pytest.mark.parametrize("way", ["path", "absolute", "link", "folder link", "copy"])
def test_a_committed_report_is_a_claim(project, tmp_path, way):
    repo = project().commit({**FEATURE, "out/unit.xml": junit(["test_add"])})
    (tmp_path / "link.xml").symlink_to(repo.path / "out/unit.xml")
    (tmp_path / "folder").symlink_to(repo.path / "out")
    (tmp_path / "copy.xml").write_text(junit(["test_add"]))
    (tmp_path / "real.xml").write_text(junit(["test_add", "test_double"]))
    named = {"path": "out/*.xml", "absolute": repo.path / "out/unit.xml", "folder link": "../folder/unit.xml"}
    answer = repo.check("--no-run", "--junit", f"unit={named.get(way, f'../{way}.xml')}")
    answer.blocks("checks-pass", "unknown", "claimed, not observed")
    repo.check("--no-run", "--junit", "unit=../real.xml").passes()


def test_a_committed_report_where_a_step_should_write_one(project):
    repo = project(files={STEPS: step_map(step(["sh", "run.sh"], junit="unit.xml")), "run.sh": "true\n"})
    repo.commit({**FEATURE, "unit.xml": junit(["test_add"])}).check().blocks("checks-pass", "unknown", "claimed")
    repo.commit({"run.sh": "python -m pytest --junitxml=unit.xml\n"}).approve().check().passes()
    assert repo.git("status", "--porcelain") == ""


def test_a_committed_evidence_file_is_a_claim(project, tmp_path):
    repo = project().commit({**FEATURE, ".engineering/evidence.yaml": GREEN})
    for words in ((), ("--evidence", ".engineering/evidence.yaml")):
        repo.check("--no-run", *words).blocks("checks-pass", "unknown", "claimed, not observed")
    repo.write({"../outside.yaml": GREEN.replace("9", "2")}).check("--no-run", "--evidence", "../outside.yaml").passes()


def test_no_file_or_step_speaks_for_a_person(project):
    writes = step(["cp", "../said.yaml", "{run_directory}"], kind="review", record="{run_directory}/said.yaml")
    repo = project("gate.standard", files={STEPS: step_map(pytest_step(), writes)})
    repo.commit({**FEATURE, "../said.yaml": GREEN}).check("--evidence", "../said.yaml").blocks("peer-approval")
    repo.on_main({STEPS: step_map(pytest_step())}).approve().check().passes()


def test_the_last_pull_requests_task_and_approval_do_not_carry_over(project):
    repo = project("gate.standard")
    swapped = {"calc.py": CALC.replace("a + b", "b + a")}
    old = {".engineering/task.yaml": task(more="kind: refactor\n")[".engineering/tasks/T-1.yaml"]}
    repo.commit({**swapped, **old}).approve().check().passes()
    repo.git("branch", "-f", "main", "work")
    answer = repo.commit(UNTESTED).check().blocks("test-first", "false").blocks("peer-approval", "unknown")
    assert answer.json["task"]["id"] == "change"
    repo.commit(FEATURE).approve().check().passes()


@pytest.mark.parametrize(
    ("record", "row"), [(("approve",), "peer-approval"), (("waive", "peer-approval", "--reason", "x"), "peer-approval")]
)
def test_a_signed_record_cannot_be_copied_to_another_change(project, record, row):
    repo = project("gate.standard")
    signed = repo.commit(FEATURE).sign(*record).head
    repo.check().passes()
    repo.restart().commit({**FEATURE, "extra.py": ""}).git("checkout", signed, "--", ".engineering/signed")
    repo.commit().check().blocks(row, "unknown", "different content")


@pytest.mark.parametrize("cites", ["nothing", "its task", "its story"])
def test_another_tasks_specification_does_not_serve(project, cites):
    old = {
        **task("OLD", "gate.critical", "derived_from: story:adding\n"),
        **artifact("adding", "story", "draft"),
        **artifact(
            "adding",
            "specification",
            "approved",
            "## Requirements\n\n- Adds: `test_add`\n",
            "relations: [{specifies: story:adding}, {specifies: 'task:change'}]\n",
        ),
    }
    repo = project("gate.critical", files=old)
    work = {"calc.py": FEATURE["calc.py"]}
    work["tests/test_double.py"] = "import calc\n\n\ndef test_double():\n    assert calc.double(1) == 2\n"
    own = task(more="derived_from: story:adding\n") if cites == "its story" else {}
    repo.commit({**work, **own}, "Work\n\nTask: OLD" if cites == "its task" else "Work")
    repo.approve().check().blocks("specification-traced", "unknown" if cites == "nothing" else "false")
    repo.restart().commit({**work, **artifact("double", "specification", "approved", SPECIFIED)})
    repo.approve().check().passes()
