"""`validate --staged` reads only what changed, and says what a first run would."""

import random
from collections import Counter

import pytest

from aep_gate.gate.validation import validate_index
from aep_gate.git.objects import Snapshot
from support.repos import Repo

HOME = ".engineering"
NAMES = ("a", "b", "c")
PROFILE = "id: house\ntitle: H\nprotocol: adp/1\nextends: gate.checks\n"
WORKFLOW = "id: flow\ntitle: F\ninitial: one\nstates:\n  one: {title: One, terminal: true, phases: [completion, %s]}\n"
LIFECYCLE = "kind: story\ninitial: draft\ntransitions: {draft: [%s]}\n"


def principle(name, more="requires: diff.exists\n"):
    return f"id: {name}\ntitle: T\n{more}"


def story(name, status="draft", more=""):
    return f"---\nid: story:{name}\nkind: story\nstatus: {status}\n{more}---\n"


def task(name, profile="gate.checks", more=""):
    return f"id: {name}\nobjective: Work\nprotocol: adp/1\nprofile: {profile}\n{more}"


def versions_of_each_file():
    """For each path, what it may hold. The first of each is valid beside the first of the others."""
    files = {
        "profiles/house.yaml": [PROFILE, PROFILE + "principles: [a]\n", PROFILE + "principles: [b/2]\n", "id: house\n"],
        "workflows/flow.yaml": [WORKFLOW % "tasting", WORKFLOW % "other"],
        "artifacts/lifecycles/story.yaml": [LIFECYCLE % "active, superseded", LIFECYCLE % "superseded"],
        "artifacts.yaml": ["artifacts: []\n", "artifacts: [{id: 'story:a', kind: story, status: draft, location: x}]"],
        "project.yaml": [
            "profile: gate.checks\nprotocols: ../shared\n",
            "profile: gate.checks\nprotocols: ../shared\nartifacts: other.yaml\n",
            "profile: gate.checks\n",
        ],
        "../shared/principles/other.yaml": [principle("other"), principle("b"), principle("a", "requires: no.fact\n")],
    }
    for name, other in zip(NAMES, (*NAMES[1:], NAMES[0]), strict=True):
        files[f"principles/{name}.yaml"] = [
            principle(name),
            principle(other),
            principle(name, "version: 2\nrequires: diff.exists\n"),
            principle(name, "requires: {before_tasting: diff.exists}\n"),
            principle(name, "applies_when: task.kind == chore-work\nrequires: diff.exists\n"),
            principle(name, "applies_when: task.kind == featur\nrequires: diff.exists\n"),
            f"id: {name}\ntitle: [\n",
        ]
        files[f"tasks/{name}.yaml"] = [
            task(name),
            task(other),
            task(name, "house"),
            task(name, more=f"principles: {{add: {other}}}\n"),
            task(name, "house", "principles: {remove: a}\n"),
            task(name, more="kind: chore-work\n"),
            task(name, more="manifest: artifacts.yaml\n"),
        ]
        files[f"planning/story/{name}.md"] = [
            story(name),
            story(other),
            story(name, "active"),
            story(name, "superseded"),
            story(name, more=f"relations: [{{supersedes: 'story:{other}'}}]\n"),
            story(name, more=f"relations: [{{depends_on: 'story:{other}'}}]\n").encode() + b"\xff",
            "No front matter\n",
        ]
    return files


VERSIONS = versions_of_each_file()
VALID = {path: versions[0] for path, versions in VERSIONS.items()}


@pytest.fixture
def repo(tmp_path, monkeypatch):
    monkeypatch.chdir(Repo.new(tmp_path).path)
    return Repo(tmp_path)


def stage(repo, files):
    for name in VERSIONS:
        (repo.path / HOME / name).unlink(missing_ok=True)
    repo.write({f"{HOME}/{name}": text for name, text in files.items() if text}).git("add", "-A")


def cold(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("CI", "true")
        return validate_index()


def test_the_result_is_that_of_a_first_run_whatever_was_validated_before(repo, monkeypatch):
    chance = random.Random(1)
    sound = VALID
    codes = Counter()
    for _ in range(250):
        files = dict(sound)
        for path in chance.sample(sorted(VERSIONS), chance.choice((1, 1, 2))):
            files[path] = chance.choice([*VERSIONS[path], None])
        stage(repo, files)
        found = validate_index()
        assert found == cold(monkeypatch), files
        codes.update(problem.code for problem in found.problems)
        if all(problem.warning for problem in found.problems):
            sound = files
    between_files = {"duplicate_id", "unknown_principle", "unknown_artifact", "missing_successor", "unknown_phase"}
    assert between_files <= set(codes)


@pytest.mark.parametrize(
    ("before", "change", "code"),
    [
        ({"tasks/a.yaml": 3}, {"principles/b.yaml": None}, "unknown_principle"),
        ({"tasks/a.yaml": 5, "principles/a.yaml": 4}, {"principles/a.yaml": 0}, "unknown_task_kind"),
        ({"tasks/a.yaml": 2}, {"profiles/house.yaml": None}, "unknown_profile"),
        ({"tasks/a.yaml": 6}, {"project.yaml": 1}, "no_effect"),
        ({"../shared/principles/other.yaml": 2}, {"principles/a.yaml": None}, "unobservable_fact"),
        ({"profiles/house.yaml": 0}, {"profiles/house.yaml": 2}, "version_mismatch"),
        ({"planning/story/a.md": 2}, {"artifacts/lifecycles/story.yaml": 1}, "unknown_status"),
    ],
)
def test_an_unchanged_document_gets_the_problem_that_another_ones_change_gives_it(repo, before, change, code):
    files = dict(VALID)
    for edits, expected in ((before, []), (change, [code])):
        for path, version in edits.items():
            files[path] = None if version is None else VERSIONS[path][version]
        stage(repo, files)
        assert [problem.code for problem in validate_index().problems] == expected


@pytest.fixture
def paths_read(monkeypatch):
    paths = []
    read = Snapshot.read

    def noting(snapshot, path):
        paths.append(path.removeprefix(f"{HOME}/"))
        return read(snapshot, path)

    monkeypatch.setattr(Snapshot, "read", noting)
    return paths


@pytest.mark.parametrize("changed", ["principles/a.yaml", "tasks/a.yaml", "planning/story/a.md"])
def test_unchanged_principles_tasks_and_artifacts_are_not_read(repo, paths_read, changed):
    stage(repo, VALID)
    validate_index()
    for comment in ("# One\n", "# Two\n"):
        stage(repo, {**VALID, changed: VALID[changed] + comment})
        paths_read.clear()
        assert validate_index().problems == []
        assert {path for path in paths_read if path.startswith(("principles", "tasks", "planning"))} == {changed}
    assert len(list((repo.path / ".git/aep-gate/cache").iterdir())) == 1


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data.replace(b'"a"', b'"b"'), lambda _: b""])
def test_a_damaged_cache_is_ignored(repo, damage):
    stage(repo, VALID)
    first = validate_index()
    (entry,) = (repo.path / ".git/aep-gate/cache").iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert validate_index() == first
