"""The words for the agent and for its user. `NextStep.otherwise` needs a person's approval, and is never among them."""

from collections.abc import Iterator, Sequence

from aep_gate.agents.answers import CHECK, Answer, not_judged
from aep_gate.errors import GateError
from aep_gate.report.escape import plain
from aep_gate.report.summary import count, first, listed
from aep_gate.verdict import Finding, NextStep, Row

_ENTRIES_SHOWN = 4
_FINDINGS_SHOWN = 5
_LONGEST_LINE = 400
_LONGEST_PART = 2500
"""In characters. The message has two parts, and Codex passes on about 2,500 tokens."""

_FIX = "aep-gate would block this work. Fix this before you stop:"
_HOW = (
    "Put the work right, and leave the existing tests, the checks and the rules as strict as they are. "
    "If that would go against what the user asked for, or the fault is not yours, tell the user."
)
_CHANGED = "aep-gate found that this work changes what the existing tests or checks expect:"
_RESTORE = (
    "Restore each one and make the code meet it. "
    "Only if the user asked for the new behaviour, tell them which expectation changed and why."
)
_LAST = "This is the last try. If anything above is still wrong when you stop, say so in your answer."


def to_the_agent(to_fix: Sequence[Row], expectations: Sequence[Finding], *, is_last: bool) -> str:
    paragraphs = []
    if expectations:
        items = [f"- {text}" for text in first(expectations, _FINDINGS_SHOWN)]
        paragraphs.append("\n".join((_CHANGED, *_fitted(items), _RESTORE)))
    if to_fix:
        paragraphs.append("\n".join((_FIX, *_fitted(list(_entries(to_fix))), _HOW)))
    if is_last:
        paragraphs.append(_LAST)
    return "\n\n".join(paragraphs)


def out_of_tries(rows: Sequence[Row], tries: int) -> Answer:
    unmet = _one_line(listed(dict.fromkeys(map(_heading, rows))))
    sent_back = f"aep-gate sent the agent back {count(tries, 'time')}, and has let it stop."
    return Answer(to_the_user=f"{sent_back} Still not met: {unmet}. `{CHECK}` shows more.")


def could_not_run(rows: Sequence[Row]) -> Answer:
    causes = listed(dict.fromkeys(row.seen or row.requirement for row in rows))
    return not_judged(GateError(causes, f"`{CHECK}` shows more"))


def _entries(rows: Sequence[Row]) -> Iterator[str]:
    """Rows that one step clears are one entry."""
    by_step: dict[NextStep | None, list[Row]] = {}
    for row in rows:
        by_step.setdefault(row.next, []).append(row)
    for step, together in list(by_step.items())[:_ENTRIES_SHOWN]:
        explained = [row for row in together if row.seen or row.findings] or together
        headings = dict.fromkeys(map(_heading, explained))
        yield from (f"- Not met: {text}" for text in first(list(headings), _ENTRIES_SHOWN))
        findings = dict.fromkeys(finding for row in together for finding in row.findings)
        yield from (f"    {text}" for text in first(list(findings), _FINDINGS_SHOWN))
        if step:
            command = CHECK if step.only_checks_again else step.command
            yield f"  Next: {command}  # {step.remark}" if step.remark else f"  Next: {command}"
    if len(by_step) > _ENTRIES_SHOWN:
        yield f"- and more, which `{CHECK}` lists"


def _heading(row: Row) -> str:
    if row.seen:
        return f"{row.title or row.requirement} ({row.seen})"
    return f"{row.title} ({row.requirement})" if row.title else row.requirement


def _fitted(lines: Sequence[str]) -> Iterator[str]:
    room = _LONGEST_PART
    for line in map(_one_line, lines):
        room -= len(line)
        if room < 0:
            yield f"- and more, which `{CHECK}` lists"
            return
        yield line


def _one_line(text: str) -> str:
    """A test's name or output cannot begin a line of its own, and so pass for the gate's words."""
    shown = plain(text)
    return shown if len(shown) <= _LONGEST_LINE else f"{shown[:_LONGEST_LINE]}..."
