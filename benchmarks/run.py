"""Times each command as a whole process, beside its peers, and prints the table in docs/performance.md.

    python benchmarks/run.py [SECTION...]

A peer that is not on the PATH (check-jsonschema, conftest, prek) is left out. Two variables give check-jsonschema other
work, such as AEP's own files:

    BENCHMARK_SCHEMA       a JSON Schema for principles, in place of that of `aep-gate contract show principle`
    BENCHMARK_PRINCIPLES   a folder of principles, in place of 22 generated ones
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import inputs
import proofs
import yaml
from timing import ENVIRONMENT, RUNS, Line, Time, has, line, milliseconds, print_table, timed

ROOT = Path(__file__).resolve().parents[1]
POLICY = 'package main\ndeny contains "no title" if not input.title\n'


def new_commit(root: Path) -> Callable[[], object]:
    return lambda: inputs.commit(root, {"calc.py": f"one = 1\ntwo = 2  # {time.time()}\n"})


def staged_edit(root: Path, path: str) -> Callable[[], object]:
    text = (root / path).read_text()
    return lambda: inputs.git(inputs.write(root, {path: f"{text}# {time.time()}\n"}), "add", path)


def schema_check(folder: Path, principles: Path, runs: int = RUNS) -> float:
    schema = folder / "schema.json"
    if named := os.environ.get("BENCHMARK_SCHEMA"):
        shutil.copy(named, schema)
    else:
        words = ["aep-gate", "contract", "show", "principle", "--format=json"]
        shown = subprocess.run(words, env=ENVIRONMENT, capture_output=True, check=True)
        schema.write_text(json.dumps(json.loads(shown.stdout)["schema"]))
    files = sorted(principles.rglob("*.yaml"))
    return timed("check-jsonschema", "--schemafile", schema, *files, cwd=folder, runs=runs).seconds


def few_principles(folder: Path) -> Path:
    if named := os.environ.get("BENCHMARK_PRINCIPLES"):
        return Path(named).resolve()
    return inputs.write(folder / "few", inputs.principles(22))


def hooks(folder: Path) -> Iterator[Line]:
    bare = timed(sys.executable, "-c", "pass", cwd=folder, runs=31).seconds
    for count in (45, 2000):
        root = inputs.project(folder / f"rules-{count}", inputs.principles(count, ".engineering/principles"))
        ours = timed("aep-gate", "validate", "--staged", cwd=root, before=new_commit(root), runs=31)
        yield line(f"`validate --staged`, none of {count:,} documents changed", ours, "bare Python", bare)
    root = folder / "rules-45"
    call = {
        "hook_event_name": "PreToolUse",
        "cwd": str(root),
        "tool_name": "Edit",
        "tool_input": {"file_path": "calc.py"},
    }
    yield line("`guard`", timed("aep-gate", "guard", cwd=root, stdin=json.dumps(call), runs=31), "bare Python", bare)
    yield line("`check` again", timed("aep-gate", "check", cwd=root, runs=31), "bare Python", bare)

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
            yield line(f"`{entry[9:]}` through {runner}", ours, "an empty hook", costs["/bin/true"].seconds)


def staged(folder: Path) -> Iterator[Line]:
    kinds = {
        "principles": lambda count: inputs.principles(count, ".engineering/principles"),
        "tasks and artifacts": inputs.tasks_and_stories,
    }
    for name, documents in kinds.items():
        times = {}
        for count in (45, 2000):
            files = documents(count)
            root = inputs.project(folder / f"{name}-{count}", files)
            times[count] = timed("aep-gate", "validate", "--staged", cwd=root, before=staged_edit(root, max(files)))
        work = f"`validate --staged`, one of 2,000 {name} changed"
        yield line(work, times[2000], "one of 45", times[45].seconds)


def validate(folder: Path) -> Iterator[Line]:
    tree = inputs.rule_tree(folder / "tree", 2000)
    ours = timed("aep-gate", "validate", "--root", tree, cwd=folder)
    yield line(
        "Cold `validate`, 2,000 principles",
        ours,
        "bare Python",
        timed(sys.executable, "-c", "pass", cwd=folder).seconds,
    )
    if has("check-jsonschema"):
        yield line("", ours, "check-jsonschema", schema_check(folder, tree / "principles", runs=3))
    if has("conftest"):
        inputs.write(folder, {"policy/main.rego": POLICY})
        yield line("", ours, "conftest", timed("conftest", "test", tree / "principles", cwd=folder).seconds)


def check(folder: Path) -> Iterator[Line]:
    small, large = inputs.project(folder / "small", {}), inputs.large_project(folder / "large")
    ours, at_scale = (
        timed("aep-gate", "check", "--no-run", cwd=root, before=new_commit(root)) for root in (small, large)
    )
    if has("check-jsonschema"):
        principles = few_principles(folder)
        peer = f"check-jsonschema on {len(list(principles.rglob('*.yaml')))} principles"
        theirs = schema_check(folder, principles)
        status = timed("aep-gate", "hook", "status", cwd=small, before=new_commit(small))
        yield line("`hook status`, new commit", status, peer, theirs)
        yield line("`check --no-run`, new commit", ours, peer, theirs)
    work = "The same: 50,000 files, 1,000 commits, 2,000 tasks and artifacts"
    yield line(work, at_scale, "the small one", ours.seconds, memory=True)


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
    for count in (1000, 10_000):
        yield line(f"`evaluate`, {count:,} records", times[count], "one record", times[1].seconds)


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
        memory=True,
    )


def replay(folder: Path) -> Iterator[Line]:
    root = inputs.project(folder / "replay", {})
    commands = 2 * timed("python", "-B", "-m", "pytest", "-q", "--junitxml=../unit.xml", cwd=root).seconds
    ours = timed("aep-gate", "check", "--no-cache", cwd=root)
    yield Line("What the proofs add to two runs of one quick test", milliseconds(ours.seconds - commands))
    slow = {"tests/test_slow.py": "import time\n\n\ndef test_slow():\n    time.sleep(30)\n"}
    root = inputs.project(
        folder / "slow", {**slow, ".engineering/drivers/checks.yaml": inputs.step_map("{changed_tests}")}
    )
    suite = timed("python", "-m", "pytest", "-q", cwd=root, runs=1).seconds
    ours = timed("aep-gate", "check", "--no-cache", cwd=root, runs=1)
    yield line("`check` with `{changed_tests}`, 30 s suite", ours, "the suite", suite)


def action(folder: Path) -> Iterator[Line]:
    """It needs a package index. The Action compiles modules as it first imports them, so a verdict is timed too."""
    root = inputs.project(folder / "action", {})
    steps = {step["name"]: step["run"] for step in yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]}
    variables = {
        "AEP_GATE_PYTHON": Path(sys.base_prefix, "bin/python3"),
        "AEP_GATE_SOURCE": ROOT,
        "RUNNER_TEMP": folder,
    }
    # A failed step must not pass for a blocked verdict, which also exits with 1.
    preamble = ["trap 'exit 2' ERR", *(f"{name}={shlex.quote(str(value))}" for name, value in variables.items())]
    plain_install = """
        "$AEP_GATE_PYTHON" -I -m venv --clear "$RUNNER_TEMP/aep-gate"
        "$RUNNER_TEMP/aep-gate/bin/python" -I -m pip install --quiet "$AEP_GATE_SOURCE"
    """
    judge = f"export AEP_GATE_ARGS=--no-run; {steps['Judge the change']}"
    for work, then in (("The Action's set-up", ""), ("The same, and its first `check --no-run`", judge)):
        ours, theirs = (
            timed("bash", "-c", "\n".join([*preamble, install, then]), cwd=root, before=new_commit(root), runs=3)
            for install in (steps["Install aep-gate"], plain_install)
        )
        yield line(work, ours, "with `venv` and `pip install`", theirs.seconds)


SECTIONS = (hooks, staged, validate, check, evaluate, reports, replay, *proofs.SECTIONS, action)


def main() -> None:
    sections = {section.__name__: section for section in SECTIONS}
    lines: list[Line] = []
    for name in sys.argv[1:] or sections:
        with tempfile.TemporaryDirectory() as folder:
            ENVIRONMENT["XDG_CACHE_HOME"] = f"{folder}/cache"
            lines += sections[name](Path(folder))
    print_table(lines)


if __name__ == "__main__":
    main()
