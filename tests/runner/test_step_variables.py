"""A step gets no token, and no build tool answers for it from a cache."""

import json
import os
import shutil
from pathlib import Path

import pytest

from support.adoption import needs
from support.driving import PASSING, course, drive, ends, llm
from support.repos import FEATURE, STEPS, run, step, step_map, task

FORGE_TOKENS = ("GITHUB_COPILOT_API_TOKEN", "GITHUB_COPILOT_GIT_TOKEN", "GITHUB_PAT", "GITLAB_ACCESS_TOKEN")
AGENT_TOKENS = ("COPILOT_GITHUB_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "CURSOR_API_KEY")
OWN = ("STRIPE_TOKEN", "OPENAI_API_KEY", "GITHUB_WEBHOOK_SECRET", "COPILOT_MAX_TOKENS")
VARIABLES = {name: f"made-up-{number:02}" for number, name in enumerate((*FORGE_TOKENS, *AGENT_TOKENS, *OWN))}


def names_in(path):
    return {line.partition("=")[0] for line in path.read_text().splitlines()}


def test_tokens_are_withheld_and_redacted_and_the_projects_own_variables_are_not(project, tmp_path):
    line = f"env > {tmp_path}/seen; cat {tmp_path}/found; false"
    repo = project(files={STEPS: step_map(step(["sh", "-c", line]))}).commit(FEATURE)
    (tmp_path / "found").write_text(" ".join(VARIABLES[name] for name in (*FORGE_TOKENS, *AGENT_TOKENS)))
    answer = repo.gate("check", env=VARIABLES)
    assert names_in(tmp_path / "seen") & set(VARIABLES) == set(OWN)
    assert "***" in answer.out
    assert "made-up" not in answer.out


def test_a_harness_keeps_its_own_token_and_its_caches(project, tmp_path):
    config = f"harnesses: {json.dumps({'scripted': ['sh', '-c', f'env > {tmp_path}/seen']})}\n"
    repo = project(config=config, files=course(implement=[llm()], verify=[PASSING])).commit({**FEATURE, **task()})
    ends(drive(repo, "run", env=VARIABLES), "complete")
    assert names_in(tmp_path / "seen") & {*VARIABLES, "TURBO_FORCE"} == {*AGENT_TOKENS, *OWN}


def workspace(command):
    """An app whose test reads a library, which it does not declare as an input."""
    root = {"name": "root", "packageManager": "npm@9.0.0", "workspaces": ["app"], "scripts": {"test": command}}
    return {
        "package.json": json.dumps(root),
        "package-lock.json": json.dumps({"lockfileVersion": 3, "packages": {}}),
        "app/package.json": json.dumps({"name": "app", "scripts": {"test": "grep -q right ../library.txt"}}),
        "turbo.json": json.dumps({"tasks": {"test": {}}}),
        "nx.json": json.dumps({"targetDefaults": {"test": {"cache": True}}, "analytics": False}),
    }


GRADLE = {
    "settings.gradle": "",
    "gradle.properties": "org.gradle.caching=true\n",
    "build.gradle": """
        plugins { id 'base' }
        tasks.register('verify') {
            def library = file('library.txt'), result = file('build/result')
            inputs.file('settings.gradle')
            outputs.file(result)
            outputs.cacheIf { true }
            doLast { assert library.text == 'right'; result.text = 'passed' }
        }
    """,
}
TOOLS = [
    pytest.param(workspace("turbo run test --no-daemon"), "npm test", marks=needs("npm", "turbo"), id="turbo"),
    pytest.param(workspace("nx run app:test"), "npm test", marks=needs("npm", "nx"), id="nx"),
    pytest.param(GRADLE, "gradle --no-daemon --offline clean verify", marks=needs("gradle"), id="gradle"),
]


@needs("unshare", "ip")
@pytest.mark.parametrize(("files", "command"), TOOLS)
def test_a_build_tool_does_not_replay_an_old_pass(project, tmp_path, files, command):
    offline = ["unshare", "-rn", "sh", "-c", f"ip link set lo up && {command}"]
    if run(["unshare", "-rn", "true"], tmp_path).status:
        pytest.skip("needs a network namespace")
    ignored = ".turbo\n.nx\n.gradle\nbuild\nnode_modules\n"
    repo = project(files={**files, ".gitignore": ignored, "library.txt": "right", STEPS: step_map(step(offline))})
    if "nx.json" in files and (nx := shutil.which("nx")):
        installed = next(folder for folder in Path(nx).resolve().parents if folder.name == "node_modules")
        (repo.path / "node_modules").symlink_to(installed)
    home = str(tmp_path / "home")
    os.mkdir(home)
    env = {"HOME": home, "GRADLE_USER_HOME": home, "TURBO_TELEMETRY_DISABLED": "1", "NX_DAEMON": "false"}
    warming = run(offline, repo.path, env)
    assert warming.status == 0, warming
    repo.commit({"library.txt": "wrong"}).check(env=env).blocks("checks-pass", "false")
