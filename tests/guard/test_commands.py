"""A task that may run tests and no other command."""

import pytest

from support.driving import bash_call, refusal
from support.repos import STEPS, step, step_map, task

JEST = "node_modules/.bin/jest"
REPORT = "{run_directory}/report.xml"
CASES = {
    "env": (
        ["env", f"JEST_JUNIT_OUTPUT_FILE={REPORT}", "TZ=UTC", JEST, "--ci"],
        [f"{JEST} a.test.js", f"env JEST_JUNIT_OUTPUT_FILE=out.xml TZ=UTC {JEST} --ci a.test.js"],
        ["env touch x", "env", "env JEST_JUNIT_OUTPUT_FILE=a TZ=UTC touch x", f"env NODE_OPTIONS=-p {JEST}"],
    ),
    "node": (
        ["node", "--test-reporter=junit", f"--test-reporter-destination={REPORT}", "--test"],
        ["node --test a.test.js"],
        ["node --test-reporter=junit other.js", "node other.js"],
    ),
    "container": (
        ["docker", "run", "-v", "{run_directory}:/out", "image", "pytest"],
        ["docker run -v out:/out image pytest -k 'a b'"],
        ["docker run -v out:/out image sh"],
    ),
    "shell": (["bash", "-o", "pipefail", "-ec", f"pytest --junitxml={REPORT}"], [], ["bash -o pipefail -ec 'touch x'"]),
    "interpreter": (["timeout", "60", "python", "{changed_tests}"], [], ["timeout 60 python other.py"]),
    "launcher": (["uv", "run", "--no-sync", "{changed_tests}"], [], ["uv run --no-sync other.py"]),
    "program": (["tests/run", REPORT], ["tests/run -v"], ["tests/other"]),
    "script": (["sh", "test.sh", REPORT], ["sh test.sh", "sh  test.sh 'it"], ["sh other.sh", "sh test.shx"]),
}


@pytest.mark.parametrize("name", CASES)
def test_only_the_test_command_is_taken_for_a_test_run(project, name):
    words, allowed, refused = CASES[name]
    repo = project(files={STEPS: step_map(step(words))})
    repo.write(task(more="constraints:\n  capabilities: {deny: [command.execute]}\n"))
    assert [line for line in (*allowed, *refused) if refusal(repo, bash_call(line))] == refused
