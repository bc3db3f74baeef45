import doctest
import re
from pathlib import Path

from support.adoption import installed_from, ungoverned
from support.repos import run

PAGE = Path(__file__).parents[2] / "docs/getting-started.md"


def test_the_pages_commands_print_what_it_shows(tmp_path):
    repo = ungoverned(tmp_path / "calc")
    blocks = "".join(re.findall(r"(?s)```console\n(.*?)```", PAGE.read_text()))
    exchanges = re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", blocks)
    assert exchanges
    # With no known source the hooks are local ones, so pre-commit runs them for real and fetches nothing.
    environment = {"PRE_COMMIT_HOME": str(tmp_path / "home"), **installed_from(tmp_path, {})}
    for command, shown in exchanges:
        answer = run(["sh", "-c", command], repo.path, environment)
        assert answer.status == int(shown.startswith("✗")), (command, answer)
        assert not shown or doctest.OutputChecker().check_output(shown.rstrip() + "...", answer.out, doctest.ELLIPSIS)
