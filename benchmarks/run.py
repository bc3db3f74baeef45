"""Times each command as a whole process, beside its peers, and prints the table in docs/performance.md.

    python benchmarks/run.py [SECTION...]

A peer that is not on the PATH (check-jsonschema, conftest, prek) is left out.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import inputs
from tabulate import tabulate

RUNS = 11
OUTSIDE = ("GIT_", "GITHUB_", "CI")
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(OUTSIDE)}
ENVIRONMENT.update(GIT_CONFIG_GLOBAL=os.devnull, PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
POLICY = 'package main\ndeny contains "no title" if not input.title\n'


class Time(NamedTuple):
    seconds: float
    megabytes: float


Line = tuple[str, str, str, str]


def timed(
    *words: object, cwd: Path, before: Callable[[], object] = lambda: None, runs: int = RUNS, stdin: str = ""
) -> Time:
    """The median of `runs`, after one to warm up."""
    times, peak = [], 0
    for _ in range(runs + 1):
        before()
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, words)), cwd=cwd, env=ENVIRONMENT, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
        )
        process.stdin.write(stdin.encode())
        process.stdin.close()
        _, status, usage = os.wait4(process.pid, 0)
        times.append(time.perf_counter() - started)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1):
            sys.exit(f"{words[:4]} exited with {process.returncode}")
        peak = max(peak, usage.ru_maxrss)
    return Time(statistics.median(times[1:]), peak / 1024)


def has(program: str) -> bool:
    return bool(shutil.which(program, path=ENVIRONMENT["PATH"]))


def line(work: str, ours: Time, peer: str, theirs: float, goal: str, memory: bool = False) -> Line:
    cost = f"{ours.seconds * 1000:.0f} ms" + f", {ours.megabytes:.0f} MB" * memory
    return work, cost, f"{ours.seconds / theirs:.2f}x {peer} ({theirs * 1000:.0f} ms)", goal


def new_commit(root: Path) -> Callable[[], object]:
    return lambda: inputs.commit(root, {"calc.py": f"one = 1\ntwo = 2  # {time.time()}\n"})


def schema_check(folder: Path, tree: Path, runs: int) -> float:
    schema = subprocess.run(
        ["aep-gate", "contract", "show", "principle", "--format=json"], env=ENVIRONMENT, capture_output=True
    )
    (folder / "schema.json").write_text(json.dumps(json.loads(schema.stdout)["schema"]))
    files = sorted((tree / "principles").iterdir())
    return timed("check-jsonschema", "--schemafile", "schema.json", *files, cwd=folder, runs=runs).seconds


def hooks(folder: Path) -> Iterator[Line]:
    bare = timed(sys.executable, "-c", "pass", cwd=folder, runs=31).seconds
    for count in (45, 2000):
        root = inputs.project(folder / f"rules-{count}", inputs.principles(count, ".engineering/principles"))
        ours = timed("aep-gate", "validate", "--staged", cwd=root, before=new_commit(root), runs=31)
        yield line(f"`validate --staged`, none of {count:,} documents changed", ours, "bare Python", bare, "4x")
    root = folder / "rules-45"
    call = {
        "hook_event_name": "PreToolUse",
        "cwd": str(root),
        "tool_name": "Edit",
        "tool_input": {"file_path": "calc.py"},
    }
    yield line(
        "`guard`", timed("aep-gate", "guard", cwd=root, stdin=json.dumps(call), runs=31), "bare Python", bare, "4x"
    )
    yield line("`check` again", timed("aep-gate", "check", cwd=root, runs=31), "bare Python", bare, "6x")

    def stage() -> None:
        inputs.git(inputs.write(root, {"calc.py": f"one = two = {time.time()}\n"}), "add", "calc.py")

    for runner in filter(has, ("pre-commit", "prek")):
        costs = {}
        for entry in ("/bin/true", "aep-gate validate --staged", "aep-gate hook status"):
            hook = {
                "id": "a",
                "name": "a",
                "entry": entry,
                "language": "system",
                "always_run": True,
                "pass_filenames": False,
            }
            (folder / "hooks.yaml").write_text(json.dumps({"repos": [{"repo": "local", "hooks": [hook]}]}))
            shutil.copy(folder / "hooks.yaml", root / ".pre-commit-config.yaml")
            inputs.git(root, "add", "-A")
            costs[entry] = timed(runner, "run", cwd=root, before=stage)
        for entry, ours in list(costs.items())[1:]:
            yield line(f"`{entry[9:]}` through {runner}", ours, "an empty hook", costs["/bin/true"].seconds, "")


def validate(folder: Path) -> Iterator[Line]:
    tree = inputs.rule_tree(folder / "tree", 2000)
    ours = timed("aep-gate", "validate", "--root", tree, cwd=folder)
    yield line(
        "Cold `validate`, 2,000 principles",
        ours,
        "bare Python",
        timed(sys.executable, "-c", "pass", cwd=folder).seconds,
        "",
    )
    if has("check-jsonschema"):
        yield line("", ours, "check-jsonschema", schema_check(folder, tree, 3), "0.15x")
    if has("conftest"):
        inputs.write(folder, {"policy/main.rego": POLICY})
        yield line("", ours, "conftest", timed("conftest", "test", tree / "principles", cwd=folder).seconds, "1x")


def check(folder: Path) -> Iterator[Line]:
    small, large = inputs.project(folder / "small", {}), inputs.large_project(folder / "large")
    ours, at_scale = (
        timed("aep-gate", "check", "--no-run", cwd=root, before=new_commit(root)) for root in (small, large)
    )
    if has("check-jsonschema"):
        peer = schema_check(folder, inputs.rule_tree(folder / "few", 22), RUNS)
        yield line("`check --no-run`, new commit", ours, "check-jsonschema on 22 principles", peer, "1x")
    work = "The same: 50,000 files, 1,000 commits, 2,000 tasks and artifacts"
    yield line(work, at_scale, "the small one", ours.seconds, "3x, 200 MB", memory=True)


def evaluate(folder: Path) -> Iterator[Line]:
    times = {}
    for count in (1, 1000, 10_000):
        records = "".join(inputs.RECORD.format(n=n + 1) for n in range(count))
        inputs.write(
            folder, {"records.yaml": records, "task.yaml": inputs.TASK.format(n=1, profile="development.standard")}
        )
        times[count] = timed(
            "aep-gate", "evaluate", "--task=task.yaml", "--evidence=records.yaml", "--advance", cwd=folder
        )
    for count, goal in ((1000, "1.6x"), (10_000, "7x")):
        yield line(f"`evaluate`, {count:,} records", times[count], "one record", times[1].seconds, goal)


def reports(folder: Path) -> Iterator[Line]:
    root = inputs.project(folder / "reports", {})
    inputs.write(folder, {"1.xml": inputs.junit(1), "100000.xml": inputs.junit(100_000)})
    scan = "import sys, xml.etree.ElementTree as tree\nfor _ in tree.iterparse(sys.argv[1]): pass"
    ours, theirs = (
        [timed(*words(f"../{cases}.xml"), cwd=root) for cases in (1, 100_000)]
        for words in (
            lambda path: ("aep-gate", "check", "--no-run", f"--junit=unit={path}"),
            lambda path: (sys.executable, "-c", scan, path),
        )
    )
    added = Time(ours[1].seconds - ours[0].seconds, ours[1].megabytes)
    yield line(
        "What a JUnit report of 100,000 cases adds",
        added,
        "`iterparse`",
        theirs[1].seconds - theirs[0].seconds,
        "2x, 150 MB",
        True,
    )


def replay(folder: Path) -> Iterator[Line]:
    root = inputs.project(folder / "replay", {})
    commands = 2 * timed("python", "-B", "-m", "pytest", "-q", "--junitxml=../unit.xml", cwd=root).seconds
    ours = timed("aep-gate", "check", "--no-cache", cwd=root)
    yield "What `check` with replay adds to its commands", f"{(ours.seconds - commands) * 1000:.0f} ms", "", "1 s"
    slow = {"tests/test_slow.py": "import time\n\n\ndef test_slow():\n    time.sleep(30)\n"}
    root = inputs.project(
        folder / "slow", {**slow, ".engineering/drivers/checks.yaml": inputs.step_map("{changed_tests}")}
    )
    suite = timed("python", "-m", "pytest", "-q", cwd=root, runs=1).seconds
    ours = timed("aep-gate", "check", "--no-cache", cwd=root, runs=1)
    yield line("`check` with `{changed_tests}`, 30 s suite", ours, "the suite", suite, "1.2x")


def main() -> None:
    sections = {section.__name__: section for section in (hooks, validate, check, evaluate, reports, replay)}
    lines: list[Line] = []
    for name in sys.argv[1:] or sections:
        with tempfile.TemporaryDirectory() as folder:
            lines += sections[name](Path(folder))
    print(tabulate(lines, ("Work", "Time", "Ratio", "Goal"), tablefmt="github", disable_numparse=True))


if __name__ == "__main__":
    main()
