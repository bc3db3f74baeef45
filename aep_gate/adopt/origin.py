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

_HOSTED = re.compile(
    r"(?:\w+://)?(?:[^/@]*@)?"  # A scheme and a user.
    r"(?P<host>\w[\w.-]*)(?::\d+(?=/))?[:/]"
    r"(?P<name>[\w.-]+/[\w.-]+?)(?:\.git)?/?"
)
_GIVEN = re.compile(r"(?:git\+)?(?P<repository>[\w/][\w.:/@%+~-]*)@(?P<revision>\w[\w./+-]*)")


class Origin(NamedTuple):
    url: str
    revision: str

    def action(self, project_url: str) -> str | None:
        """What follows `uses:`. An action comes from github.com, or from the server that the project is on."""
        hosts = ["github.com"]
        if project := _HOSTED.fullmatch(project_url):
            hosts.append(project["host"])
        own = _HOSTED.fullmatch(self.url)
        if own and own["host"] in hosts:
            return f"{own['name']}@{self.revision}"
        return None


def given(text: str) -> Origin:
    found = _GIVEN.fullmatch(text)
    if not found or not re.search("[^/]/[^/]", found["repository"]):
        raise GateError("--source must name a repository and a revision", "write OWNER/REPO@REV or URL@REV")
    repository, revision = found.groups()
    if re.fullmatch(r"[\w-]+/[\w.-]+", repository):
        return Origin(f"https://github.com/{repository}", revision)
    return Origin(_without_secret(repository), revision)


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
    """The remote and commit of the clone that the gate was installed from, if others can fetch that commit."""
    clone = Repository(folder)
    url, commit = setup.remote_url(clone), clone.head
    # A copy of the gate's source inside another repository would give that repository's remote.
    is_own = os.path.realpath(clone.root) == os.path.realpath(folder)
    is_on_a_server = ":" in url and not url.startswith("file:")
    if is_own and is_on_a_server and commit and setup.is_published(clone, commit):
        return Origin(_without_secret(url), commit)
    return None


def _without_secret(url: str) -> str:
    return re.sub(r"^(https?://)[^/]*@", r"\1", url)
