"""The event that started a GitHub Actions job."""

import json
import re
from typing import Any, NamedTuple

from aep_gate.errors import GateError
from aep_gate.forge.change import Occasion, ProposedChange
from aep_gate.forge.github.environment import Job

BAD_SHAPE = (LookupError, TypeError, AttributeError, ValueError)
"""What reading JSON raises when it is not shaped as GitHub documents it."""
_BRANCHES = "refs/heads/"
_QUEUED = re.compile(r"/pr-([0-9]+)-[0-9a-f]+$")


class Event(NamedTuple):
    change: ProposedChange = ProposedChange()
    default_branch: str = ""
    number: int | None = None
    updated_at: str = ""
    """When the pull request had last changed."""
    is_from_fork: bool = False
    is_privileged: bool = False

    @property
    def commit(self) -> str:
        """The commit that GitHub expects a status on."""
        return self.change.queued_commit or self.change.head


def read_event(job: Job) -> Event:
    if job.event_path:
        try:
            with open(job.event_path, "rb") as file:
                return _event(job, json.load(file))
        except (OSError, *BAD_SHAPE) as error:
            message = f"cannot read the {job.event_name} event in {job.event_path}: {error!r}"
            raise GateError(message, "check GITHUB_EVENT_PATH") from None
    if _is_about_a_pull_request(job.event_name):
        message = f"the job is for a {job.event_name} event, and GITHUB_EVENT_PATH is not set"
        raise GateError(message, "pass that variable and its file on to the step or container that runs the gate")
    return Event()


def trunk_of(pull: Any) -> str:
    """The branch that a pull request's stack lands on. Empty if it is in no stack, or is the lowest of one."""
    stack = pull.get("stack")
    trunk: str = stack["base"]["ref"] if stack else ""
    return "" if trunk == pull["base"]["ref"] else trunk


def _is_about_a_pull_request(name: str) -> bool:
    return name.startswith("pull_request") or name == "merge_group"


def _event(job: Job, payload: Any) -> Event:
    default = (payload.get("repository") or {}).get("default_branch", "")
    if job.event_name == "merge_group" or payload.get("merge_group"):
        return _merge_group(payload["merge_group"], default)
    if _is_about_a_pull_request(job.event_name) or payload.get("pull_request"):
        return _pull_request(job, payload, default)
    if job.event_name == "push":
        return _push(payload, default)
    if job.event_name == "workflow_run":
        return Event(is_privileged=_is_a_fork(payload["workflow_run"].get("head_repository"), job))
    return Event()


def _pull_request(job: Job, payload: Any, default: str) -> Event:
    """`base.sha` is not read, because it can be stale."""
    pull = payload["pull_request"]
    head = pull["head"]
    change = ProposedChange(
        Occasion.PULL_REQUEST,
        head=head.get("sha", ""),
        head_branch=head.get("ref", ""),
        base_branch=pull["base"]["ref"],
        trunk=trunk_of(pull),
    )
    return Event(
        change,
        default,
        number=pull.get("number") or payload.get("number"),
        updated_at=pull.get("updated_at", ""),
        is_from_fork="repo" in head and _is_a_fork(head["repo"], job),
        is_privileged=job.event_name == "pull_request_target",
    )


def _is_a_fork(repository: Any, job: Job) -> bool:
    """Its `fork` field would not do: that is true also when the job's own repository is a fork of some other."""
    # GitHub gives null for a fork that has been deleted.
    if repository is None:
        return True
    name: str = repository.get("full_name", "")
    return name.casefold() != job.repository.casefold()


def _merge_group(group: Any, default: str) -> Event:
    change = ProposedChange(
        Occasion.MERGE_QUEUE,
        head=group["head_sha"],
        base_branch=group["base_ref"].removeprefix(_BRANCHES),
        base_commit=group["base_sha"],
        queued_commit=group["head_sha"],
    )
    # A merge group names its pull request only in the name of its temporary branch.
    queued = _QUEUED.search(group["head_ref"])
    return Event(change, default, number=int(queued[1]) if queued else None)


def _push(payload: Any, default: str) -> Event:
    ref = payload.get("ref", "")
    after = _commit(payload.get("after", ""))
    if not (ref.startswith(_BRANCHES) and after):
        return Event()
    before = _commit(payload.get("before", ""))
    return Event(ProposedChange(Occasion.PUSH, after, ref.removeprefix(_BRANCHES), base_commit=before), default)


def _commit(sha: str) -> str:
    """An id of all zeros stands for no commit: before a branch was created, or after it was deleted."""
    return sha if sha.strip("0") else ""
