"""What the Action leaves behind: the step summary, outputs, the report, one commit status and one comment."""

import os
import tempfile
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from aep_gate.forge.github.api import Api
from aep_gate.forge.github.environment import Job
from aep_gate.forge.github.event import Event
from aep_gate.forge.protocol import ForgeError, State
from aep_gate.report.escape import plain

if TYPE_CHECKING:
    from aep_gate.forge.github.client import Client

_MARKER = "<!-- aep-gate report -->"
_DESCRIPTION_LIMIT = 140


class GitHubPublisher:
    def __init__(self, job: Job, event: Event, api: Api) -> None:
        self._job = job
        self._event = event
        self._api = api
        self.is_read_only = event.is_from_fork and not event.is_privileged

    def set_status(self, name: str, state: State, description: str) -> None:
        job = self._job
        status = {"state": state.value, "context": name, "description": _description(description)}
        if job.server_url and job.run_id:
            status["target_url"] = f"{job.server_url}/{job.repository}/actions/runs/{job.run_id}"
        with self._api.asking() as client:
            if state is State.SUCCESS and self._event.change.trunk:
                self._refuse_a_shared_head(client)
            client.request("POST", f"statuses/{self._event.commit}", status)

    def _refuse_a_shared_head(self, client: "Client") -> None:
        """A layer of a stack is judged without the layers below it, and its status has the trunk's name.

        A status belongs to a commit. On a pull request that takes the same commit straight to the trunk, this one
        would let those layers in unjudged.
        """
        from aep_gate.forge.github.reviews import open_pull_requests_headed_by

        event = self._event
        for pull in open_pull_requests_headed_by(client, event.commit):
            # The event's own pull request counts too if it has changed since, because a re-run replays an old event.
            is_as_judged = pull["number"] == event.number and pull.get("updated_at", "") == event.updated_at
            base = pull["base"]["ref"]
            if not is_as_judged and base != event.change.base_branch:
                raise ForgeError(
                    f"this commit was judged against {event.change.base_branch}, "
                    f"and pull request {pull['number']} would merge it into {base}",
                    "re-run the newest job of this pull request, and close any other that has the same head",
                )

    def keep_comment(self, markdown: str) -> None:
        body = {"body": f"{_MARKER}\n{markdown}"}
        comments = f"issues/{self._event.number}/comments"
        with self._api.asking() as client:
            for comment in client.pages(comments):
                if _is_the_gates(comment):
                    client.request("PATCH", f"issues/comments/{int(comment['id'])}", body)
                    return
            client.request("POST", comments, body)

    def write_summary(self, markdown: str) -> None:
        _append(self._job.summary_path, markdown)

    def write_outputs(self, outputs: Mapping[str, str]) -> None:
        _append(self._job.outputs_path, "\n".join(f"{name}={plain(value)}" for name, value in outputs.items()))

    def keep_report(self, json: str) -> str:
        folder = tempfile.mkdtemp(prefix="aep-gate-report-", dir=self._job.temporary_folder or None)
        path = os.path.join(folder, "report.json")
        with open(path, "w", encoding="utf-8") as file:
            file.write(json)
        return path


def _description(text: str) -> str:
    """GitHub refuses a long description, and one with a character outside the Basic Multilingual Plane."""
    shortened = plain(text)[:_DESCRIPTION_LIMIT]
    return "".join(character if ord(character) <= 0xFFFF else "?" for character in shortened)


def _is_the_gates(comment: Any) -> bool:
    """Anyone can write the marker, so only a bot's comment is taken for the gate's."""
    author = comment.get("user") or {}
    text = comment.get("body") or ""
    return bool(text.startswith(_MARKER) and author.get("type") == "Bot")


def _append(path: str, text: str) -> None:
    if path:
        with open(path, "a", encoding="utf-8") as file:
            print(text, file=file)
