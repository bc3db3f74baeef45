"""Where the gate's own repository is. It comes from a flag or from how the gate was installed, and is never guessed."""

import json
import os
import re
from contextlib import suppress
from importlib import metadata
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from aep_gate.errors import GateError
from aep_gate.git import setup
from aep_gate.git.repository import Repository

PLACEHOLDER = "_OWNER_/aep-gate@_COMMIT_"
"""No GitHub account can have that name, so a workflow that still holds it fails and runs nobody's code."""

_HOSTED = re.compile(r"(?:\w+://)?(?:[^/@]*@)?(\w[\w.-]*)(?::\d+(?=/))?[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?")
_GIVEN = re.compile(r"(?:git\+)?([\w/][\w.:/@%+~-]*)@(\w[\w./+-]*)")


class Origin(NamedTuple):
    url: str
    revision: str

    def action(self, project_url: str) -> str | None:
        """What follows `uses:`. An action comes from github.com, or from the server that the project is on."""
        own, project = _HOSTED.fullmatch(self.url), _HOSTED.fullmatch(project_url)
        return f"{own[2]}@{self.revision}" if own and own[1] in ("github.com", project and project[1]) else None


def given(text: str) -> Origin:
    found = _GIVEN.fullmatch(text)
    if not found or not re.search("[^/]/[^/]", found[1]):
        raise GateError("--source must name a repository and a revision", "write OWNER/REPO@REV or URL@REV")
    is_short = re.fullmatch(r"[\w-]+/[\w.-]+", found[1])
    return Origin(f"https://github.com/{found[1]}" if is_short else _without_secret(found[1]), found[2])


def installed() -> Origin | None:
    """From the record that installers keep of a direct URL (PEP 610)."""
    with suppress(metadata.PackageNotFoundError, GateError, ValueError, LookupError):
        record = json.loads(metadata.distribution("aep-gate").read_text("direct_url.json") or "{}")
        if record.get("vcs_info", {}).get("vcs") == "git":
            return Origin(_without_secret(record["url"]), record["vcs_info"]["commit_id"])
        if "dir_info" in record:
            return _of_clone(unquote(urlsplit(record["url"]).path))
    return None


def _of_clone(folder: str) -> Origin | None:
    """Only a commit that others can fetch is worth naming."""
    clone = Repository(folder)
    url, commit = setup.remote_url(clone), clone.head
    is_own = os.path.realpath(clone.root) == os.path.realpath(folder)
    if is_own and commit and ":" in url and not url.startswith("file:") and setup.is_published(clone, commit):
        return Origin(_without_secret(url), commit)
    return None


def _without_secret(url: str) -> str:
    return re.sub(r"^(https?://)[^/]*@", r"\1", url)
