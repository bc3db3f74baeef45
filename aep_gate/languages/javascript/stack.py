"""npm projects. A runner is called directly, for its report, only where that is all that `npm test` would do."""

import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import Any

from aep_gate.languages.survey import CHANGED_TESTS, RUN_DIRECTORY, JobStep, Stack, Survey, Tool, table

# A script's words keep their quotes, so that a shell still reads them as the project meant.
_WORD = re.compile(r"""&&|(?:[^\s"'&]|&(?!&)|"[^"]*"|'[^']*')+""")
_QUOTED = re.compile(r"""'[^']*'|"[^"$`]*\"""")
_CALL = re.compile(r"(?:npm|pnpm|yarn)(?: run(?:-script)?)?(?: -s| --silent)? ([\w:.-]+)")
_ONLY_LINTS = re.compile(r"(eslint|standard|xo|prettier|biome|oxlint|tsd|tstyche)\b|tsc\b.*--noEmit")
_LAUNCHERS = ("npx", "cross-env")
_BEFORE_THE_RUNNER = re.compile(r"\w+=.*|c8|nyc|-.*")
_NODE_VALUED = ("--import", "--require", "-r", "--loader", "--experimental-loader", "--conditions", "-C", "--env-file")
_BIN = "node_modules/.bin/"
_MAX_COMMANDS = 50
_INSTALLS = {
    "pnpm-lock.yaml": ("corepack enable", "pnpm install --frozen-lockfile"),
    "yarn.lock": ("corepack enable", "yarn install --frozen-lockfile"),
    "package-lock.json": ("npm ci",),
    "package.json": ("npm install --no-package-lock",),
}

Words = Sequence[str]


def detect(survey: Survey) -> Stack | None:
    if not survey.has("package.json"):
        return None
    package = survey.settings("package.json")
    scripts = {name: str(line) for name, line in table(package, "scripts").items() if "no test spec" not in str(line)}
    installed = {*table(package, "dependencies"), *table(package, "devDependencies")}
    # Yarn 2 and later may have no node_modules.
    launcher = "yarn run " if survey.has(".yarnrc.yml") else _BIN
    if "test" not in scripts and (runner := next((name for name in ("vitest", "jest") if name in installed), None)):
        scripts["test"] = runner
    tests = None
    if "test" in scripts:
        whole = Tool("npm test", ("npm" if launcher == _BIN else "yarn", "test"))
        tests = _direct(scripts, installed, launcher) or whole
    linters = []
    is_configured = survey.matching(r"eslint\.config\.\w+|\.eslintrc(\.\w+)?") or table(package, "eslintConfig")
    if is_configured and "eslint" in installed:
        own = next((words for words in _commands(scripts, "lint") if words[0] == "eslint" and _is_simple(words)), None)
        options = [word for word in own[1:] if word != "--fix"] if own else ["."]
        linters.append(Tool("eslint", _command([f"{launcher}eslint", *options])))
    return Stack(tests, tuple(linters), tuple(_set_up(survey))) if tests or linters else None


def _commands(scripts: dict[str, str], name: str) -> list[list[str]]:
    """The commands that a script runs, with those of the scripts that it calls."""
    found: list[list[str]] = []
    waiting = [["npm", "run", name]]
    for _ in range(_MAX_COMMANDS):
        if not waiting:
            break
        words = waiting.pop(0)
        called = _CALL.fullmatch(" ".join(words))
        if not called or called[1] not in scripts:
            found.append(words)
            continue
        line = " && ".join(filter(None, (scripts.get(prefix + called[1]) for prefix in ("pre", "", "post"))))
        parts = "\0".join(_WORD.findall(line)).split("\0&&\0")
        waiting[:0] = [part.split("\0") for part in parts]
    return found + waiting


def _is_simple(words: Words) -> bool:
    return not re.search(r"[;|&<>(`]", _QUOTED.sub("", " ".join(words)))


def _command(words: Words) -> tuple[str, ...]:
    """A shell is used only for what needs one, such as a glob."""
    line = " ".join(words)
    if re.search(r"[*?\[$~\\]", _QUOTED.sub("", line)):
        return ("sh", "-c", line)
    return (*(("env",) if "=" in words[0] else ()), *shlex.split(line))


def _direct(scripts: dict[str, str], installed: set[str], launcher: str) -> Tool | None:
    """None where the script builds first or runs several things: calling the runner alone would test something else."""
    commands = _commands(scripts, "test")
    testing = [words for words in commands if not _ONLY_LINTS.match(" ".join(words))]
    if len(testing) != 1 or not all(map(_is_simple, commands)):
        return None
    words = [word for word in testing[0] if word not in _LAUNCHERS and not word.startswith("--watch")]
    before = list(takewhile(_BEFORE_THE_RUNNER.fullmatch, words))
    name, *options = words[len(before) :] or [""]
    variables = list(takewhile(lambda word: re.match(r"\w+=", word), before))
    meter = before[len(variables) :]
    if name not in _RUNNERS or (meter and meter[0].startswith("-")):
        return None
    program = name if name == "node" else launcher + name
    bare = _RUNNERS[name]([*variables, program], options, installed)
    if not (bare and meter):
        return bare
    # The coverage meter, with its thresholds, stays on the whole suite only.
    metered = _RUNNERS[name]([*variables, launcher + meter[0], *meter[1:], program], options, installed)
    return metered and metered._replace(narrowed=bare.narrowed)


def _uncovered(options: Words) -> list[str]:
    """A few test files never reach the whole suite's coverage threshold."""
    return [word for word in options if not re.match(r"--coverage([=.]|$)|--test-coverage-\w+=", word)]


def _vitest(start: Words, options: Words, _installed: Any) -> Tool:
    report = f"{RUN_DIRECTORY}/vitest.xml"
    own = options[1:] if options[:1] in (["run"], ["watch"]) else options
    reporters = ("--reporter=default", "--reporter=junit", f'--outputFile.junit="{report}"')
    narrowed = [*start, "run", *_uncovered(own), "--coverage.enabled=false", *reporters, CHANGED_TESTS]
    return Tool("vitest", _command([*start, "run", *own, *reporters]), report, _command(narrowed))


def _jest(start: Words, options: Words, installed: set[str]) -> Tool:
    report, reporters = "", []
    if "jest-junit" in installed:
        report, reporters = f"{RUN_DIRECTORY}/jest.xml", ["--reporters=default", "--reporters=jest-junit"]
        settings = (f'OUTPUT_FILE="{report}"', "ADD_FILE_ATTRIBUTE=true", "REPORT_TEST_SUITE_ERRORS=true")
        start = [*(f"JEST_JUNIT_{setting}" for setting in settings), *start]
    # Without this option a path is read as a pattern, which the script's own patterns need.
    by_path = ["--runTestsByPath"] if all(word.startswith("-") for word in options) else []
    narrowed = [*start, *_uncovered(options), *reporters, "--coverage=false", "--ci", *by_path, CHANGED_TESTS]
    return Tool("jest", _command([*start, *options, *reporters, "--ci"]), report, _command(narrowed))


def _node(start: Words, options: Words, _installed: Any) -> Tool | None:
    if "--test" not in options or any(word.startswith("--test-reporter") for word in options):
        return None
    report = f"{RUN_DIRECTORY}/node.xml"
    # Node reads no option after the first file.
    start = [*start, "--test-reporter=junit", f'--test-reporter-destination="{report}"']
    pairs = zip(("", *options), options, strict=False)
    flags = [word for previous, word in pairs if word.startswith("-") or previous in _NODE_VALUED]
    narrowed = _command([*start, *_uncovered(flags), CHANGED_TESTS])
    takes_unknown_values = any(word.startswith("--test-") and "=" not in word for word in options[:-1])
    return Tool("node --test", _command([*start, *options]), report, () if takes_unknown_values else narrowed)


_RUNNERS: dict[str, Callable[[Words, Words, set[str]], Tool | None]] = {"vitest": _vitest, "jest": _jest, "node": _node}


def _set_up(survey: Survey) -> Iterator[JobStep]:
    pinned = next((path for path in (".nvmrc", ".node-version") if survey.has(path)), None)
    version = {"node-version-file": pinned} if pinned else {"node-version": "lts/*"}
    yield {"uses": "actions/setup-node@v6", "with": version}
    yield from ({"run": line} for line in next(lines for path, lines in _INSTALLS.items() if survey.has(path)))
