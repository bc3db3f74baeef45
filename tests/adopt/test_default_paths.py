"""What the `paths` that `init` writes ask of prose, agents' instructions and lock files."""

import pytest

from support.adoption import PYTHON, init, ungoverned
from support.repos import CONFIG

READS_A_PROMPT = "def test_prompt():\n    assert 'polite' in open('docs/prompts/system.md').read()\n"
FIRST_RELEASE = """\
paths:
  - match: [/README.md, /CHANGELOG.md, "/docs/**/*.md"]
    kind: documentation
    profile: gate.docs
  - match: ["*.lock", "*.lockfile", package-lock.json, pnpm-lock.yaml, go.sum]
    kind: dependency-upgrade
    profile: gate.checks
"""


@pytest.fixture
def repo(tmp_path):
    repo = ungoverned(tmp_path, {**PYTHON, "docs/prompts/system.md": "Be polite.\n", "test_prompt.py": READS_A_PROMPT})
    init(repo)
    repo.commit().git("switch", "-qc", "work")
    return repo


def about_paths(repo):
    return [each for each in repo.gate("doctor", "--format=json").json["findings"] if each["id"] == "paths"]


def test_prose_runs_the_checks_and_needs_no_approval(repo):
    repo.commit({"docs/prompts/system.md": "Be rude.\n"}).check().blocks("checks-pass", "false")
    repo.commit({"docs/prompts/system.md": "Be very polite.\n", "docs/about-agents.md": ""}).check().passes()


def test_instructions_and_lock_files_meet_the_floor(repo):
    for path in (
        *("docs/CLAUDE.md", "docs/a/b/AGENTS.md", "docs/GEMINI.md", "docs/claude.md", "docs/CLAUDE.local.md"),
        *("docs/copilot-instructions.md", "docs/.claude/commands/ship.md", "docs/a/.cursor/rules/b.md"),
        *("docs/api.instructions.md", "uv.lock", "web/package-lock.json"),
    ):
        assert repo.restart().commit({path: "Text.\n"}).check("--no-run").json["profiles"] == ["gate.standard"], path
    assert about_paths(repo) == []


def test_doctor_tells_earlier_adopters_what_to_change(project):
    repo = project("gate.standard", FIRST_RELEASE)
    locks, instructions, prose = about_paths(repo)
    assert "uv.lock" in locks["detail"]
    assert "docs/CLAUDE.md" in instructions["detail"]
    assert "profile: gate.checks" in prose["next"]
    exclusions = instructions["next"].partition(" with ")[2]
    text = repo.read(CONFIG).partition('  - match: ["*.lock"')[0]
    repo.write({CONFIG: text.replace("gate.docs", "gate.checks").replace('.md"]', f'.md", {exclusions}]')})
    assert about_paths(repo) == []


def test_stricter_paths_are_no_finding(project):
    config = "paths: [{match: ['*.lock', '*.md'], profile: gate.critical}]\n"
    assert about_paths(project("gate.standard", config)) == []
