"""The event that started a GitHub Actions job."""

import json
import os
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from aep_gate.errors import GateError
from aep_gate.git.remotes import Access, Login

if TYPE_CHECKING:
    from aep_gate.forge.github.client import Client


@dataclass(frozen=True, slots=True)
class Event:
    kind: str
    """`pull_request` (reviews too), `merge_group` or `push`."""
    head: str
    head_branch: str = ""
    base_branch: str = ""
    base: str = ""
    """The commit to compare with, where the event itself says."""
    default_branch: str = ""
    number: int | None = None


def current_event() -> Event | None:
    """None outside a job, and for events that name no change."""
    path, name = os.environ.get("GITHUB_EVENT_PATH"), os.environ.get("GITHUB_EVENT_NAME", "")
    if not path:
        return None
    try:
        with open(path, "rb") as file:
            return _event(name, json.load(file))
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise GateError(f"cannot read the {name} event in {path}: {error!r}", "check GITHUB_EVENT_PATH") from None


def _event(name: str, payload: Any) -> Event | None:
    default = (payload.get("repository") or {}).get("default_branch", "")
    if pull := payload.get("pull_request"):
        # `base.sha` can be stale, so the base is found from the test merge or the branch.
        head, number = pull["head"], pull.get("number") or payload.get("number")
        return Event("pull_request", head.get("sha", ""), head.get("ref", ""), pull["base"]["ref"], "", default, number)
    if group := payload.get("merge_group"):
        queued = re.search(r"/pr-([0-9]+)-[0-9a-f]+$", group["head_ref"])
        base = group["base_ref"].removeprefix("refs/heads/")
        return Event("merge_group", group["head_sha"], "", base, group["base_sha"], default, queued and int(queued[1]))
    if name == "push" and payload.get("ref", "").startswith("refs/heads/") and payload.get("after", "").strip("0"):
        before = payload.get("before", "")
        branch = payload["ref"].removeprefix("refs/heads/")
        return Event("push", payload["after"], branch, "", before if before.strip("0") else "", default)
    return None


def _token() -> str:
    return (os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip()


def connect() -> "Client | None":
    """A client for the job's repository, or None if the job has no token."""
    api, repository = os.environ.get("GITHUB_API_URL"), os.environ.get("GITHUB_REPOSITORY")
    if not (api and repository and _token()):
        return None
    from aep_gate.forge.github.client import Client

    return Client(api, repository, _token())


def access() -> Access:
    """Lets git fetch with the job's token, so that the checkout need not leave it on disk for steps to read."""
    server = os.environ.get("GITHUB_SERVER_URL")
    return Access(login=Login(server, "x-access-token", _token())) if server and _token() else Access()
