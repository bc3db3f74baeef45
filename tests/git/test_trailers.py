"""Which lines of a commit message name a task or its kind."""

import pytest

from support.repos import CALC, FEATURE, task

REFACTOR = {"calc.py": CALC.replace("a + b", "b + a")}
PLACES = {
    "above a footer": "Swap\n\n{}\n\nGenerated with a tool\n",
    "above a closing keyword": "Swap\n\nWhy.\n\n{}\nCloses #12\n",
    "under the subject": "Swap\n{}\n",
    "in a squashed message with CRLF": "Swap (#3)\r\n\r\n* Swap\r\n\r\n{} \r\n\r\n* Tidy\r\n",
}


@pytest.mark.parametrize("place", PLACES)
def test_a_kind_and_a_task_are_read_anywhere(project, place):
    repo = project(files=task("T-1")).commit(REFACTOR, PLACES[place].format("Task-Kind: refactor"))
    assert repo.check("--no-run").json["task"]["kind"] == "refactor"
    repo.commit(message=PLACES[place].format("Task: T-1"))
    assert repo.check("--no-run").json["task"]["id"] == "T-1"


def test_a_kind_above_a_footer_still_needs_a_person(project):
    repo = project("gate.test-first").commit(REFACTOR, PLACES["above a footer"].format("Task-Kind: refactor"))
    assert list(repo.check().blockers) == ["relaxation-approved"]
    repo.approve().check().passes()


@pytest.mark.parametrize("line", ["Task: T-404", "Task-Kind: refactr"])
def test_a_mistyped_line_above_a_footer_is_reported(project, line):
    project().commit(FEATURE, PLACES["above a footer"].format(line)).check("--no-run").blocks("task-valid", "false")


def test_a_word_names_a_task_only_if_there_is_one(project):
    repo = project(files=task("cleanup")).commit(FEATURE, "Tidy\n\nTask: cleanup\n\nCloses #1")
    repo.commit(message="More\n\nTask: speed\n\nCloses #2")
    assert repo.check().passes().json["task"]["id"] == "cleanup"


def test_prose_and_examples_declare_nothing(project):
    repo = project(files=task("T-1")).commit(FEATURE)
    for message in (
        "Task: make it faster",
        "Task: cleanup",
        "Speed up\n\nTask: make it faster",
        "Speed up\n\nTask: performance\nIt was slow.",
        "Configure\n\njob:\n  task: build",
        "Configure\n\ntask: build-2\n\nis the new setting.",
        "Explain\n\nWrite a line such as\nTask-Kind: refactor in the message.",
        "Explain\n\n```text\nTask-Kind: refactor\nTask: T-1\n```",
        "Explain\n\nLike this:\n\n    Task-Kind: refactor\n\n\tTask: T-1",
        "Reply\n\n> Task-Kind: refactor",
    ):
        repo.commit(message=message)
    bound = repo.check().passes().json["task"]
    assert (bound["id"], bound["kind"]) == ("change", "feature")
