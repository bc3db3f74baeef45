"""The warden holds each job to its limits. A run that it forks from one pytest gives what a run of its own would."""

import os
import signal
import subprocess
import sys
import uuid

import pytest

from aep_gate.languages.python.runners import Pytest
from aep_gate.sandbox.choice import start_warden
from aep_gate.sandbox.values import Fork, Job, Policy, Usage
from aep_gate.sandbox.warden.processes import Descendants
from support.adoption import needs
from support.machines import processes_with
from support.repos import CALC, CALC_TEST, STEPS, pytest_step, step_map, write
from support.waiting import start_check, wait_for

MEBIBYTE = 2**20
LIMITS = Usage(seconds=60, memory=200 * MEBIBYTE, processes=20, output=4 * MEBIBYTE, disk=20 * MEBIBYTE)
NOTES_ITS_PARENT = "import os\n\nwith open('parents', 'a') as file:\n    print(os.getppid(), file=file)\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "own").mkdir()
    return tmp_path / "own"


@pytest.fixture
def run(sandbox, folder):
    variables = {**os.environ, "TMPDIR": str(folder)}
    warden = start_warden(Policy([str(folder)], str(folder), needed=[*variables.values(), *sys.path]), folder.parent)

    def start(*words, forks=False, seconds=60):
        fork = None
        if forks:
            how = Pytest().forking(words[4:], variables, str(folder))
            fork = Fork("one", [*words[:4], *how.options], {**variables, **how.variables}, words[4:])
        (folder / "log").write_text("")
        return warden.run(Job(words, str(folder), variables, f"{folder}/log", LIMITS._replace(seconds=seconds), fork))

    yield start
    warden.close()


EXCESSES = {
    "memory": "kept = []\nwhile True: kept.append(b'x' * 2**20)",
    "output": "while True: print('x' * 100)",
    "disk": "import itertools\nfor n in itertools.count(): open(f'f{n}', 'w').write('x' * 2**18)",
    "processes": "import subprocess, sys\nwhile True: subprocess.run(['sh', '-c', f'setsid sleep {sys.argv[1]} &'])",
    "seconds": "import signal\nsignal.signal(15, signal.SIG_IGN)\nwhile True: pass",
}


@pytest.mark.parametrize("limit", EXCESSES)
def test_a_job_is_stopped_at_each_limit(run, folder, limit):
    marker = f"60.{uuid.uuid4().int}"
    ended = run(sys.executable, "-c", EXCESSES[limit], marker, seconds=1 if limit == "seconds" else 60)
    assert (ended.status, ended.exceeded) == (None, limit)
    assert processes_with(marker) == []
    assert (folder / "log").stat().st_size <= LIMITS.disk
    assert run("true").status == 0


def test_a_file_with_no_name_is_bounded_too(run, folder):
    code = "import tempfile\nfile = tempfile.TemporaryFile()\nfor _ in range(99): file.write(b'x' * 2**20)"
    assert run(sys.executable, "-c", code).status == 1
    assert "File too large" in (folder / "log").read_text()


def test_it_tells_what_a_job_wrote_and_what_it_could_not(run, folder):
    line = "mkdir -p . a; echo > a/b; mv a/b c; ln -s c d; echo > d; rm d; cat /etc/passwd; echo > ../outside"
    ended = run("sh", "-c", line)
    assert ended.written == [f"{folder}/{name}" for name in ("a", "a/b", "c", "d")]
    assert ended.refused_paths == [f"{folder.parent}/outside"]
    assert run("true").written == []


def test_shared_memory_is_a_jobs_own(run):
    theirs, its_own = (f"/dev/shm/{uuid.uuid4()}" for _ in range(2))
    write("/", {theirs: "whole"})
    try:
        for _ in range(2):
            assert run("sh", "-c", f"rm -f {theirs}; mkdir {its_own}").status == 0
        assert (os.path.exists(theirs), os.path.exists(its_own)) == (True, False)
    finally:
        os.unlink(theirs)


def test_root_keeps_no_power_over_the_machine(run, folder):
    assert run("grep", "CapEff", "/proc/self/status").status == 0
    assert int((folder / "log").read_text().split()[1], 16) < 2**11


def test_a_missing_program_is_named(run):
    assert run("no-such-program").error == "No such file or directory"


@pytest.fixture
def run_pytest(run, folder):
    write(folder, {"calc.py": CALC, "test_calc.py": CALC_TEST, "conftest.py": NOTES_ITS_PARENT})
    return lambda *options, **more: run(sys.executable, "-B", "-m", "pytest", "-q", *options, forks=True, **more)


def parents(folder):
    return set((folder / "parents").read_text().split())


def the_warden(run, folder):
    run("sh", "-c", "echo $PPID")
    return (folder / "log").read_text().strip()


def test_each_forked_run_sees_the_files_and_options_of_its_own(run, run_pytest, folder):
    assert run_pytest().status == 0
    assert "1 passed" in (folder / "log").read_text()
    write(folder, {"calc.py": CALC.replace("+", "-")})
    assert (run_pytest().status, run_pytest("-k", "nothing").status) == (1, 5)
    (parent,) = parents(folder)
    assert parent != the_warden(run, folder)


def test_a_plugin_that_imports_the_project_gets_a_new_process_each_time(run, run_pytest, folder):
    write(folder, {"plugin.py": "import calc\n"})
    assert run_pytest("-p", "plugin").status == 0
    write(folder, {"calc.py": CALC.replace("+", "-")})
    assert run_pytest("-p", "plugin").status == 1
    assert parents(folder) == {the_warden(run, folder)}


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("while True: pass", None),
        ("import os; os.kill(os.getpid(), 9)", -9),
        ("import os, time; os.kill(os.getppid(), 9); time.sleep(60)", None),
    ],
)
def test_a_forked_run_that_hangs_or_dies_does_not_spoil_the_next(run_pytest, folder, code, status):
    assert run_pytest().status == 0
    write(folder, {"calc.py": f"{code}\n"})
    assert run_pytest(seconds=3).status in (status, -9)
    write(folder, {"calc.py": CALC})
    assert run_pytest().status == 0


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_an_experiment_ends_with_the_gate(project, sandbox, tmp_path, ending):
    marker, temporary = f"600.{uuid.uuid4().int}", tmp_path / "temporary"
    temporary.mkdir()
    waits = f"subprocess.run(['sleep', '{marker}'], start_new_session=True)"
    test = f"import subprocess\n{CALC_TEST}\n\ndef test_two():\n    hasattr(calc, 'TWO') or {waits}\n"
    repo = project("gate.test-first", files={STEPS: step_map(pytest_step())})
    repo.commit({"calc.py": f"{CALC}TWO = 2\n", "tests/test_calc.py": test})
    with start_check(repo, env={"TMPDIR": str(temporary)}) as gate:
        wait_for(lambda: processes_with(marker))
        gate.send_signal(ending)
    wait_for(lambda: not processes_with(marker) and not list(temporary.glob("*/*")))
    assert subprocess.run(["git", "diff", "--quiet"], cwd=repo.path).returncode == 0


@needs("ps")
def test_where_there_is_no_proc_the_processes_are_read_from_ps(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with subprocess.Popen(["sleep", "60"]) as child:
        table = Descendants().table()
        child.kill()
    assert (table[child.pid].parent, os.getppid() in table) == (os.getpid(), False)
