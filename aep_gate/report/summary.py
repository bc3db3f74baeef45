"""The sentences that every rendering shares."""

from collections.abc import Iterable, Iterator, Sequence

from aep_gate.verdict import Truth, Verdict


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def headline(verdict: Verdict) -> tuple[Truth, str]:
    """The verdict in one line. What was waived or only advised is tallied apart from what holds."""
    rows, blockers = verdict.rows, verdict.blockers
    wrong = sum(row.truth is Truth.FALSE for row in blockers)
    tally = {
        "failing": wrong,
        "not observed": len(blockers) - wrong,
        "met": sum(row.truth is Truth.TRUE and not row.advisory for row in rows),
        "waived": sum(row.waived for row in rows),
        "advisory": sum(row.advisory for row in rows),
    }
    truth = Truth.TRUE if verdict.complete else Truth.FALSE if wrong else Truth.UNKNOWN
    counts = ", ".join(f"{number} {word}" for word, number in tally.items() if number)
    return truth, f"{'Complete' if verdict.complete else 'Blocked'}: {counts}"


def context(verdict: Verdict) -> list[str]:
    diff = verdict.diff
    profiles = f" under {', '.join(verdict.profiles)}" if verdict.profiles else ""
    # The walk can end while one of the gate's own rows still blocks.
    profiles += f", in state {verdict.state}" if verdict.state not in ("", "complete") else ""
    change = f"{count(diff.files_changed, 'file')}, +{diff.lines_added} -{diff.lines_removed} against {verdict.base}"
    bound = "" if verdict.bound_by == "implicit" else f", by {verdict.bound_by}"
    return [f"Task {verdict.task_id} ({verdict.task_kind}{bound}){profiles}", f"{change}; rules: {verdict.rules}"]


def lists(verdict: Verdict) -> Iterator[tuple[str, Sequence[str]]]:
    """What a reviewer should see whether or not the change is complete."""
    titled = {
        "Relaxations": verdict.relaxations,
        "Waivers": verdict.waivers,
        "Red to green": verdict.red_to_green,
        "Tests removed": verdict.removed_tests,
        "Tests newly skipped": verdict.skipped_tests,
    }
    return ((title, items) for title, items in titled.items() if items)


def first(items: Sequence[object], limit: int) -> list[str]:
    return [*map(str, items[:limit]), *([f"and {len(items) - limit} more"] if len(items) > limit else [])]


def listed(names: Iterable[object], limit: int = 3) -> str:
    """Some names in a sentence."""
    every = list(names)
    shown = first(every, limit)
    return f"{', '.join(shown[:-1])} {shown[-1]}" if len(every) > limit else ", ".join(shown)
