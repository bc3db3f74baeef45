import doctest
import re
from pathlib import Path

from support.adoption import PYTHON, installed_from, ungoverned
from support.repos import run

PAGE = Path(__file__).parents[2] / "docs/getting-started.md"
HISTORY = {
    "Add negate, with its test": {
        "calc.py": "\n\ndef negate(a):\n    return -a\n",
        "tests/test_calc.py": "\n\ndef test_negate():\n    assert calc.negate(1) == -1\n",
    },
    "Add half": {"calc.py": "\n\ndef half(a):\n    return a / 2\n"},
    "Explain add": {"calc.py": "\n\n# `add` also joins lists.\n"},
}


def test_the_pages_commands_print_what_it_shows(tmp_path):
    repo = ungoverned(tmp_path / "calc", {**PYTHON, "calc.py": f'__version__ = "1.0.0"\n\n\n{PYTHON["calc.py"]}'})
    for subject, additions in HISTORY.items():
        repo.commit({path: (repo.path / path).read_text() + text for path, text in additions.items()}, subject)
    blocks = "".join(re.findall(r"(?s)```console\n(.*?)```", PAGE.read_text()))
    exchanges = re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", blocks)
    assert exchanges
    # With no known source the hooks are local ones, so pre-commit runs them for real and fetches nothing.
    environment = {"PRE_COMMIT_HOME": str(tmp_path / "home"), **installed_from(tmp_path, {})}
    for command, shown in exchanges:
        answer = run(["sh", "-c", command], repo.path, environment)
        assert answer.status == int(" Blocked: " in shown), (command, answer)
        matches = doctest.OutputChecker().check_output(shown.rstrip() + "...", answer.out, doctest.ELLIPSIS)
        assert not shown or matches, (command, answer.out)
