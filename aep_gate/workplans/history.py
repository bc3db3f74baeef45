"""How a task's files may change between two trees."""

from collections.abc import Iterator

from aep_gate.documents.files import Tree
from aep_gate.verdict import Problem
from aep_gate.workplans.layout import TaskFolder
from aep_gate.workplans.reading import Node, load

_MIGRATION, _RETIREMENT = "worktree_migration", "worktree_retirement"
_PROVENANCE = ("agent_runtime", "workflow_runtime")
_RESTORE = "restore it as it is on the base"


def check_history(base: Tree, was: TaskFolder, head: Tree, now: TaskFolder) -> Iterator[Problem]:
    for name, check in (("task-config.json", _config), ("blueprint-update.json", _candidates)):
        yield from check(load(base, f"{was.path}/{name}"), load(head, f"{now.path}/{name}"))


def _changed(old: Node, new: Node) -> list[str]:
    return [key for key in {**old.mapping, **new.mapping} if old.get(key).value != new.get(key).value]


def _has_worktree(config: Node) -> bool | None:
    spellings = (config.get("worktree").get("enabled"), config.get("worktree_enabled", "worktree"))
    return next((each.value for each in spellings if isinstance(each.value, bool)), None)


def _config(old: Node, new: Node) -> Iterator[Problem]:
    before, after = old.get(_RETIREMENT), new.get(_RETIREMENT)
    completes = (before.get("status").text, after.get("status").text) == ("in_progress", "completed")
    if before.value and set(_changed(before, after)) - ({"status", "completed_at"} if completes else set()):
        yield after.problem("retirement_undone", "a retirement can only go on to `completed`", _RESTORE)
    if not old.get("frozen_at").value:
        return
    if not new.mapping:
        yield new.problem("frozen_config_changed", "the frozen settings are gone", _RESTORE)
        return
    migrates = (
        not old.get(_MIGRATION).value
        and bool(new.get(_MIGRATION).value)
        and _has_worktree(old) is not True
        and _has_worktree(new) is not False
    )
    events = old.get("events").value or []
    for key in _changed(old, new):
        if key == _RETIREMENT:
            is_allowed = _has_worktree(new) is not False
        elif key == "events":
            is_allowed = [event.value for event in new.get(key).items][: len(old.get(key).items)] == events
        else:
            is_allowed = key in _PROVENANCE or (migrates and key.startswith("worktree"))
        if not is_allowed:
            yield new.get(key).problem("frozen_config_changed", f"`{key}` changed after the freeze", _RESTORE)


def _candidates(old: Node, new: Node) -> Iterator[Problem]:
    listed = new.get("blueprint_candidates")
    by_id = {candidate.get("id").text: candidate for candidate in listed.items}
    for before in old.get("blueprint_candidates").items:
        name, was = before.get("id").text, before.get("status").text
        after = by_id.get(name, listed)
        now = after.get("status").text
        if was in ("applied", "rejected") and now != was:
            message = f"candidate `{name}` was {was}, and is now {now or 'gone'}"
            yield after.get("status").problem("decision_reversed", message, _RESTORE)
        elif now in ("applied", "rejected"):
            for key in (key for key in _changed(before, after) if key != "status"):
                message = f"`{key}` of candidate `{name}` changed, and it is {now}"
                yield after.get(key).problem("candidate_changed", message, f"{_RESTORE}, and propose a new candidate")
