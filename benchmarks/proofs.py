"""Times whole checks, with every proof on, against the project's own suite."""

import itertools
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import proof_inputs as inputs
from timing import ENVIRONMENT, Line, Time, line, timed

SUITE = ("python", "-m", "pytest", "-q", "tests")
RUNS = 5
_days = itertools.count(30)


def check_a_new_change(root: Path, folder: str = "", runs: int = RUNS) -> Time:
    """Each run judges another commit, so none uses a remembered pass. All but the first find a scratch checkout."""
    time = timed(
        "aep-gate", "check", cwd=root, before=lambda: inputs.tested_change(root, folder, next(_days)), runs=runs
    )
    answer = subprocess.run(["aep-gate", "check", "--format=json"], cwd=root, env=ENVIRONMENT, capture_output=True)
    verdict = json.loads(answer.stdout)
    if not verdict["complete"] or not verdict["faults"]:
        sys.exit(f"the change in {root} was not proved")
    return time


def suites(folder: Path) -> Iterator[Line]:
    for seconds, runs in ((8, RUNS), (60, 1)):
        root = inputs.governed(folder / f"suite-{seconds}", inputs.package("", 40, seconds))
        ours = check_a_new_change(root, runs=runs)
        suite = timed(*SUITE, cwd=root, runs=1)
        yield line(f"`check` of a small tested change, {seconds} s suite", ours, "the suite", suite.seconds)


def sizes(folder: Path) -> Iterator[Line]:
    small = inputs.governed(folder / "small", inputs.package("", 10, 0))
    large = inputs.governed(folder / "large", {**inputs.package("", 10, 0), **inputs.many_files(20_000)})
    in_the_small = check_a_new_change(small)
    work = "A second `check`, 20,000 files, with a suite that takes no time"
    yield line(work, check_a_new_change(large), "20 files", in_the_small.seconds, memory=True)

    bare = timed(sys.executable, "-c", "pass", cwd=folder, runs=31)
    for root, files in ((small, "20"), (large, "20,000")):
        stop = json.dumps({"hook_event_name": "Stop", "session_id": "one", "cwd": str(root), "stop_hook_active": False})
        ours = timed("aep-gate", "hook", "stop", "--agent", "claude-code", cwd=root, stdin=stop, runs=31)
        yield line(f"`hook stop` after a pass, {files} files", ours, "bare Python", bare.seconds)


def monorepo(folder: Path) -> Iterator[Line]:
    packages = tuple(f"packages/p{n}/" for n in range(10))
    files = {}
    for package in packages:
        files.update(inputs.package(package, 10, 3))
    root = inputs.governed(folder / "monorepo", files, packages)
    ours = check_a_new_change(root, packages[0])
    every_suite = f"for package in packages/*; do (cd $package && {' '.join(SUITE)}); done"
    whole = timed("sh", "-c", every_suite, cwd=root, runs=1)
    yield line("`check` of a change to one of ten packages", ours, "all ten suites", whole.seconds)


SECTIONS = (suites, sizes, monorepo)
