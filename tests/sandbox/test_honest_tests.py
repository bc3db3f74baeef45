"""What ordinary tests do still works in the sandbox, and what does not is named."""

import os
import uuid

import pytest

from support.machines import Listener
from support.repos import CALC, CALC_TEST, CONFIG, DOUBLE, FEATURE, STEPS, pytest_step, step_map

HABITS = """
import asyncio
import http.server
import multiprocessing
import os
import pty
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import threading
import urllib.request
from pathlib import Path

import calc


def temporary_files(tmp_path):
    with tempfile.TemporaryFile() as nameless:
        nameless.write(b"a")
        os.fchmod(nameless.fileno(), 0o600)
    (tmp_path / "a").mkdir()
    shutil.copy2(__file__, tmp_path / "a/copy")
    os.rename(tmp_path / "a/copy", tmp_path / "moved")
    (tmp_path / "link").symlink_to(sys.executable)
    os.utime(tmp_path / "link", follow_symlinks=False)
    shutil.rmtree(tmp_path / "a")


def servers():
    server = http.server.HTTPServer(("", 0), http.server.SimpleHTTPRequestHandler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    assert b"def add" in urllib.request.urlopen(f"http://localhost:{server.server_port}/calc.py").read()
    server.shutdown()
    with tempfile.TemporaryDirectory() as folder:
        for address in (f"{folder}/socket", f"\\0{folder}"):
            with socket.socket(socket.AF_UNIX) as listening, socket.socket(socket.AF_UNIX) as client:
                listening.bind(address)
                listening.listen()
                client.connect(address)
    with socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(("127.0.0.1", 0))
        datagrams.sendto(b"a", datagrams.getsockname())
        assert datagrams.recv(1) == b"a"
    asyncio.run(asyncio.sleep(0))


def subprocesses():
    subprocess.run("echo a > /dev/null; echo b >> /dev/stderr; git rev-parse HEAD", shell=True, check=True)
    child = subprocess.Popen(["sleep", "60"], start_new_session=True)
    os.killpg(child.pid, 15)
    assert child.wait() == -15
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(abs, [-1]) == 1
    pty.openpty()


def state_in_the_home_folder():
    assert (Path.home() / ".settings").read_text() == "mine"
    folder = Path.home() / ".local/share/app"
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    with sqlite3.connect(folder / "runs.db") as connection:
        connection.execute("create table if not exists runs (number)")
        connection.execute("insert into runs values (1)")
    with open(folder / "log", "a") as log:
        log.write("ran ")


def test_double(tmp_path):
    temporary_files(tmp_path)
    servers()
    subprocesses()
    state_in_the_home_folder()
    assert calc.double(2) == 4
"""


def test_temporary_files_servers_subprocesses_and_state_in_the_home_folder(machine):
    (machine.home / ".settings").write_text("mine")
    machine.project({}).commit({"calc.py": CALC + DOUBLE, "tests/test_double.py": HABITS})
    assert machine.check().passes().json["red_to_green"] == ["tests.test_double::test_double"]
    # Only the check itself wrote there.
    assert (machine.home / ".local/share/app/log").read_text() == "ran "


def with_test(*lines, imports="import socket, pytest"):
    body = "".join(f"    {line}\n" for line in (*lines, "assert calc.double(2) == 4"))
    return {"calc.py": CALC + DOUBLE, "tests/test_calc.py": f"{imports}\n{CALC_TEST}\n\ndef test_double():\n{body}"}


def steps(**keys):
    return {STEPS: step_map({**pytest_step(), **keys}, red=[pytest_step("{changed_tests}")])}


@pytest.mark.parametrize("kind", ["port", "socket"])
def test_a_server_is_named_with_the_line_that_opens_it(project, sandbox, tmp_path, kind):
    with Listener(tmp_path / "s" if kind == "socket" else None) as server:
        service = server.address if kind == "socket" else f"localhost:{server.address[1]}"
        family = "socket.AF_UNIX" if kind == "socket" else ""
        repo = project("gate.test-first", files=steps())
        repo.commit(with_test(f"socket.socket({family}).connect({server.address!r})"))
        answer = repo.check().blocks("test-first", "unknown", f"refused a connection to {service}")
        assert f'add `services: ["{service}"]` to the step' in answer.row("test-first")["detail"]
        assert server.calls == 1
        repo.on_main(steps(services=[service])).check().passes()
        assert server.calls > 2


def test_a_service_opens_no_other_server(project, sandbox):
    with Listener() as opened, Listener() as other:
        repo = project("gate.test-first", files=steps(services=[f"127.0.0.1:{opened.address[1]}"]))
        repo.commit(with_test(*(f"socket.create_connection({each.address})" for each in (opened, other))))
        repo.check().blocks("test-first", "unknown", f"refused a connection to localhost:{other.address[1]};")
        assert other.calls == 1


def test_a_branch_cannot_open_a_service_for_itself(project, sandbox):
    with Listener() as server:
        repo = project("gate.test-first", files=steps())
        opened = steps(services=[f"localhost:{server.address[1]}"])
        repo.commit({**with_test(f"socket.create_connection({server.address})"), **opened})
        repo.check().blocks("test-first", "unknown", "refused a connection").blocks("rules-approved")
        assert server.calls == 1


def test_a_path_is_named_with_the_line_that_opens_it(project, sandbox, tmp_path):
    (tmp_path / "out").mkdir()
    repo = project("gate.test-first", files=steps()).commit(with_test(f"open('{tmp_path}/out/report', 'w')"))
    repo.check().blocks("test-first", "unknown", f'add `writable: ["{tmp_path}/out"]` to the step')
    repo.on_main(steps(writable=[f"{tmp_path}/out"])).check().passes()


def test_a_test_that_skips_itself_without_its_server(project, sandbox):
    with Listener() as server:
        skips = f"socket.socket().connect_ex({server.address}) and pytest.skip()"
        answer = project("gate.test-first").commit(with_test(skips)).check()
        answer.blocks("test-first", "unknown", f"localhost:{server.address[1]}")


@pytest.mark.parametrize("without_it", ["pytest.fail()", "pytest.skip()"])
def test_a_changed_expectation_does_not_hide_behind_the_sandbox(project, sandbox, without_it):
    with Listener() as server:
        before = with_test(f"socket.socket().connect_ex({server.address}) and {without_it}")
        after = {path: text.replace("* 2", "* 3").replace("== 4", "== 6") for path, text in before.items()}
        answer = project(files=before).commit(after).check()
        answer.blocks("expectations-approved", "unknown", f"localhost:{server.address[1]}")


def test_bubblewrap_gives_each_experiment_a_tmp_of_its_own(project, sandbox):
    path = f"/tmp/{uuid.uuid4()}"
    repo = project("gate.test-first").commit(with_test(f"open('{path}', 'x')"))
    try:
        answer = repo.check()
    finally:
        os.unlink(path)
    if sandbox == "bubblewrap":
        answer.passes()
    else:
        answer.blocks("test-first", "unknown", f"a write to {path}")


def test_with_a_cap_of_zero_no_fault_is_planted(project):
    repo = project(files={CONFIG: "version: aep-gate/1\nprofile: gate.test-first\nfaults: 0\n"})
    report = repo.commit(FEATURE).check().passes().json
    assert (report["faults"], "replay alone" in report["proved"][0]) == ([], True)
    repo.restart().commit({"calc.py": CALC.replace("a + b", "b + a")}).check().blocks("test-first", "false")
    weakened = repo.restart().commit({"tests/test_calc.py": CALC_TEST.replace(" == 3", "")}).check()
    assert weakened.blocks("expectations-approved", "unknown", "faults: 0").json["faults"] == []
