"""Cargo projects and workspaces."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from aep_gate.languages.automation import Automation
from aep_gate.languages.shell import only, without
from aep_gate.languages.survey import Stack, Survey, Tool, strings, table
from aep_gate.languages.workspaces import Package, Workspace, member_folders

_MANIFEST = "Cargo.toml"
_SHARED = (_MANIFEST, "Cargo.lock", "rust-toolchain.toml", "rust-toolchain", ".cargo/config.toml")
_PINS_A_VERSION = re.compile(r"[0-9]\.[0-9]|nightly-[0-9]")
_DEPENDENCY_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")


def detect(survey: Survey) -> Stack | None:
    if not survey.has(_MANIFEST):
        return None
    automation = Automation.of(survey)
    own = next(iter(automation.calls("cargo", "test") + automation.calls("cargo", "nextest", "run")), ())
    members = _members(survey)
    if len(members) > 1:
        # A named feature belongs to one member.
        tests = _for_each_member(survey, members, only(own, flags="--all-features|--locked"))
    else:
        options = only(own, flags="--all-features|--locked", valued="--features|-F")
        tests = [Tool("cargo test", ("cargo", "test", "--workspace", *options))]
    clippy = _clippy(automation)
    if clippy is None:
        return Stack(tuple(tests))
    if not _PINS_A_VERSION.search(survey.text("rust-toolchain.toml", "rust-toolchain")):
        # Each release of clippy has new lints, so a laptop, CI and `backtest` would each judge by other ones.
        clippy = clippy._replace(left_out_because="no rust-toolchain.toml pins its version")
    # GitHub's runners come with rustup, which honours rust-toolchain.toml.
    return Stack(tuple(tests), (clippy,), ({"run": "rustup component add clippy"},))


def _clippy(automation: Automation) -> Tool | None:
    for arguments in automation.calls("cargo", "clippy"):
        if "--fix" not in arguments:
            own = without(arguments, valued="--message-format|--color")
            return Tool("clippy", ("cargo", "clippy", *own), is_optional=True)
    return None


def _for_each_member(survey: Survey, members: list[Package], options: list[str]) -> list[Tool]:
    workspace = Workspace.of(survey, members, _SHARED, (".rs",))
    tools = []
    for member in members:
        # In the root, cargo would test the workspace's default members.
        chosen = () if member.folder else ("--package", *member.names)
        tools.append(workspace.placed(Tool("cargo test", ("cargo", "test", *chosen, *options)), member))
    return tools


def _members(survey: Survey) -> list[Package]:
    root = survey.settings(_MANIFEST)
    if "workspace" not in table(root):
        return []
    workspace = table(root, "workspace")
    excluded = [posixpath.normpath(path) for path in strings(workspace.get("exclude"))]
    waiting = ["", *member_folders(survey, _MANIFEST, strings(workspace.get("members")), excluded)]
    members: dict[str, Package] = {}
    while waiting:
        folder = waiting.pop(0)
        manifest = survey.within(folder).settings(_MANIFEST)
        name = table(manifest, "package").get("name")
        if folder in members or not isinstance(name, str):
            continue
        needs = set()
        for needed, place in _dependencies(manifest, folder, workspace):
            needs.add(needed)
            # A path dependency is a member even if `members` does not list it.
            if place and not f"{place}/".startswith(tuple(f"{path}/" for path in excluded)):
                waiting.append(place)
        members[folder] = Package(folder, frozenset({name}), frozenset(needs))
    return list(members.values())


def _dependencies(manifest: Any, folder: str, workspace: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """The name of each, and its folder if it has one in the repository."""
    declared: list[tuple[str, Any]] = []
    for holder in (manifest, *table(manifest, "target").values()):
        for kind in _DEPENDENCY_TABLES:
            declared += table(holder, kind).items()
    for key, entry in declared:
        is_inherited = table(entry).get("workspace")
        details = table(workspace, "dependencies", key) if is_inherited else table(entry)
        start = "" if is_inherited else folder
        place = posixpath.normpath(posixpath.join(start, str(details["path"]))) if "path" in details else ""
        yield str(details.get("package", key)), place
