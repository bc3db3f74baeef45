"""npm, pnpm and Yarn projects, alone or in a workspace."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from aep_gate.languages.automation import Automation
from aep_gate.languages.javascript import JavaScript
from aep_gate.languages.javascript.packages import MANIFEST, NodePackage
from aep_gate.languages.javascript.suite import only_lints, runner_for
from aep_gate.languages.shell import Command, is_named, options_in, with_variables, without
from aep_gate.languages.survey import JobStep, Stack, Survey, Tool, table
from aep_gate.languages.workspaces import Workspace

_SHARED = (
    *(MANIFEST, "package-lock.json", "pnpm-lock.yaml", "pnpm-workspace.yaml", "yarn.lock"),
    *(".npmrc", ".yarnrc.yml", ".nvmrc", ".node-version", "tsconfig.json", "tsconfig.base.json"),
)
_RUNS_IN_THE_MEMBERS = re.compile(
    r"(turbo|lerna|nx run-many|yarn workspaces)\b"
    r"|pnpm .*(?<!\S)(-r|--recursive|--filter|-F)\b|npm .*(?<!\S)(--workspaces?|-ws?)\b"
)
_CHOOSES_MEMBERS = r"--filter|-F|--workspace|-w|--scope"
_CHECKING_SCRIPT = re.compile(r"(?!.*(fix|watch))(.*:)?(lint|eslint|test|check|types?|type-?check|tsc)(:.*)?")
_ESLINT_SETTINGS = r"eslint\.config\.\w+|\.eslintrc(\.\w+)?"
_PNPM_FOR_ITS_LOCK_FILE = {"5": "7", "6": "8"}


def detect(survey: Survey) -> Stack | None:
    if not survey.has(MANIFEST):
        return None
    root = NodePackage(survey)
    members = {member.folder: member for member in root.members()}
    workspace = Workspace.of(
        survey, [each.in_its_workspace() for each in members.values()], _SHARED, JavaScript.endings
    )
    tests = _for_each_member(root, members, workspace) or _for_the_root(root, members, workspace)
    linters = list(_linters(root))
    in_the_root = {linter.name for linter in linters}
    for package in workspace.packages:
        own = [linter for linter in _linters(members[package.folder]) if linter.name not in in_the_root]
        linters += [workspace.placed(linter, package) for linter in own]
    if not tests and not linters:
        return None
    set_up = list(_set_up(survey, root))
    if linters and "build" in root.scripts and any(member.built_folders for member in members.values()):
        # A type checker reads the other members' built declarations.
        set_up.append({"run": f"{root.manager} run build"})
    return Stack(tuple(tests), tuple(linters), tuple(set_up))


def _for_each_member(root: NodePackage, members: dict[str, NodePackage], workspace: Workspace) -> list[Tool]:
    """Nothing if the root's `test` script does more than build and run the members' own."""
    commands = [command for command in root.commands_of("test") if not only_lints(command)]
    if not all(map(_is_passed_on, commands)):
        return []
    testing = [command for command in commands if "test" in command.words]
    tools = []
    for package in workspace.packages:
        member = members[package.folder]
        if "test" not in member.scripts or (testing and not any(_chooses(command, member) for command in testing)):
            continue
        needed = [members[dependency.folder] for dependency in workspace.dependencies(package)]
        # Most runners fail where they find no test.
        if member.test_files and (tool := runner_for(member, [each for each in needed if each.built_folders])):
            tools.append(workspace.placed(tool, package))
        elif not member.test_files and not re.match(r"vitest|jest|mocha|echo|exit", member.scripts["test"]):
            tools.append(workspace.placed(Tool(f"{root.manager} test", (root.manager, "test")), package))
    return tools


def _is_passed_on(command: Command) -> bool:
    is_known_work = not {"test", "build", "lint"}.isdisjoint(command.words)
    return (
        command.is_plain
        and is_known_work
        and "--" not in command.words
        and bool(_RUNS_IN_THE_MEMBERS.match(command.text))
    )


def _chooses(command: Command, member: NodePackage) -> bool:
    wanted, unwanted = [], []
    for option in options_in(command.words, _CHOOSES_MEMBERS):
        choice = option[-1].rpartition("=")[2]
        if is_named(option, _CHOOSES_MEMBERS) and choice.startswith("!"):
            unwanted.append(choice[1:])
        elif is_named(option, _CHOOSES_MEMBERS):
            wanted.append(choice)
    return (not wanted or _is_among(member, wanted)) and not _is_among(member, unwanted)


def _is_among(member: NodePackage, choices: Sequence[str]) -> bool:
    """A choice is a name or a folder. pnpm puts dots and braces around either."""
    for choice in choices:
        pattern = choice.strip("./{}^")
        names = (member.name, member.name.rpartition("/")[2], member.folder, member.folder.rpartition("/")[0])
        if any(fnmatchcase(name, pattern) for name in names):
            return True
    return False


def _for_the_root(root: NodePackage, members: dict[str, NodePackage], workspace: Workspace) -> list[Tool]:
    """One step, which first builds the members that others import from their built output."""
    needed: dict[str, NodePackage] = {}
    if members and not root.builds_before_testing:
        for package in (root.in_its_workspace(), *workspace.packages):
            needed.update({each.folder: members[each.folder] for each in workspace.dependencies(package)})
    tool = runner_for(root, [member for member in needed.values() if member.built_folders])
    return [tool] if tool else []


def _linters(package: NodePackage) -> Iterator[Tool]:
    commands: list[Command] = []
    # `lint` comes first, since it is the one that checks everything.
    for script in sorted(filter(_CHECKING_SCRIPT.fullmatch, package.scripts), key=lambda name: name != "lint"):
        commands += [command for command in package.commands_of(script) if command.is_plain]
    for command in commands:
        if (arguments := command.after("eslint", launchers="npx")) is not None:
            # ESLint expands globs itself. Its cache is a file in the work tree.
            own = without(arguments, flags="--fix|--cache", valued="-[fo]|--format|--output-file|--(fix|cache)-[a-z]+")
            yield Tool("eslint", with_variables(command.variables, (*package.program("eslint"), *own)))
            break
    else:
        is_configured = package.files.matching(_ESLINT_SETTINGS) or table(package.manifest, "eslintConfig")
        if is_configured and "eslint" in package.declared and "lint" not in package.scripts:
            yield Tool("eslint", (*package.program("eslint"), "."))
    for command in commands:
        arguments = command.after("tsc", launchers="npx") or ()
        if "--noEmit" in arguments and not {"-b", "--build", "-w", "--watch"}.intersection(arguments):
            own = without(arguments, valued="--pretty")
            yield Tool("tsc", (*package.program("tsc", "typescript"), *own, "--pretty", "false"))
            break


def _set_up(survey: Survey, root: NodePackage) -> Iterator[JobStep]:
    version = {"node-version": "lts/*"}
    if used := Automation.of(survey).input_of("actions/setup-node", "node-version"):
        version = {"node-version": used}
    elif pinned := survey.matching(r"\.nvmrc|\.node-version"):
        version = {"node-version-file": pinned[0]}
    elif "node" in table(root.manifest, "volta"):
        version = {"node-version-file": MANIFEST}
    yield {"uses": "actions/setup-node@v6", "with": version}
    is_pinned = "packageManager" in root.manifest
    if root.manager == "pnpm" and is_pinned:
        yield {"uses": "pnpm/action-setup@v4"}
    elif root.manager == "pnpm":
        lock_format = "".join(re.findall(r"^lockfileVersion: '?([0-9]+)", survey.text("pnpm-lock.yaml")))
        yield {"uses": "pnpm/action-setup@v4", "with": {"version": _PNPM_FOR_ITS_LOCK_FILE.get(lock_format, "10")}}
    elif root.manager == "yarn" and is_pinned:
        # Node 25 and later come without corepack.
        yield {"run": "npm install --global --force corepack"}
    if root.manager == "npm":
        yield {"run": "npm ci" if survey.has("package-lock.json") else "npm install --no-package-lock"}
    elif survey.has("pnpm-lock.yaml", "yarn.lock"):
        yield {"run": f"{root.manager} install --frozen-lockfile"}
    else:
        yield {"run": f"{root.manager} install"}
