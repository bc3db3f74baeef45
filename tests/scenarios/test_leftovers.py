"""Each experiment starts from the same files, and files that do not land with the change prove nothing."""

import pytest

from support.adoption import adopted, link_programs, needs, package
from support.repos import CALC, CALC_TEST, DOUBLE, STEPS, run, step, step_map

IGNORED = {".gitignore": "__pycache__/\n.pytest_cache/\n*.db\n.cache/\nlib/\n.env\nnode_modules/\n*.golden\n"}
ROWS = """
import sqlite3


def _run(query):
    with sqlite3.connect("{path}") as connection:
        connection.execute("create table if not exists rows (name)")
        return connection.execute(query).fetchall()


def remove():
    _run("delete from rows")


def add():
    _run("insert into rows values ('a')")


def count():
    return len(_run("select * from rows"))
"""
ROWS_TEST = """
import rows


def test_rows():
    rows.add()
    assert rows.count() == 1
    rows.remove()
    assert rows.count() == 0
"""
UNTESTED = "".join(
    f"\n\ndef extra_{n}(a):\n" + "".join(f"    a = a + {m}\n" for m in range(8)) + "    return a\n" for n in range(3)
)


@pytest.mark.parametrize("path", ["test.db", "node_modules/a/test.db", "~/test.db"])
def test_a_row_that_one_fault_leaves_behind(project, tmp_path, path):
    code = ROWS.replace('"{path}"', f"__import__('os').path.expanduser('{path}')")
    env = {"HOME": str(tmp_path / "home")}
    (tmp_path / "home").mkdir()
    repo = project("gate.test-first", files=IGNORED).write({"node_modules/a/index.js": ""})
    repo.commit({"rows.py": code, "tests/test_rows.py": ROWS_TEST}).check(env=env).passes()
    answer = repo.commit({"rows.py": code + UNTESTED}).check(env=env)
    answer.blocks("test-first", "false", "functions that no test needs")
    assert not any(fault["noticed"] for fault in answer.json["faults"] if "extra" in fault["fault"])


def test_tracked_files_and_the_git_directory_are_put_back(project):
    spoils = "os.remove('README.md'); shutil.rmtree('.git'); os.rename('tests', 'gone'); os.symlink('/', 'tests')"
    test = f"""import os, shutil\n{CALC_TEST}\n\ndef test_double():
    assert os.path.exists("README.md") and os.path.exists(".git/HEAD")
    if getattr(calc, "double", abs)(2) != 4:
        {spoils}
        assert False
"""
    repo = project("gate.test-first").commit({"calc.py": CALC + DOUBLE, "tests/test_calc.py": test})
    repo.check().passes()


CACHED = """
import json
from pathlib import Path


def cached(name, compute):
    path = Path(".cache", name)
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(compute()))
    return json.loads(path.read_text())
"""


@pytest.mark.parametrize("needs_a_file", [False, True])
def test_results_that_are_cached_in_an_ignored_folder(project, needs_a_file):
    reads = "open('seed.db').close()\n" * needs_a_file
    check = "store.cached('a', lambda: calc.double(2)) == 4"
    test = f"import calc, store\n{reads}\n\ndef test_double():\n    assert {check}\n"
    repo = project("gate.test-first", files={**IGNORED, "store.py": CACHED})
    repo.commit({"calc.py": CALC + DOUBLE, "tests/test_double.py": test, "seed.db": ""})
    for _ in range(2):
        repo.check("--no-cache").passes()


GOLDEN = """
from pathlib import Path

import report


def test_report():
    golden = Path("{path}")
    if not golden.exists():
        golden.write_text(report.render(2))
    assert report.render(2) == golden.read_text()
"""
REPORT = "def render(count):\n    return 'Total: ' + str(count * 3)\n"


@pytest.mark.parametrize("path", ["tests/report.txt", "tests/report.golden"], ids=["untracked", "ignored"])
def test_a_golden_file_that_writes_itself(project, path):
    repo = project("gate.test-first", files=IGNORED)
    repo.commit({"report.py": REPORT, "tests/test_report.py": GOLDEN.format(path=path)})
    for _ in range(2):
        repo.check().blocks("test-first", "false", f"{path}: is not committed")
    repo.git("add", "--force", path)
    repo.commit().check().passes()


@needs("vitest")
def test_a_snapshot_that_is_not_in_the_tree(tmp_path):
    head = "import { expect, test } from 'vitest';\nimport * as calc from './calc';\n"
    start = {**IGNORED, **package("vitest", test="vitest"), "src/calc.ts": "export {};\n"}
    repo = link_programs(adopted(tmp_path, {**start, "src/old.test.ts": f"{head}test('old', () => {{}});\n"}), "vitest")
    code = "export function double(a: number): number {\n  return a * 2;\n}\n"
    test = f"{head}test('double', () => expect(calc.double(2)).toMatchSnapshot());\n"
    repo.commit({"src/calc.ts": code, "src/calc.test.ts": test}).check().blocks("test-first", "false", "snapshot")
    assert run(["git", "status", "--porcelain"], repo.path).out == "?? src/__snapshots__/\n"
    repo.commit().check().passes()


USES_MONEY = {
    "calc.py": f"from lib import money\n\n\n{CALC}\n\ndef price(a):\n    return money.cents(a)\n",
    "tests/test_calc.py": f"{CALC_TEST}\n\ndef test_price():\n    assert calc.price(2) == 200\n",
}
MONEY = "def cents(a):\n    return a * 100\n"


@pytest.mark.parametrize("profile", ["gate.checks", "gate.test-first"])
def test_a_new_module_in_an_ignored_folder(project, profile):
    repo = project(profile, files=IGNORED).commit({**USES_MONEY, "lib/money.py": MONEY})
    repo.check().blocks("source-tracked", "false", "lib/money.py")
    repo.git("add", "--force", "lib")
    repo.commit().check().passes()


@pytest.mark.parametrize("maker", ["the step", "a generator", "the project's set-up"])
def test_an_ignored_module_that_something_makes(project, maker):
    files = {**IGNORED, "money.in": MONEY}
    if maker == "the step":
        files[STEPS] = step_map(step(["sh", "-c", "mkdir -p lib; cp money.in lib/money.py; python -m pytest -q"]))
    if maker == "the project's set-up":
        files["conftest.py"] = "import lib.money\n"
    module = "# Generated from money.in.\n" * (maker == "a generator") + MONEY
    project("gate.test-first", files=files).commit({**USES_MONEY, "lib/money.py": module}).check().passes()
