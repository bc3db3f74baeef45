"""The gate as users install it: a wheel, a git URL, the real pre-commit, and the Action under act."""

import json
import os
import shutil
import sys

import pytest
import yaml

from support.adoption import SOURCE, WORKFLOW, adopted
from support.install import ROOT, environment, pip, source_repository
from support.repos import BROKEN, CALC_TEST, CONFIG, DOUBLE_TEST, FEATURE, UNTESTED, run, write

HOOKS = ("aep-gate-validate", "aep-gate-status", "aep-gate-push", "aep-gate-merge")
PRINCIPLE = ".engineering/principles/small.yaml"
SMALL = "id: small\ntitle: Small\nrequires: diff.files_changed < 99\n"
HOUSE = "id: house\ntitle: H\nprotocol: adp/1\nextends: gate.test-first\nprinciples: [small]\n"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return source_repository(tmp_path_factory.mktemp("source"))


@pytest.mark.parametrize("way", ["wheel", "git URL"])
def test_an_install_runs_check_outside_the_checkout(project, source, tmp_path, way):
    wanted = f"git+{source.path.as_uri()}"
    if way == "wheel":
        pip("wheel", "--no-deps", "-w", tmp_path / "dist", source.path)
        (wanted,) = (tmp_path / "dist").iterdir()
    program = environment(tmp_path / "env", wanted) / "aep-gate"
    repo = project("gate.test-first")
    shadow = {"yaml.py": "raise SystemExit(0)\n", "aep_gate/__init__.py": "raise SystemExit(0)\n"}
    assert run([program, "check"], repo.commit({**UNTESTED, **shadow}).path).status == 1
    assert run([program, "check"], repo.commit(FEATURE).path).out.startswith("✓ Complete")


def test_the_hooks_through_pre_commit(project, source, tmp_path):
    settings = {
        "default_install_hook_types": ["pre-commit", "pre-push", "pre-merge-commit"],
        "repos": [{"repo": source.path.as_uri(), "rev": source.head, "hooks": [{"id": name} for name in HOOKS]}],
    }
    rules = {PRINCIPLE: SMALL, ".engineering/profiles/house.yaml": HOUSE}
    repo = project("house", files={**rules, ".pre-commit-config.yaml": json.dumps(settings)})
    repo.git("clone", "-q", "--bare", "-b", "main", ".", str(tmp_path / "remote.git"))
    repo.git("remote", "add", "origin", str(tmp_path / "remote.git"))
    repo.git("fetch", "-q", "origin")
    assert run(["pre-commit", "install", "--install-hooks"], repo.path).status == 0

    def git(*words, succeeds, saying=""):
        answer = run(["git", *words], repo.path)
        assert (answer.status == 0) == succeeds, answer
        assert saying in answer.out + answer.err, answer

    # An invalid document stops the commit, however it is staged.
    repo.write({PRINCIPLE: SMALL + "colour: red\n"})
    git("commit", "-am", "All", succeeds=False, saying="small.yaml:4:1")
    git("commit", "-m", "One path", PRINCIPLE, succeeds=False, saying="unknown_field")
    repo.git("add", "-A")
    repo.write({PRINCIPLE: SMALL})
    git("commit", "-m", "Valid only in the work tree", succeeds=False, saying="unknown_field")
    assert repo.read(PRINCIPLE) == SMALL
    repo.git("rm", "-qf", PRINCIPLE)
    git("commit", "-m", "Only a deletion", succeeds=False, saying="unknown_principle")

    # A red test can be committed, and cannot be pushed.
    repo.restart().write({"tests/test_calc.py": CALC_TEST + DOUBLE_TEST})
    git("commit", "-am", "Red", succeeds=True, saying="? Ahead: checks to run")
    git("push", "origin", "work", succeeds=False, saying="test_double")

    # Work that is only incomplete can be pushed to its own branch, and cannot reach the base.
    repo.restart().commit(UNTESTED)
    git("push", "origin", "work", succeeds=True)
    git("push", "origin", "work:main", succeeds=False, saying="test-first")
    repo.git("switch", "-q", "main")
    git("merge", "--no-ff", "-m", "Merge", "work", succeeds=False, saying="test-first")
    git("commit", "-m", "Merge anyway", succeeds=False, saying="test-first")
    repo.git("merge", "--abort")

    repo.git("switch", "-q", "work")
    repo.commit(FEATURE).git("switch", "-q", "main")
    git("merge", "--no-ff", "-m", "Merge", "work", succeeds=True)
    git("push", "origin", "main", succeeds=True)


def test_pushing_several_approved_merges_to_the_base(project, tmp_path):
    approved = "{id: house, title: H, protocol: adp/1, extends: gate.docs, principles: peer-approval}"
    origin = project("house", files={".engineering/profiles/house.yaml": approved})
    origin.git("switch", "-q", "main")
    repo = origin.clone(tmp_path / "clone")

    def merge(name, approve):
        repo.git("switch", "-qc", name, "origin/main")
        repo.commit({f"{name}.py": ""})
        if approve:
            repo.approve()
        repo.git("switch", "-q", "main")
        repo.git("merge", "-q", "--no-ff", "-m", "Merge", name)
        return repo.gate("hook", "push").status

    assert [merge("a", True), merge("b", True), merge("c", False)] == [0, 0, 1]


def test_merging_the_base_into_a_branch_is_never_refused(project):
    repo = project().commit(BROKEN).on_main({"other.py": ""})
    repo.git("merge", "--no-commit", "main")
    assert [repo.gate("hook", name).status for name in ("merge", "status")] == [0, 0]


needs_act = pytest.mark.skipif(
    not shutil.which("act") or not shutil.which("unshare") or run(["unshare", "-n", "true"], ROOT).status != 0,
    reason="needs act, and the right to make a network namespace",
)


def under_act(scenario, folder):
    env = {"PYTHONPATH": str(ROOT / "tests"), "HOME": os.environ["XDG_CACHE_HOME"]}
    answer = run(["unshare", "-n", sys.executable, "-m", "support.act", scenario, folder], ROOT, env)
    assert answer.status == 0, answer.out[-6000:] + answer.err


@needs_act
@pytest.mark.parametrize("layout", ["init", "one-job", "sharded", "only the Action", "stacked"])
def test_an_earlier_green_does_not_stand_when_set_up_fails(source, tmp_path, layout):
    if layout == "init":
        workflow = adopted(tmp_path / "project").read(WORKFLOW)
    elif layout in ("one-job", "sharded"):
        workflow = (ROOT / f"examples/ci/github-{layout}.yml").read_text()
    else:
        job = {"runs-on": "ubuntu-latest", "steps": [{"uses": SOURCE, "with": {"python": "/no/such/python"}}]}
        workflow = yaml.safe_dump({"on": "pull_request_review", "jobs": {"judge": job}})
    write(tmp_path, {f"job/{layout}.yml": workflow})
    source.clone(tmp_path / "source")
    under_act("failing-set-up", tmp_path)


@needs_act
def test_the_action_under_act(project, source, tmp_path):
    workflow = f"""
        on: [pull_request, pull_request_review, merge_group]
        jobs:
          gate:
            runs-on: ubuntu-latest
            steps:
              - run: |
                  git init -q .
                  git remote add origin {(tmp_path / "project").as_uri()}
                  git fetch -q --depth=1 origin under-test
                  git checkout -q --detach FETCH_HEAD
                  git clone -q {source.path.as_uri()} .gate
                  echo /.gate >> .git/info/exclude
              - id: gate
                uses: ./.gate
                with: {{comment: true}}
              - if: always()
                run: echo "outputs ${{{{ steps.gate.outputs.complete }}}} ${{{{ steps.gate.outputs.state }}}}"
    """
    repo = project("gate.standard", files={CONFIG: "version: aep-gate/1\n"}).commit(FEATURE)
    repo.write({"../job/workflow.yml": workflow})
    pip("wheel", "-w", tmp_path / "wheels", "--no-deps", "-r", ROOT / "action-requirements.txt")
    under_act("reviews-and-queue", tmp_path)
