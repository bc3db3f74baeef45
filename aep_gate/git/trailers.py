"""What commit messages say: who wrote them, and their `Task:` and `Task-Kind:` lines.

Such a line may stand anywhere, and holds one word after its key. Lines that Markdown would show as code are examples,
and are not read.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

_TASK_LINE = re.compile(r" {0,3}(task|task-kind)\s*:\s*([A-Za-z0-9][\w./-]*)", re.IGNORECASE)
_ANY_TRAILER = re.compile(r"[\w-]+[ \t]*:.*|\s+\S.*|\(cherry picked from .*")
_NUMBERED_ID = re.compile(r"[A-Za-z][\w./]*-[0-9]+")
_CO_AUTHOR = re.compile(r"(?im)^co-authored-by:[^<\n]*<([^>\n]*)>")
_FENCE = re.compile(r" {0,3}(```|~~~)[^`]*")


class Message(NamedTuple):
    author: str
    """An e-mail address."""
    text: str

    @property
    def writers(self) -> list[str]:
        """The addresses of its author and of its co-authors."""
        return [self.author, *_CO_AUTHOR.findall(self.text)]


class TaskLine(NamedTuple):
    key: str
    """`task` or `task-kind`."""
    value: str
    may_be_prose: bool
    """True for a line such as `task: build` in the middle of a message, which counts only if there is such a task."""


def newest_task_lines(messages: Sequence[Message], is_a_task: Callable[[str], bool]) -> dict[str, str]:
    """By lower-case key. `messages` are newest first, and `is_a_task` tells a task's id from a word."""
    found: dict[str, str] = {}
    for message in messages:
        for line in reversed(task_lines(message.text)):
            if line.key not in found and (not line.may_be_prose or is_a_task(line.value)):
                found[line.key] = line.value
    return found


def task_lines(message: str) -> list[TaskLine]:
    """In the order of the message."""
    if "task" not in message.lower():
        return []
    lines = [line.rstrip() for line in message.strip().split("\n")]
    fenced = _fenced(lines)
    trailers_start = _start_of_trailers(lines)
    found = []
    for number, line in enumerate(lines):
        matched = _TASK_LINE.fullmatch(line)
        if not matched or number in fenced:
            continue
        key, value = matched[1].lower(), matched[2]
        is_a_trailer = number >= trailers_start and not line.startswith(" ")
        names_an_id = matched[1] == "Task" and _NUMBERED_ID.fullmatch(value)
        may_be_prose = key == "task" and not is_a_trailer and not names_an_id
        found.append(TaskLine(key, value, may_be_prose))
    return found


def _fenced(lines: Sequence[str]) -> set[int]:
    """The numbers of the lines in code blocks. A fence that is never closed hides nothing."""
    inside: set[int] = set()
    opened_at, mark = 0, ""
    for number, line in enumerate(lines):
        fence = _FENCE.fullmatch(line)
        if fence and not mark:
            opened_at, mark = number, fence[1]
        elif fence and fence[1] == mark:
            inside.update(range(opened_at, number))
            mark = ""
    return inside


def _start_of_trailers(lines: Sequence[str]) -> int:
    """Where the closing paragraphs that hold only `Key: value` lines begin. The first paragraph is never one."""
    start = len(lines)
    for number in reversed(range(len(lines))):
        if not lines[number]:
            start = number + 1
        elif not _ANY_TRAILER.fullmatch(lines[number]):
            break
    return start
