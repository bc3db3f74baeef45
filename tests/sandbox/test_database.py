"""Experiments on a real PostgreSQL, which the test starts on loopback."""

import glob
import os
import shutil
import socket
import subprocess
import tempfile

import pytest

from support.machines import NOBODY
from support.repos import STEPS, step, step_map

PROGRAMS = os.pathsep.join([*sorted(glob.glob("/usr/lib/postgresql/*/bin"), reverse=True), os.environ["PATH"]])
pytestmark = pytest.mark.skipif(not shutil.which("initdb", path=PROGRAMS), reason="needs PostgreSQL")


@pytest.fixture(scope="module")
def port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        number = free.getsockname()[1]
    # PostgreSQL refuses to run as root.
    user = {"user": NOBODY, "group": NOBODY} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as folder:
        if user:
            os.chown(folder, NOBODY, NOBODY)

        def call(program, *words):
            command = [shutil.which(program, path=PROGRAMS), "-D", f"{folder}/data", *words]
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL, **user)

        call("initdb", "--no-sync", "--auth=trust", "--username=app")
        options = f"-p {number} -k {folder} -c listen_addresses=127.0.0.1 -c fsync=off"
        call("pg_ctl", "start", "--wait", "-o", options, "-l", f"{folder}/log")
        yield number
        call("pg_ctl", "stop", "--wait", "--mode=immediate")


DB = """
import subprocess


def sql(query):
    return subprocess.check_output(["psql", "-XAtq", "-v", "ON_ERROR_STOP=1", "-c", query], text=True).strip()
"""
MIGRATE = """
import glob
import runpy

from db import sql

sql("create table if not exists revisions (name text)")
known = sorted(glob.glob("migrations/*.py"))
applied = sql("select name from revisions order by name").split()
assert set(applied) <= set(known), "cannot locate the database's revision"
for name in known:
    migration = runpy.run_path(name)
    assert name == f"migrations/{migration['revision']}.py"
    if name not in applied:
        migration["upgrade"]()
        sql(f"insert into revisions values ('{name}')")
"""
RESET = "psql -Xq -c 'drop schema public cascade; create schema public' && python migrate.py\n"


def migration(number, query):
    code = f"from db import sql\n\nrevision = {number}\n\n\ndef upgrade():\n    sql({query!r})\n"
    return {f"migrations/{number}.py": code}


USERS = """
from db import sql


def add(name):
    sql(f"insert into users values ('{name}', 'mail')")


def count():
    return int(sql("select count(*) from users"))


def delete(name):
    query = "delete from users"
    if name is not None:
        query += f" where name = '{name}'"
    sql(query)
"""
USERS_TEST = """
import users


def test_users():
    before = users.count()
    users.add("ada")
    users.add("bo")
    users.delete("ada")
    assert users.count() == before + 1
    users.delete("bo")
"""


@pytest.fixture
def application(project, port, monkeypatch):
    variables = {"PGHOST": "127.0.0.1", "PGPORT": str(port), "PGUSER": "app", "PGDATABASE": "postgres"}
    for name, value in {**variables, "PATH": f"{os.environ['PATH']}{os.pathsep}{PROGRAMS}"}.items():
        monkeypatch.setenv(name, value)

    def make(**keys):
        tests = {**step(["sh", "-c", "python migrate.py && python -m pytest -q"]), **keys}
        files = {"db.py": DB, "migrate.py": MIGRATE, "reset.sh": RESET, STEPS: step_map(tests)}
        repo = project("gate.test-first", files={**files, **migration(1, "create table users (name text, mail text)")})
        subprocess.run(["sh", "-e", "reset.sh"], cwd=repo.path, check=True, capture_output=True)
        sql("insert into users select 'user' || n, 'mail' from generate_series(1, 100) n")
        return repo

    return make


def sql(query):
    return subprocess.check_output(["psql", "-XAtq", "-c", query], text=True).strip()


def test_a_database_that_the_step_does_not_list_is_left_alone(application, sandbox, port):
    answer = application().commit({"users.py": USERS, "tests/test_users.py": USERS_TEST}).check()
    assert sql("select count(*) from users") == "100"
    answer.blocks("test-first", "unknown", f'`services: ["localhost:{port}"]`')


def test_a_disposable_database_proves_a_change_and_is_left_fresh(application, sandbox, port):
    repo = application(services=[f"localhost:{port}"], reset=["sh", "-e", "reset.sh"])
    report = repo.commit({"users.py": USERS, "tests/test_users.py": USERS_TEST}).check().passes().json
    assert [fault["noticed"] for fault in report["faults"] if "is emptied" in fault["fault"]] == [True] * 3
    assert (sql("select count(*) from users"), sql("select count(*) from revisions")) == ("0", "1")


@pytest.mark.parametrize("opened", ["nothing", "the service", "the service and a reset", "a reset that does nothing"])
def test_a_revision_that_the_database_keeps_is_no_proof(application, port, opened):
    keys = {"services": [f"localhost:{port}"]} if opened != "nothing" else {}
    if "reset" in opened:
        keys["reset"] = ["true"] if "nothing" in opened else ["sh", "-e", "reset.sh"]
    wipes = {**migration(2, "update users set mail = null"), "tests/test_a.py": "def test_a():\n    assert True\n"}
    application(**keys).commit(wipes).check().blocks("test-first")


def test_a_reset_that_fails_is_named(application, port):
    repo = application(services=[f"localhost:{port}"], reset=["sh", "-c", "echo no such database; exit 3"])
    answer = repo.commit({"users.py": USERS, "tests/test_users.py": USERS_TEST}).check()
    answer.blocks("test-first", "unknown", "its `reset` failed: exit status 3; it printed: no such database")


@pytest.mark.parametrize("kept_in", ["the service", "an ignored file"])
def test_a_migration_in_a_language_with_no_grammar_is_not_proved_by_a_kept_revision(application, port, kept_in):
    applied = 'psql -XAtc "select name from revisions"' if kept_in == "the service" else "cat dev.db"
    note = """psql -Xqc "insert into revisions values ('$f')" """ if kept_in == "the service" else "echo $f >> dev.db"
    migrate = f"set -e; all=$({applied}); for f in $all; do test -e $f; done; for f in migrations/*; do {note}; done\n"
    report = "{run_directory}/unit.xml"
    tests = step(["sh", "-c", f"sh migrate.sh && python -m pytest -q --junitxml={report}"], junit=report)
    repo = application(**tests, services=[f"localhost:{port}"] * (kept_in == "the service"))
    repo.on_main({"migrate.sh": migrate, ".gitignore": "dev.db\n__pycache__\n.pytest_cache\n"}).restart()
    wipes = {"migrations/2.sql": "update users set mail = null;\n", "tests/test_a.py": "def test_a():\n    pass\n"}
    repo.commit({**wipes, "dev.db": ""}).check().blocks("test-first", "unknown", "the untouched base fails")
