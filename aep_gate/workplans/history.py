"""How a task's files may change between the base and the branch."""

from collections.abc import Iterator

from aep_gate.documents.files import Tree
from aep_gate.verdict import Problem
from aep_gate.workplans.layout import BLUEPRINT_UPDATE, TASK_CONFIG, TaskFolder
from aep_gate.workplans.node import Node
from aep_gate.workplans.reading import load

_MIGRATION = "worktree_migration"
_RETIREMENT = "worktree_retirement"
_RUNTIME_KEYS = ("agent_runtime", "workflow_runtime")
_DECIDED = ("applied", "rejected")
_RESTORE = "restore it as it is on the base"


def check_history(base: Tree, old_folder: TaskFolder, head: Tree, new_folder: TaskFolder) -> Iterator[Problem]:
    old_config = load(base, old_folder.file(TASK_CONFIG))
    new_config = load(head, new_folder.file(TASK_CONFIG))
    yield from _check_retirement(old_config.get(_RETIREMENT), new_config.get(_RETIREMENT))
    if old_config.get("frozen_at").value:
        yield from _check_frozen(old_config, new_config)

    old_update = load(base, old_folder.file(BLUEPRINT_UPDATE))
    new_update = load(head, new_folder.file(BLUEPRINT_UPDATE))
    yield from _check_candidates(old_update.get("blueprint_candidates"), new_update.get("blueprint_candidates"))


def _changed_keys(old: Node, new: Node) -> list[str]:
    keys = {**old.mapping, **new.mapping}
    return [key for key in keys if old.get(key).value != new.get(key).value]


def _check_retirement(old: Node, new: Node) -> Iterator[Problem]:
    if not old.value:
        return
    completes = old.get("status").text == "in_progress" and new.get("status").text == "completed"
    allowed = {"status", "completed_at"} if completes else set()
    if not allowed.issuperset(_changed_keys(old, new)):
        yield new.problem("retirement_undone", "a retirement can only go on to `completed`", _RESTORE)


def _check_frozen(old: Node, new: Node) -> Iterator[Problem]:
    if not new.mapping:
        yield new.problem("frozen_config_changed", "the frozen settings are gone", _RESTORE)
        return
    for key in _changed_keys(old, new):
        if not _may_change(key, old, new):
            yield new.get(key).problem("frozen_config_changed", f"`{key}` changed after the freeze", _RESTORE)


def _may_change(key: str, old: Node, new: Node) -> bool:
    """Whether this key of a frozen task-config.json may change as it did."""
    if key in _RUNTIME_KEYS:
        return True
    if key == _RETIREMENT:
        return _has_worktree(new) is not False
    if key == "events":
        return _only_appends(old.get(key), new.get(key))
    return key.startswith("worktree") and _migrates_to_a_worktree(old, new)


def _only_appends(old: Node, new: Node) -> bool:
    kept = [entry.value for entry in new.items[: len(old.items)]]
    return kept == (old.value or [])


def _migrates_to_a_worktree(old: Node, new: Node) -> bool:
    """A task may migrate once, and only from having no worktree to having one."""
    if old.get(_MIGRATION).value or not new.get(_MIGRATION).value:
        return False
    return _has_worktree(old) is not True and _has_worktree(new) is not False


def _has_worktree(config: Node) -> bool | None:
    """None if the settings do not say, in any of the spellings that the gate knows."""
    for setting in (config.get("worktree").get("enabled"), config.get("worktree_enabled", "worktree")):
        if isinstance(setting.value, bool):
            return setting.value
    return None


def _check_candidates(old_list: Node, new_list: Node) -> Iterator[Problem]:
    by_id = {candidate.get("id").text: candidate for candidate in new_list.items}
    for old in old_list.items:
        name = old.get("id").text
        # A candidate that is gone is reported at the list that held it.
        new = by_id.get(name, new_list)
        old_status = old.get("status").text
        new_status = new.get("status").text
        if old_status in _DECIDED and new_status != old_status:
            message = f"candidate `{name}` was {old_status}, and is now {new_status or 'gone'}"
            yield new.get("status").problem("decision_reversed", message, _RESTORE)
        elif new_status in _DECIDED:
            for key in _changed_keys(old, new):
                if key != "status":
                    message = f"`{key}` of candidate `{name}` changed, and it is {new_status}"
                    yield new.get(key).problem("candidate_changed", message, f"{_RESTORE}, and propose a new candidate")
