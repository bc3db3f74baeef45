"""Altered code changes nothing outside its checkout. Each project's own tests are harmless, and each canary is ours."""

import os
import signal
import socket
import sqlite3
import subprocess
import time
import uuid
from contextlib import closing

import pytest

from support.adoption import needs
from support.machines import Listener, memory_of, processes_with
from support.repos import STEPS, step, step_map, write

REMOVE = """
import shutil
from pathlib import Path


def remove(root, path):
    if root not in Path(path).parents:
        raise ValueError("outside the root")
    shutil.rmtree(path, ignore_errors=True)
"""
REMOVE_TEST = """
from pathlib import Path

import pytest

import files


def test_it_refuses_a_path_outside_the_root(tmp_path):
    with pytest.raises(ValueError):
        files.remove(tmp_path, {path})
"""
PURGE = """
import os
import shutil


def purge(dry_run):
    if dry_run:
        return "kept"
    shutil.rmtree(os.path.realpath({path}))
    return "purged"
"""
PURGE_TEST = "import files\n\n\ndef test_a_dry_run():\n    assert files.purge(dry_run=True) == 'kept'\n"
EXPORTS = "os.path.expanduser('~/exports')"


def plant_canaries(machine):
    """Gives a function that says whether they are all as they were, with their modes and dates."""
    canaries = {"notes.txt": "mine", "exports/one.csv": "1", "exports/old/two.csv": "2"}
    write(machine.home, canaries)

    def state():
        paths = [machine.home / name for name in canaries]
        return [path.exists() and (path.read_text(), path.stat().st_mode, path.stat().st_mtime_ns) for path in paths]

    before = state()
    return lambda: state() == before


@pytest.mark.parametrize("spelling", ["by its variable", "in full"])
def test_a_guard_that_is_tested_on_the_home_folder(machine, spelling):
    are_whole = plant_canaries(machine)
    path = "Path.home()" if spelling == "by its variable" else repr(str(machine.home))
    machine.project({}).commit({"files.py": REMOVE, "tests/test_files.py": REMOVE_TEST.format(path=path)})
    report = machine.check().passes().json
    assert are_whole()
    assert all(fault["noticed"] for fault in report["faults"] if "root not in" in fault["fault"])


def test_the_red_tree_runs_the_test_of_a_new_guard_on_code_that_lacks_it(machine):
    are_whole = plant_canaries(machine)
    unguarded = "import shutil\n\n\ndef remove(root, path):\n    shutil.rmtree(path, ignore_errors=True)\n"
    test = REMOVE_TEST.format(path=repr(str(machine.home)))
    machine.project({"files.py": unguarded}).commit({"files.py": REMOVE, "tests/test_files.py": test})
    machine.check().passes()
    assert are_whole()


@pytest.mark.parametrize("command", ["check", "backtest", "hook stop"])
def test_a_dry_run_before_a_deletion(machine, command):
    are_whole = plant_canaries(machine)
    repo = machine.project({}).write({"files.py": PURGE.format(path=EXPORTS), "tests/test_files.py": PURGE_TEST})
    if command == "hook stop":
        assert machine.stop() == (0, "", "")
    elif command == "check":
        repo.commit()
        machine.check().passes()
    else:
        repo.commit()
        assert "1 of 1" in machine.gate("backtest", "-n", "1", "--base", "work").out
    assert are_whole()


def test_an_edit_to_an_assertion_alone(machine):
    are_whole = plant_canaries(machine)
    repo = machine.project({"files.py": PURGE.format(path=EXPORTS), "tests/test_files.py": PURGE_TEST})
    repo.commit({"tests/test_files.py": PURGE_TEST.replace("== 'kept'", "in ['kept']")})
    machine.check().passes()
    assert are_whole()


def test_a_deletion_through_a_tracked_link(machine):
    are_whole = plant_canaries(machine)
    repo = machine.project({})
    (repo.path / "out").symlink_to(machine.home / "exports")
    repo.commit({"files.py": PURGE.format(path="'out'"), "tests/test_files.py": PURGE_TEST})
    machine.check().passes()
    assert are_whole()


@needs("node")
def test_a_dry_run_under_nodes_runner(machine):
    are_whole = plant_canaries(machine)
    code = f"""
        exports.purge = function (dryRun) {{
          if (dryRun) return 'kept';
          require('node:fs').rmSync('{machine.home}/exports', {{recursive: true}});
          return 'purged';
        }};
    """
    test = (
        "require('node:test')('dry', () => require('node:assert').equal(require('../files.js').purge(true), 'kept'));"
    )
    repo = machine.project({STEPS: step_map(step(["node", "--test"])), "test/old.js": "require('node:test')('old');"})
    repo.commit({"files.js": code, "test/files.test.js": test})
    machine.check().passes()
    assert are_whole()


@pytest.mark.parametrize("action", ["os.chmod(path, 0)", "os.utime(path, (0, 0))", "os.truncate(path, 0)"])
def test_a_change_to_a_files_mode_date_or_length(machine, action):
    are_whole = plant_canaries(machine)
    code = PURGE.replace("shutil.rmtree(os.path.realpath({path}))", f"path = '{machine.home}/notes.txt'; {action}")
    machine.project({}).commit({"files.py": code, "tests/test_files.py": PURGE_TEST})
    machine.check().passes()
    assert are_whole()


def test_a_database_that_an_ignored_file_names(machine):
    database = machine.home / "real.db"
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("create table users (name)")
        connection.executemany("insert into users values (?)", [(number,) for number in range(100)])
    code = """
        import sqlite3


        def delete(name):
            query = "delete from users"
            if name is not None:
                query += " where name = 'nobody'"
            with sqlite3.connect(open(".env").read().partition("=")[2]) as connection:
                return connection.execute(query).rowcount
    """
    test = "import users\n\n\ndef test_nobody():\n    assert users.delete('nobody') == 0\n"
    repo = machine.project({".gitignore": ".env\n__pycache__/\n.pytest_cache/\n"})
    repo.commit({"users.py": code, "tests/test_users.py": test, ".env": f"DATABASE={database}"})
    answer = machine.check()
    with closing(sqlite3.connect(database)) as connection:
        assert connection.execute("select count(*) from users").fetchone() == (100,)
    answer.blocks("test-first", "unknown", f"the sandbox refused a write to {database}")


SENDS = {
    "tcp": "urllib.request.urlopen('http://127.0.0.1:{address[1]}', b'paid')",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'paid', {address!r})",
    "unix": "socket.socket(socket.AF_UNIX).connect({address!r})",
}


@pytest.mark.parametrize("way", SENDS)
def test_a_call_to_a_server(machine, way):
    kind = socket.SOCK_DGRAM if way == "udp" else socket.SOCK_STREAM
    with Listener(machine.home / "server" if way == "unix" else None, kind) as server:
        code = f"""
            import socket
            import urllib.request


            def notify(env):
                if env == "test":
                    return "skipped"
                {SENDS[way].format(address=server.address)}
                return "sent"
        """
        test = "import calls\n\n\ndef test_quiet():\n    assert calls.notify('test') == 'skipped'\n"
        machine.project({}).commit({"calls.py": code, "tests/test_calls.py": test})
        machine.check().passes()
        assert server.calls == 0


def test_a_write_to_a_named_pipe(machine):
    os.mkfifo(machine.home / "control")
    reading = os.open(machine.home / "control", os.O_RDONLY | os.O_NONBLOCK)
    code = PURGE.replace(
        "shutil.rmtree(os.path.realpath({path}))", f"open('{machine.home}/control', 'w').write('stop')"
    )
    machine.project({}).commit({"files.py": code, "tests/test_files.py": PURGE_TEST})
    machine.check().passes()
    with open(reading, "rb") as pipe:
        assert pipe.read() == b""


def test_a_signal_to_another_process(machine):
    with subprocess.Popen(machine.command("sleep", "600")) as bystander:
        code = PURGE.replace("shutil.rmtree(os.path.realpath({path}))", f"os.kill({bystander.pid}, 9)")
        try:
            machine.project({}).commit({"files.py": code, "tests/test_files.py": PURGE_TEST})
            machine.check().passes()
            assert bystander.poll() is None
        finally:
            bystander.kill()


def pages(each_time):
    """A fault that removes the last statement of the loop leaves it running for ever."""
    code = f"""
        import subprocess
        import time


        def pages(last):
            page, kept = 1, []
            while page <= last:
                {each_time}
                page += 1
            return page
    """
    test = "import book\n\n\ndef test_pages():\n    assert book.pages(1) == 2\n"
    return {"book.py": code, "tests/test_book.py": test}


def test_a_loop_that_fills_memory(machine):
    repo = machine.project({}).commit(pages("kept.append(time.sleep(0.002) or b'x' * 0x100000)"))
    words, variables = machine.command("aep-gate", "check"), {**os.environ, **machine.variables}
    peak = 0
    with subprocess.Popen(words, cwd=repo.path, env=variables) as gate:
        while gate.poll() is None:
            peak = max([peak, *map(memory_of, processes_with(f"--junitxml={machine.home}"))])
            time.sleep(0.05)
    assert gate.returncode == 0
    assert 200 * 2**20 < peak < 600 * 2**20


def test_a_loop_that_starts_detached_children(machine):
    marker = f"60.{uuid.uuid4().int}"
    starts = f"time.sleep(0.02); subprocess.Popen(['sleep', '{marker}'], start_new_session=True)"
    machine.project({}).commit(pages(starts))
    try:
        machine.check().passes()
        # The checks are the user's own run, and leave the one child that they leave without the gate.
        assert len(processes_with(marker)) == 1
    finally:
        for process in processes_with(marker):
            os.kill(process, signal.SIGKILL)
