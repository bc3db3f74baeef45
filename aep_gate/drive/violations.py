"""Checks what an llm step really wrote, as git sees it, against the policy that the guard applied to its tool calls."""

from collections.abc import Iterator

from aep_gate.documents.yaml_errors import line_at
from aep_gate.git.change import Change, FileChange
from aep_gate.guard import edits
from aep_gate.guard.policy import Policy, Refusal, plan_targets, refuses_write


def violations(change: Change, policy: Policy, root: str) -> Iterator[tuple[str, Refusal]]:
    """Each path that the step should not have written, with the reason."""
    work_plan = plan_targets(root, policy.task)
    for file in change.files:
        before = change.content(file.old)
        after = change.content(file.new)
        is_edited = file.old is not None and file.new is not None and file.old.path == file.new.path
        # Adding, deleting or renaming a file writes all of it, and so does an edit that leaves nothing of it.
        is_whole_write = not is_edited or edits.replaces(before, after)
        for path in file.paths:
            if refusal := refuses_write(policy, path, work_plan, whole=is_whole_write):
                yield path, refusal
            elif is_edited and _crosses_front_matter(change, file, before, after):
                yield path, edits.CROSSES


def _crosses_front_matter(change: Change, file: FileChange, before: bytes, after: bytes) -> bool:
    """Whether the line that closed the front matter is gone, or is no longer the one that closes it."""
    (path,) = file.paths
    old_line = _closing_line(path, before)
    new_line = _closing_line(path, after)
    if old_line is None:
        return False
    if new_line is None:
        return True
    return old_line in change.lines(file, "-") or new_line in change.lines(file, "+")


def _closing_line(path: str, content: bytes) -> int | None:
    fence = edits.closing_fence(path, content)
    if fence is None:
        return None
    start, _ = fence
    return line_at(content, start)
