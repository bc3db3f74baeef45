"""What the Action leaves behind: the step summary, outputs, one commit status and one comment."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from aep_gate.report.escape import plain

if TYPE_CHECKING:
    from aep_gate.forge.github.client import Client

_MARKER = "<!-- aep-gate report -->"
_DESCRIPTION_LIMIT = 140


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with open(path, "a", encoding="utf-8") as file:
            print(text, file=file)


def write_summary(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", markdown)


def write_outputs(outputs: Mapping[str, str]) -> None:
    _append("GITHUB_OUTPUT", "\n".join(f"{name}={plain(value)}" for name, value in outputs.items()))


def set_status(client: "Client", commit: str, context: str, state: str, description: str) -> None:
    # GitHub refuses a description with a character outside the Basic Multilingual Plane.
    text = "".join(character if ord(character) <= 0xFFFF else "?" for character in plain(description))
    status = {"state": state, "context": context, "description": text[:_DESCRIPTION_LIMIT]}
    server, repository, run = (os.environ.get(f"GITHUB_{name}") for name in ("SERVER_URL", "REPOSITORY", "RUN_ID"))
    if server and run:
        status["target_url"] = f"{server}/{repository}/actions/runs/{run}"
    client.request("POST", f"statuses/{commit}", status)


def keep_comment(client: "Client", number: int, markdown: str) -> None:
    """Edits the gate's own comment. Anyone can write the marker, so only a bot's comment is taken for it."""
    body = {"body": f"{_MARKER}\n{markdown}"}
    for comment in client.pages(f"issues/{number}/comments"):
        if (comment.get("body") or "").startswith(_MARKER) and (comment.get("user") or {}).get("type") == "Bot":
            client.request("PATCH", f"issues/comments/{int(comment['id'])}", body)
            return
    client.request("POST", f"issues/{number}/comments", body)
