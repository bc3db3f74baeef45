import shlex

import pytest

from support.repos import FEATURE, artifact, task
from support.weyaw import ACTIVE, edited

TASK, PLAN = ".engineering/tasks/T-1.yaml", ".engineering/tasks/T-1/plan.json"
SPECIFICATION = ".engineering/planning/specification/T-1.md"


def start(repo, *words):
    answer = repo.gate("start", *words, "--format", "json").json
    return answer["written"], answer["kept"]


def test_a_task_binds_and_passes_as_written(project):
    repo = project()
    assert start(repo, "T-1", "--kind", "fix") == ([TASK], [])
    assert repo.commit(FEATURE).check().passes().json["task"].items() >= {"id": "T-1", "kind": "bugfix"}.items()


def test_it_writes_only_what_is_missing(project):
    repo = project(files=task())
    assert start(repo, "T-1", "--profile", "gate.critical", "--plan") == ([SPECIFICATION, PLAN], [TASK])
    assert repo.gate("validate").status == 0
    repo.write({SPECIFICATION: repo.read(SPECIFICATION) + "- More\n", PLAN: "{}"}).commit()
    assert start(repo, "T-1", "--profile", "gate.critical", "--plan") == ([], [TASK, SPECIFICATION, PLAN])
    assert repo.git("status", "--porcelain") == ""


def test_the_next_step_that_check_prints_leads_to_a_pass(project):
    repo = project("gate.critical").commit(FEATURE)
    step = repo.check().row("specification.satisfied")["next"]
    assert repo.gate(*shlex.split(step, comments=True)[1:]).status == 0
    repo.commit().check().blocks("specification-traced")
    path = SPECIFICATION.replace("T-1", "my-task")
    filled = repo.read(path).replace("test_that_shows_it", "test_double").replace("draft", "approved")
    repo.commit({path: filled}).approve().check().passes()


def test_a_plan_holds_once_the_work_begins(project):
    repo = project("gate.docs")
    start(repo, "T-1", "--plan")
    repo.commit().check().passes()
    repo.commit(FEATURE).check().blocks("plan-followed", "false")


def test_another_tasks_specification_keeps_its_name(project):
    repo = project("gate.critical", files=artifact("T-1", "specification", "draft"))
    assert start(repo, "T-1") == ([TASK, SPECIFICATION.replace("T-1", "T-1-2")], [])


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["../x"], "letters and digits"),
        (["T-1", "--profile", "gate.critcal"], "did you mean `gate.critical`?"),
        (["T-1", "--kind", "featur"], "did you mean `feature`?"),
        (["W-1", "--plan"], "write its plan with Weyaw"),
    ],
)
def test_a_refusal_writes_nothing(project, words, said):
    repo = project(files={f"{ACTIVE}/W-1/task-status.json": edited("task-status")})
    answer = repo.gate("start", *words)
    assert (answer.status, repo.git("status", "--porcelain")) == (2, "")
    assert said in answer.err
