"""Times a command as a whole process, and prints the results as a Markdown table."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

RUNS = 11
# An installed gate has its bytecode. An editable one gets it in the run that warms up, unless Python may not write it.
OUTSIDE = ("GIT_", "GITHUB_", "CI", "PYTHONDONTWRITEBYTECODE")
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(OUTSIDE)}
ENVIRONMENT.update(GIT_CONFIG_GLOBAL=os.devnull, PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


class Time(NamedTuple):
    seconds: float
    megabytes: float
    cpu_seconds: float = 0.0


class Line(NamedTuple):
    work: str
    time: str
    ratio: str = ""


def timed(
    *words: object, cwd: Path, before: Callable[[], object] = lambda: None, runs: int = RUNS, stdin: str = ""
) -> Time:
    """The median of `runs`, after one to warm up."""
    times, cpu_times, peak = [], [], 0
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
        cpu_times.append(usage.ru_utime + usage.ru_stime)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1):
            sys.exit(f"{words[:4]} exited with {process.returncode}")
        peak = max(peak, usage.ru_maxrss)
    return Time(statistics.median(times[1:]), peak / 1024, statistics.median(cpu_times[1:]))


def has(program: str) -> bool:
    return bool(shutil.which(program, path=ENVIRONMENT["PATH"]))


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.0f} ms"


def line(work: str, ours: Time, peer: str, theirs: float, *, memory: bool = False) -> Line:
    """`theirs` is the peer's time in seconds."""
    cost = milliseconds(ours.seconds)
    if memory:
        cost += f", {ours.megabytes:.0f} MB"
    return Line(work, cost, f"{ours.seconds / theirs:.2f}x {peer} ({milliseconds(theirs)})")


def print_table(lines: Iterable[Line]) -> None:
    print("| Work | Time | Ratio |")
    print("|---|---|---|")
    for each in lines:
        print(f"| {' | '.join(each)} |", flush=True)
