"""The check settings in `Cargo.toml`."""

from aep_gate.languages.language import Restored
from aep_gate.languages.manifests import put_back, read_toml, write_toml

_FOR_TESTS = (
    *("test", "package.autotests", "lib.test", "lib.doctest", "lib.harness", "features.default"),
    *("profile.test", "profile.dev.debug-assertions", "profile.dev.overflow-checks"),
    *("workspace.default-members", "workspace.exclude"),
)
_FOR_LINTERS = ("lints", "workspace.lints")


def with_settings_of(name: str, new: bytes, old: bytes) -> Restored | None:
    if not old:
        # A new crate has no tests of the base to hide.
        return None
    table, old_table = read_toml(new), read_toml(old)
    for_tests = put_back(table, old_table, _FOR_TESTS)
    for_linters = put_back(table, old_table, _FOR_LINTERS)
    # A member that leaves the workspace takes its tests along. One that joins it may be needed to build the others.
    members = table.get("workspace", {}).get("members", [])
    dropped = [member for member in old_table.get("workspace", {}).get("members", []) if member not in members]
    if dropped:
        table.setdefault("workspace", {})["members"] = [*members, *dropped]
    if not (for_tests or for_linters or dropped):
        return None
    return Restored(write_toml(table), bool(for_tests or dropped))
