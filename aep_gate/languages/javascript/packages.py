"""The packages of an npm, pnpm or Yarn project: their scripts, their programs and what must be built."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from aep_gate.languages.automation import yaml_in
from aep_gate.languages.javascript import JavaScript
from aep_gate.languages.shell import Command, commands_in
from aep_gate.languages.survey import Survey, strings, table
from aep_gate.languages.workspaces import Package, found_in_code, member_folders

MANIFEST = "package.json"
_DEPENDENCY_KEYS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_IMPORT = r"""(?:\bfrom|\bimport|\brequire)[\s(]*["']"""
_CALL = re.compile(r"(?:npm|pnpm|yarn|node)(?: -s| --silent)?(?: run| run-script| --run)?(?: -s| --silent)? ([\w:.-]+)")
_BIN = "node_modules/.bin"
_MOST_COMMANDS = 50


def manager_of(root: Survey) -> str:
    named = str(table(root.settings(MANIFEST)).get("packageManager")).partition("@")[0]
    if named == "pnpm" or root.has("pnpm-lock.yaml", "pnpm-workspace.yaml"):
        return "pnpm"
    return "yarn" if named == "yarn" or root.has("yarn.lock", ".yarnrc.yml") else "npm"


class NodePackage:
    def __init__(self, root: Survey, folder: str = "") -> None:
        self._root = root
        self.folder = folder
        self.files = root.within(folder)
        self.manifest = table(self.files.settings(MANIFEST))
        self.name = str(self.manifest.get("name", ""))
        self.manager = manager_of(root)
        lines = table(self.manifest, "scripts")
        # `npm init` writes a test script that only fails.
        self.scripts = {name: str(line) for name, line in lines.items() if "no test spec" not in str(line)}
        self.declared: dict[str, Any] = {}
        for key in _DEPENDENCY_KEYS:
            self.declared.update(table(self.manifest, key))

    def members(self) -> list["NodePackage"]:
        listed = self.manifest.get("workspaces")
        globs = strings(listed) or strings(table(listed).get("packages"))
        globs = strings(yaml_in(self.files, "pnpm-workspace.yaml").get("packages")) or globs
        return [NodePackage(self._root, folder) for folder in member_folders(self._root, MANIFEST, globs)]

    def in_its_workspace(self) -> Package:
        needs = found_in_code(self.files, JavaScript.endings, rf"{_IMPORT}((?:@[\w.-]+/)?\w[\w.-]*)")
        needs.update(self.declared)
        # pnpm lets a dependency have another name, as in `"ui": "workspace:@acme/ui@*"`.
        needs.update(re.findall(r"workspace:(@?[\w./-]+)@", str(self.declared)))
        return Package(self.folder, frozenset({self.name}), frozenset(needs))

    def program(self, name: str, package: str = "") -> tuple[str, ...]:
        """The words that start an installed program from this folder. `package` holds it, if its name is another."""
        is_its_own = not self.folder or (package or name) in self.declared
        if self._root.has(".yarnrc.yml"):
            # Yarn 2 and later may have no node_modules.
            return ("yarn", "run", name) if is_its_own else ("yarn", "run", "--top-level", name)
        if self.folder and self.manager == "npm":
            # npm installs in the root, unless the members need different versions.
            is_its_own = f'"{self.folder}/node_modules/{package or name}"' in self._root.text("package-lock.json")
        return (f"{_BIN}/{name}" if is_its_own else posixpath.join(posixpath.relpath(".", self.folder), _BIN, name),)

    def script_called_by(self, command: Command) -> str:
        called = _CALL.fullmatch(" ".join(command.words))
        return called[1] if called and called[1] in self.scripts else ""

    def commands_of(self, script: str) -> list[Command]:
        """The commands that a script runs, with those of the scripts that it calls."""
        found = []
        waiting = [Command.of(f"npm run {script}")] if script in self.scripts else []
        for _ in range(_MOST_COMMANDS):
            if not waiting:
                break
            command = waiting.pop(0)
            if called := self.script_called_by(command):
                lines = [self.scripts.get(prefix + called, "") for prefix in ("pre", "", "post")]
                waiting[:0] = commands_in(" && ".join(lines))
            else:
                found.append(command)
        return found + waiting

    @property
    def built_folders(self) -> set[str]:
        """The top folders, or files, of its entry points that only its build makes."""
        entries = _paths_in([self.manifest.get(key) for key in ("main", "module", "exports", "bin")])
        tops = {posixpath.normpath(entry).partition("/")[0] for entry in entries}
        missing = {top for top in tops if "*" not in top and not self.files.matching(rf"{re.escape(top)}.*")}
        return missing if "build" in self.scripts else set()

    @property
    def builds_before_testing(self) -> bool:
        testing = self.commands_of("test")
        is_building = any(command in testing for command in self.commands_of("build"))
        return is_building or any(re.search(r"\b(build|tsc)\b(?!.*--noEmit)", command.text) for command in testing)

    @property
    def test_files(self) -> list[str]:
        return self.files.matching(rf"(.*/)?((tests?|__tests__)/.*\.[cm]?[jt]sx?|{JavaScript.test_files})")

    @property
    def tests_its_build(self) -> bool:
        """Whether its tests import it as its users do, or name its built output."""
        if not self.built_folders:
            return False
        itself = rf"""{_IMPORT}({re.escape(self.name or MANIFEST)}["'/]|(\.\./)*\.\./?["'])"""
        its_output = rf"""["'/]({"|".join(map(re.escape, self.built_folders))})["'/]"""
        # A test beside the source imports the source's own index as `..`.
        outside = [path for path in self.test_files if not path.startswith("src/")]
        return bool(re.search(f"{itself}|{its_output}", self.files.text(*outside)))


def _paths_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for each in value:
            yield from _paths_in(each)
    elif isinstance(value, dict):
        yield from _paths_in([each for key, each in value.items() if key != "types"])
