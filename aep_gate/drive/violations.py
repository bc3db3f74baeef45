"""Holds what an llm step really wrote, as git sees it, to the policy that the guard applied to its tool calls."""

from collections.abc import Iterator

from aep_gate.git.change import Change, FileChange
from aep_gate.guard import edits
from aep_gate.guard.policy import Policy, Refusal, plan_targets, refuses_write


def violations(change: Change, policy: Policy, root: str) -> Iterator[tuple[str, Refusal]]:
    plan = plan_targets(root, policy.task)
    for file in change.files:
        before, after = change.content(file.old), change.content(file.new)
        is_in_place = bool(file.old and file.new) and len(file.paths) == 1
        whole = not is_in_place or edits.replaces(before, after)
        for path in file.paths:
            if refusal := refuses_write(policy, path, plan, whole=whole):
                yield path, refusal
            elif is_in_place and _crosses(change, file, before, after):
                yield path, edits.CROSSES


def _crosses(change: Change, file: FileChange, before: bytes, after: bytes) -> bool:
    """Whether the line that closed the front matter is gone, or no longer the one that closes it."""
    old, new = (edits.closing_fence(file.paths[0], content) for content in (before, after))
    if not old or not new:
        return bool(old)
    was_at, is_at = before.count(b"\n", 0, old[0]) + 1, after.count(b"\n", 0, new[0]) + 1
    return was_at in change.lines(file, "-") or is_at in change.lines(file, "+")
