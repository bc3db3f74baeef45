"""The commit status: an earlier green one never outlives its verdict, and each base gives it the right name."""

import pytest

from support.github import TOKEN
from support.install import ROOT
from support.pulls import REVIEWED, Pull
from support.repos import BROKEN, CONFIG, FEATURE, STEPS, run, step, step_map

LAX = {CONFIG: "version: aep-gate/1\nprofile: gate.docs\n"}


def turn_green(github, name="aep-gate"):
    github.statuses.append({"sha": github.head, "context": name, "state": "success"})


@pytest.mark.parametrize("failures", [[(403, {})], [None] * 6 + [(403, {})]], ids=["pending", "the verdict"])
def test_a_status_that_cannot_be_written_fails_the_job(pull, github, failures):
    github.review("rae")
    github.failures = list(failures)
    answer = pull.action()
    assert (answer.status, answer.out.startswith("✓ Complete")) == (2, True)
    assert "::error title=aep-gate::could not set the commit status" in answer.out


def test_a_job_that_may_not_write_fails_unless_it_writes_no_status(pull, github):
    github.review("rae")
    github.may_write = False
    assert "statuses: write" in pull.action().err
    assert pull.action(status="false", comment="true").status == 0


@pytest.mark.parametrize("inputs", [{"args": "--no-such"}, {"args": "'"}, {"args": "--help"}, {"comment": "yes"}])
def test_a_wrong_input_writes_error(pull, github, inputs):
    turn_green(github)
    assert (pull.action(**inputs).status, github.states()) == (2, {"aep-gate": "error"})


def test_an_unforeseen_failure_writes_error(pull, github, tmp_path):
    github.review("rae")
    answer = pull.action(env={"GITHUB_STEP_SUMMARY": str(tmp_path / "gone/summary.md"), "AEP_GATE_DEBUG": ""})
    assert (answer.status, github.states()) == (2, {"aep-gate": "error"})


def test_a_cancelled_job_writes_error(project, github, tmp_path):
    repo = project(files={STEPS: step_map(step(["sh", "-c", "kill $PPID; sleep 20"]))}).commit(FEATURE)
    assert (Pull(repo, github, tmp_path).action().status, github.states()) == (130, {"aep-gate": "error"})


@pytest.mark.parametrize("typed", ["develop", "origin/develop"])
def test_a_conflict_with_the_configured_base_replaces_the_required_status(project, github, tmp_path, typed):
    repo = project(config=f"base: {typed}\n").commit(BROKEN)
    repo.git("branch", "develop")
    pull = Pull(repo.restart().commit(FEATURE), github, tmp_path)
    github.base = "develop"
    turn_green(github)
    assert (pull.action().status, github.states()) == (2, {"aep-gate": "error"})


def test_if_the_settings_cannot_be_fetched_either_name_gets_the_error(pull, github, tmp_path):
    pull.repo.git("remote", "add", "origin", str(tmp_path / "nowhere"))
    github.base = "develop"
    assert (pull.action().status, github.states()) == (2, {"aep-gate (develop)": "error", "aep-gate": "error"})


def stacked(pull, lower="lower", trunk="main", files=None):
    """Makes the work so far the lower layer, and puts the pull request on top of it."""
    pull.repo.commit(files).git("branch", lower)
    pull.github.base, pull.github.trunk = lower, trunk
    return pull.push({"upper.py": ""})


def test_a_layer_of_a_stack_gets_the_trunks_status(pull, github):
    stacked(pull)
    github.review("rae")
    assert (pull.action().status, github.states()) == (0, {"aep-gate": "success"})
    assert pull.check().json["diff"]["paths"] == ["upper.py"]


def test_a_layer_that_joined_its_stack_after_the_event(pull, github):
    stacked(pull, trunk=None)
    opened = github.pull_request()
    github.trunk = "main"
    github.review("rae")
    pull.action(payload=opened, pending_name="aep-gate (lower)")
    assert github.states() == {"aep-gate": "success", "aep-gate (lower)": "success"}


def test_a_layer_is_held_to_the_trunks_rules(project, github, tmp_path):
    repo = project("house", "release_branches: ['release/*']\n", REVIEWED)
    pull = stacked(Pull(repo, github, tmp_path), "release/mine", files=LAX)
    assert (pull.action().status, github.states()) == (1, {"aep-gate": "failure"})
    repo.git("branch", "lower", "release/mine")
    github.base, github.trunk = "lower", "release/mine"
    assert (pull.action().status, pull.status[:2]) == (0, ("aep-gate (release/mine)", "success"))


@pytest.mark.parametrize("how", ["a second pull request", "a re-run after leaving the stack"])
def test_a_layers_status_cannot_take_the_layers_below_into_the_trunk(project, github, tmp_path, how):
    pull = stacked(Pull(project("gate.docs"), github, tmp_path), files=BROKEN)
    event = github.pull_request()
    if how == "a second pull request":
        github.other_pulls.append({"number": 8, "head": {"sha": github.head}, "base": {"ref": "main"}})
    else:
        github.retarget("main")
    answer = pull.action(payload=event)
    assert (answer.status, github.states()) == (2, {"aep-gate": "pending"})
    assert "would merge it into main" in answer.err


def first_step(github, folder, event="pull_request", **variables):
    """Runs the Action's first step with the variables that action.yml gives it."""
    given = {"COMMIT": github.head, "LANDS_ON": "", "DEFAULT_BRANCH": "main", "PUSHED_REF": "", **variables}
    answer = run(["bash", ROOT / "aep_gate/forge/github/pending.sh"], folder, {**github.job(folder, event), **given})
    assert answer.status == 0, answer
    return answer


@pytest.mark.parametrize(
    ("base", "settings"),
    [
        ("main", ""),
        ("develop", "base: develop\n"),
        ("develop", '\ufeffbase:  "origin/develop"  # ours\r\n'),
        ("develop", "# base: develop\nbase: development\n"),
        ('a"$(b)`c`', ""),
    ],
)
def test_the_first_step_names_the_status_as_the_gate_does(project, github, tmp_path, base, settings):
    settings += "version: aep-gate/1\nprofile: gate.docs\n"
    pull = Pull(project(files={CONFIG: settings.encode()}).commit(FEATURE), github, tmp_path)
    pull.repo.git("branch", "-f", base, "work~1")
    github.base = base
    github.files["main", CONFIG] = settings.encode()
    first_step(github, tmp_path, LANDS_ON=base)
    ((name, state),) = github.states().items()
    assert (state, (tmp_path / "outputs").read_text()) == ("pending", f"name={name}\n")
    pull.action()
    assert github.states() == {name: "success"}


@pytest.mark.parametrize(
    ("event", "variables", "names"),
    [
        ("merge_group", {"LANDS_ON": "refs/heads/main", "STATUS_NAME": "gate"}, ["gate"]),
        ("push", {"PUSHED_REF": "refs/heads/main"}, ["aep-gate (push)"]),
        ("push", {"PUSHED_REF": "refs/tags/v1"}, []),
        ("push", {"PUSHED_REF": "refs/heads/gone", "COMMIT": "0" * 40}, []),
        ("workflow_dispatch", {}, []),
    ],
)
def test_the_first_step_on_other_events(github, tmp_path, event, variables, names):
    github.head = "1" * 40
    first_step(github, tmp_path, event, **variables)
    assert [status["context"] for status in github.statuses] == names


def test_the_first_step_only_warns_on_a_fork(github, tmp_path):
    github.is_from_fork = True
    answer = first_step(github, tmp_path, LANDS_ON="main")
    assert answer.out.startswith("::warning")
    assert TOKEN not in answer.out + answer.err
