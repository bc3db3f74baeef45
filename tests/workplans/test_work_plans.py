"""The gate holds a branch to its work plan."""

import json
import re
import shutil
from pathlib import Path

import pytest

from support.repos import BROKEN, FEATURE, Repo, artifact, run, task
from support.weyaw import ACTIVE, ARCHIVE, GONE, OWN, TODO, decided, edited, task_files, titled

W = f"{ACTIVE}/W-1"
STRAY = {"other.py": "X = 1\n"}
NOT_BEGUN = {"execution": None, "verify": None}
STRAYS = "plan.stray_files == 0"
STEPS = "plan.steps.open == 0"
PASSED = "verify.passed"
RISKS = "verify.open_risks == 0"
EXAMPLE = Path(__file__).parents[2] / "examples/weyaw"


def blocking(answer):
    assert answer.status == int(not answer.json["complete"])
    return {row["requirement"] for row in answer.json["rows"] if row["blocks"] and row["next"]}


def without(files):
    return dict.fromkeys(files)


@pytest.fixture
def repo(project):
    """The weakest profile, which also runs no checks."""
    return project("gate.docs")


def test_the_example(tmp_path):
    repo = Repo(shutil.copytree(EXAMPLE, tmp_path / "shop", ignore=shutil.ignore_patterns("__pycache__")))
    script = re.search(r"```sh\n(.*?)```", repo.read("README.md"), re.S)[1]
    ann = {f"GIT_{role}_{part}": "ann@example.com" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    assert run(["sh", "-ec", script], repo.path, ann).status == 0
    assert repo.as_ann().check().passes().json["task"]["id"] == "SHOP-7"
    picture = repo.gate("check", "--format", "markdown").out
    assert "Plan SHOP-7" in picture
    assert '["Apply the discount' in picture

    folder = f"{ACTIVE}/SHOP-7"
    risk = ["Rounding is untested"]
    good = repo.head
    twins = {
        STRAYS: {"shipping.py": "RATE = 5\n"},
        RISKS: {f"{folder}/verify.json": edited("verify", {"open_risks": risk})},
        "a person approved the accepted limits": {f"{folder}/plan.json": edited("plan", {"accepted_limits": risk})},
        "tests.unit.failed == 0": {"basket.py": "def total(cents, percent_off=0):\n    return 0\n"},
    }
    for row, change in twins.items():
        assert f"`{row}`" in repo.read("README.md")
        assert blocking(repo.commit(change).check()) == {row}
        repo.git("reset", "-q", "--hard", good)


def test_a_passed_verify_stands_in_for_no_check(project):
    repo = project().commit({**BROKEN, **task_files()})
    repo.check().blocks("checks-pass", "false")
    repo.restart().commit({**FEATURE, **task_files()}).check("--no-run").blocks("checks-pass", "unknown")


def test_a_passed_verify_traces_no_requirement(project):
    def specified(item):
        body = f"## Requirements\n\n- Doubles: `test_double`\n- Works: `{item}`\n"
        return {**FEATURE, **task_files(), **artifact("a", "specification", "approved", body)}

    repo = project("gate.critical")
    repo.commit(specified("tests.unit.failed == 0")).approve().check().passes()
    repo.restart().commit(specified("verify.passed")).approve().check().blocks("specification-traced", "false")


@pytest.mark.parametrize("folder", [W, f"{OWN}/W-1"])
def test_each_part_of_the_principle(repo, folder):
    cases = [
        ({}, set()),
        ({"targets": ["other.py"]}, {STRAYS}),
        ({"execution": {"rows.1.status": "doing"}}, {STEPS}),
        ({"execution": {"rows.2": titled(status="todo")}}, {STEPS}),
        ({"verify": None}, {PASSED}),
        ({"verify": {"checks.0.result": "failed"}}, {PASSED}),
        ({"plan": None, "execution": None, "verify": {"open_risks": [{"summary": "Slow."}]}}, {RISKS}),
        ({"plan": {"schema_version": 2}}, {"the documents are valid"}),
    ]
    for edits, rows in cases:
        answer = repo.restart().commit({**FEATURE, **task_files(folder, **edits)}).check()
        assert (answer.json["task"]["id"], blocking(answer)) == ("W-1", rows), edits


def test_a_blocker_names_its_files(repo):
    answer = repo.commit({**FEATURE, **STRAY, "README.md": "# New\n", **task_files()}).check()
    assert [each["path"] for each in answer.row(STRAYS)["findings"]] == ["other.py"]
    repo.sign("waive", "plan-followed", "--reason", "Agreed").check().passes()


def test_a_deviation_needs_a_person(repo):
    repo.commit({**FEATURE, **STRAY, **task_files(execution={"rows.2": titled(target_files=["other.py"])})})
    assert repo.check().blockers == {"deviation-approved": "unknown"}
    assert "other.py" in repo.approve().check().passes().json["relaxations"][0]


def test_widening_the_plan_on_the_base_is_a_deviation(project):
    todo = task_files(f"{TODO}/W-1", **NOT_BEGUN)
    repo = project("gate.docs", files=todo)
    repo.commit({**FEATURE, **without(todo), **task_files()}).check().passes()
    repo.commit({**STRAY, **task_files(targets=["calc.py", "other.py"])}).check().blocks("deviation-approved")


def test_only_limits_that_the_branch_adds_need_a_person(project):
    risky = task_files(plan={"accepted_limits": ["Old."]}, verify={"open_risks": ["Slow."]})
    repo = project("gate.docs", files=risky)
    repo.commit({**FEATURE, **task_files(plan={"accepted_limits": ["Old."]})}).check().passes()
    answer = repo.commit(task_files(plan={"accepted_limits": ["Old.", "Slow."]})).check().blocks("limits-approved")
    assert [each["message"] for each in answer.row("limits-approved")["findings"]] == [
        "accepts the open risk as a limit: Slow."
    ]
    repo.approve().check().passes()


def test_deleting_the_plan_is_no_way_out(project):
    files = task_files(**NOT_BEGUN)
    repo = project("gate.docs", files=files)
    repo.commit(without(files)).check().blocks("plan-removal-approved")
    repo.approve().check().passes()
    assert {STRAYS, STEPS, PASSED} <= blocking(repo.commit(STRAY).approve().check())


def test_a_second_task_is_no_way_out(repo):
    risky = {**FEATURE, **task_files(verify={"open_risks": ["Slow."]})}
    for second in (task_files(f"{ACTIVE}/W-2"), task("T-1", "gate.docs"), {f"{TODO}/W-2/intention.md": "# Later\n"}):
        assert blocking(repo.restart().commit({**risky, **second}).check()) == {RISKS}
    assert blocking(repo.commit(message="Name another\n\nTask: W-2").check()) == {RISKS}


def test_a_task_cannot_remove_the_principle_or_declare_its_facts(repo):
    for more in ("principles: {remove: plan-followed}", "constraints: {facts: {plan.stray_files: 0}}"):
        answer = repo.restart().commit({**STRAY, **task_files(f"{OWN}/T-1"), **task("T-1", "gate.docs", more)}).check()
        assert blocking(answer) >= {STRAYS, "the documents are valid"}


def test_planning_ahead_is_not_blocked(repo):
    later = task_files(f"{TODO}/W-2", ["other.py"], **NOT_BEGUN)
    repo.commit(later).check().passes()
    repo.commit({**FEATURE, **task_files()}).check().passes()
    assert blocking(repo.commit(STRAY).check()) == {STRAYS}


def test_a_plan_on_the_base_holds_the_branches_that_name_it(project):
    repo = project("gate.docs", files=task_files()).commit(STRAY)
    repo.check().passes()
    assert blocking(repo.check("--task", "W-1")) == {STRAYS}
    repo.git("switch", "-qc", "feature/w-1")
    assert blocking(repo.check()) == {STRAYS}
    repo.git("switch", "-q", "work")
    assert blocking(repo.commit(message="Name it\n\nTask: W-1").check()) == {STRAYS}


def test_an_archived_task_lends_no_targets(project):
    repo = project("gate.docs", files=task_files(f"{ARCHIVE}/OLD", ["other.py"]))
    repo.commit({**STRAY, f"{ARCHIVE}/OLD/review.md": "# Fine\n"}).check().passes()
    assert blocking(repo.commit(task_files()).check()) == {STRAYS}


def test_rules_see_the_task_and_its_facts_under_their_own_protocol(project):
    rules = {
        ".engineering/protocols/own.yaml": "id: own\ntitle: Own\nphases: completion\nobservables: task.**",
        ".engineering/workflows/own.yaml": "id: own\ntitle: Own\ninitial: complete\n"
        "states: {complete: {title: Done, phases: completion, terminal: true}}",
        ".engineering/profiles/own.yaml": "id: own\ntitle: Own\nprotocol: own/1\nworkflow: own\n"
        "completion: [plan.exists, task.id == 'W-1']",
    }
    repo = project("own", files=rules)
    assert "--plan" in repo.commit(FEATURE).check().row("plan.exists")["next"]
    repo.commit(task_files()).check().passes()
    assert blocking(repo.commit(STRAY).check()) == {STRAYS}


MIGRATED = {"worktree.enabled": True, "worktree_migration": {"source_head": "abc"}}
RETIRING = {"status": "in_progress", "started_at": "2026-02-01", "reason": "Merged."}
RETIRED = {**RETIRING, "status": "completed", "completed_at": "2026-02-02"}
REWORDED = {"blueprint_candidates.0.proposed_change": "Something else."}


def config(edits, folder=W):
    return task_files(folder, task_config=edits)


def retirement(state, folder=f"{ARCHIVE}/W-1"):
    return config({"worktree.enabled": True, **({"worktree_retirement": state} if state else {})}, folder)


def update(edits, folder=W):
    return task_files(folder, blueprint_update=edits)


# Each is the base, an accepted head, a refused head, and what the refusal says.
HISTORY = {
    "frozen settings": (config({}), config({"agent_runtime": "b=2"}), config({"retry.max_attempts": 9}), "`retry`"),
    "frozen through a move": (
        config({}),
        config({}, f"{ARCHIVE}/W-1"),
        config({"frozen_at": GONE}, f"{ARCHIVE}/W-1"),
        "`frozen_at`",
    ),
    "frozen file stays": (config({}), config({"events": [{"type": "a"}]}), task_files(), "are gone"),
    "migration has evidence": (config({}), config(MIGRATED), config({"worktree.enabled": True}), "`worktree`"),
    "migration is one way": (
        config(MIGRATED),
        config({**MIGRATED, "workflow_runtime": "2"}),
        config({**MIGRATED, "worktree.enabled": False}),
        "`worktree`",
    ),
    "retirement goes on": (retirement(RETIRING), retirement(RETIRED), retirement(None), "can only go on"),
    "retirement is final": (retirement(RETIRED), {}, retirement(RETIRING), "can only go on"),
    "retired stays archived": (retirement(RETIRED), {}, retirement(RETIRED, W), "stays archived"),
    "decision stands": (
        update(decided("applied")),
        update(decided("applied"), f"{ARCHIVE}/W-1"),
        update(decided("rejected")),
        "was applied",
    ),
    "content stays": (
        update({}),
        update(decided("rejected")),
        update({**decided("applied"), **REWORDED}),
        "`proposed_change`",
    ),
    "archive is verified": (
        task_files(),
        task_files(f"{ARCHIVE}/W-1"),
        task_files(f"{ARCHIVE}/W-1", verify={"status": "failed"}),
        "an archived task needs",
    ),
    "runtime is not committed": (
        task_files(),
        {**task_files(), ".aw/knowledge/a.md": "# A\n"},
        {**task_files(), ".aw/.runtime/locks/config.lock": ""},
        "never committed",
    ),
}


@pytest.mark.parametrize(("base", "accepted", "refused", "said"), HISTORY.values(), ids=HISTORY)
def test_history(project, base, accepted, refused, said):
    repo = project("gate.docs", files=base)
    repo.commit({**without(base), **accepted}).check().passes()
    rows = repo.restart().commit({**without(base), **refused}).check().json["rows"]
    assert said in json.dumps([row["findings"] for row in rows if row["blocks"]])


def test_staged_validation_follows_the_workspace(repo):
    repo.commit(task_files())
    for files, status in (({}, 0), ({f"{W}/verify.json": "{"}, 1), (task_files(), 0), ({".aw/.runtime/a": ""}, 1)):
        repo.write(files).git("add", "-A")
        assert repo.gate("validate", "--staged").status == status


def test_an_archive_that_the_branch_leaves_alone_is_never_read(project):
    """Each archived folder is a tree that git no longer has, so to look inside one is to fail."""
    repo = project("gate.docs", files={".aw/tasks/todo/later/intention.md": "# Later\n"})
    absent = "".join(f"040000 tree {number + 1:040x}\tT-{number}\n" for number in range(2000))
    tree = run(["git", "mktree", "--missing"], repo.path, stdin=absent).out.strip()
    for name, holder in (("archive", "main:.aw/tasks"), ("tasks", "main:.aw"), (".aw", "main")):
        kept = [line for line in repo.git("ls-tree", holder).split("\n") if not line.endswith(f"\t{name}")]
        listing = "\n".join((*kept, f"040000 tree {tree}\t{name}\n"))
        tree = run(["git", "mktree"], repo.path, stdin=listing).out.strip()
    base = repo.git("commit-tree", "-m", "Archive", tree)
    repo.git("update-ref", "refs/heads/main", base)
    blob = run(["git", "hash-object", "-w", "--stdin"], repo.path, stdin="X = 1\n").out.strip()
    listing = f"{repo.git('ls-tree', 'main')}\n100644 blob {blob}\tother.py\n"
    head = repo.git(
        "commit-tree", "-m", "Work", "-p", base, run(["git", "mktree"], repo.path, stdin=listing).out.strip()
    )
    repo.git("update-ref", "refs/heads/work", head)
    answer = repo.check("--no-run", env={"PYTHONPROFILEIMPORTTIME": "1"}).passes()
    assert set(re.findall(r"workplans\.(\w+)", answer.err)) == {"targets", "layout", "folders", "report"}
