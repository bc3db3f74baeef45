"""Times whole checks, with every proof on, against the project's own suite."""

import itertools
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import proof_inputs as inputs
from timing import ENVIRONMENT, Line, Time, has, line, timed

from aep_gate.proofs.suites import REPEATS

SUITE = ("python", "-m", "pytest", "-q", "tests")
RUNS = 5
SANDBOXES = ("bubblewrap", "landlock") if has("bwrap") else ("landlock",)
_GATE_WITH_REPEATS = """
import gc, sys
gc.set_threshold(500_000)
from aep_gate.proofs import suites
suites.REPEATS = int(sys.argv.pop(1))
from aep_gate.cli.main import main
main()
"""
_days = itertools.count(30)


def check_a_new_change(root: Path, folder: str = "", runs: int = RUNS) -> Time:
    """Each run judges another commit, so none uses a remembered pass. All but the first find a scratch checkout."""
    taken = timed(
        "aep-gate", "check", cwd=root, before=lambda: inputs.tested_change(root, folder, next(_days)), runs=runs
    )
    answer = subprocess.run(["aep-gate", "check", "--format=json"], cwd=root, env=ENVIRONMENT, capture_output=True)
    verdict = json.loads(answer.stdout)
    if not verdict["complete"] or not verdict["faults"]:
        sys.exit(f"the change in {root} was not proved")
    return taken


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


def sandbox(folder: Path) -> Iterator[Line]:
    """Times the sandbox and the repeats apart. The variants take turns, so that they share any noise."""
    gate = (sys.executable, "-c", _GATE_WITH_REPEATS)
    variants = {name: ("env", f"AEP_GATE_SANDBOX={name}", *gate, "0") for name in ("none", *SANDBOXES)}
    variants["repeats"] = (*gate, str(REPEATS))
    if release := os.environ.get("BENCHMARK_RELEASE"):
        variants["release"] = (release,)
    for seconds, rounds in ((0, 15), (8, RUNS)):
        root = inputs.governed(folder / f"sandbox-{seconds}", inputs.package("", 40, seconds))
        samples: dict[str, list[float]] = {name: [] for name in variants}
        for _ in range(rounds + 1):
            for name, words in variants.items():
                inputs.tested_change(root, "", next(_days))
                started = time.perf_counter()
                subprocess.run([*words, "check"], cwd=root, env=ENVIRONMENT, stdout=subprocess.DEVNULL, check=True)
                samples[name].append(time.perf_counter() - started)
        median = {name: statistics.median(times[1:]) for name, times in samples.items()}
        for name in SANDBOXES:
            work, ours = f"`check` under {name}, without repeats, {seconds} s suite", Time(median[name], 0)
            yield line(work, ours, "no sandbox", median["none"])
            if release:
                yield line("", ours, "the release", median["release"])
        work = f"`check` under {SANDBOXES[0]}, with repeats, {seconds} s suite"
        yield line(work, Time(median["repeats"], 0), "without them", median[SANDBOXES[0]])


SECTIONS = (suites, sandbox, sizes, monorepo)
