"""Merge request pipelines, with the variables and the commits that GitLab makes."""

import pytest

from support.pulls import REVIEWED
from support.repos import CALC, CONFIG, FEATURE, STEPS, step, step_map, task

LAX = {CONFIG: "version: aep-gate/1\nprofile: gate.docs\n"}


def pipeline(**more):
    variables = {f"CI_MERGE_REQUEST_{name.upper()}": value for name, value in more.items()}
    return {
        "CI": "true",
        "GITLAB_CI": "true",
        "CI_DEFAULT_BRANCH": "main",
        "CI_COMMIT_REF_NAME": "work",
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
        **variables,
    }


def job_clone(repo, path, branch, *options):
    clone = repo.clone(path, "-b", branch, *options)
    clone.git("switch", "-q", "--detach")
    return clone


@pytest.fixture
def upstream(project):
    repo = project("house", files=REVIEWED)
    repo.git("switch", "-q", "main")
    return repo


@pytest.mark.parametrize("options", [(), ("--depth=1",)])
@pytest.mark.parametrize("forks_default", ["main", "lax"])
def test_a_fork_is_judged_by_the_target_projects_rules_and_base(upstream, tmp_path, options, forks_default):
    fork = upstream.clone(tmp_path / "fork").commit({**LAX, "unreviewed.py": ""})
    fork.git("branch", "lax")
    upstream.git("branch", "lax")
    fork.git("switch", "-qc", "work")
    upstream.commit({"later.py": ""})
    clone = job_clone(fork.commit(FEATURE), tmp_path / "job", "work", *options)
    env = pipeline(project_url=upstream.path.as_uri())
    env.update(CI_PROJECT_URL=fork.path.as_uri(), CI_DEFAULT_BRANCH=forks_default)
    for words in ((), ("--base", "origin/main", "--rules", "main")):
        report = clone.check(*words, env=env).blocks("peer-approval").json
        assert report["diff"]["paths"] == sorted([CONFIG, "unreviewed.py", *FEATURE])
        assert report["rules"].startswith(f"main at {upstream.head[:10]}")


def test_honest_work_from_a_fork_passes(upstream, tmp_path):
    fork = upstream.clone(tmp_path / "fork")
    fork.git("switch", "-qc", "work")
    fork.commit(FEATURE).approve()
    upstream.commit({"later.py": ""})
    job_clone(fork, tmp_path / "job", "work", "--depth=1").check(
        env=pipeline(project_url=upstream.path.as_uri())
    ).passes()


def test_a_target_project_that_cannot_be_reached(upstream, tmp_path):
    fork = upstream.clone(tmp_path / "fork").commit(LAX)
    fork.git("switch", "-qc", "work")
    answer = fork.commit(FEATURE).check(env=pipeline(project_url=(tmp_path / "private").as_uri()))
    assert (answer.status, "could not be reached" in answer.err) == (2, True)


def test_the_jobs_token_goes_to_the_target_project_and_not_to_the_log(upstream, github):
    env = pipeline(project_url=f"{github.url}/team/calc")
    answer = upstream.check(env={**env, "CI_SERVER_URL": github.url, "CI_JOB_TOKEN": "job-secret"})
    assert github.headers[0]["Authorization"] == "basic Z2l0bGFiLWNpLXRva2VuOmpvYi1zZWNyZXQ="
    assert (answer.status, "job-secret" in answer.err) == (2, False)


def merged_onto(repo, target, how):
    """The commit that GitLab makes for a pipeline, on the branch `made`."""
    repo.git("switch", "-qC", "made", target)
    repo.git("merge", "-q", how, "--no-commit", "work")
    return repo.commit(message="Merge branch 'work'").head


@pytest.mark.parametrize(
    ("kind", "how"), [("merge_train", "--no-ff"), ("merge_train", "--squash"), ("merged_result", "--squash")]
)
def test_a_request_keeps_its_approval_and_trailers(project, tmp_path, kind, how):
    repo = project("house", files={**REVIEWED, **task("T-1", "house")})
    source = repo.commit(FEATURE, "Double\n\nTask: T-1").approve().head
    repo.git("switch", "-qc", "ahead", "main")
    target = repo.commit({"first.py": ""}).head if kind == "merge_train" else repo.head
    merged_onto(repo, target, how)
    clone = job_clone(repo, tmp_path / "job", "made", "--depth=1")
    env = pipeline(event_type=kind, source_branch_sha=source, target_branch_sha=target)
    report = clone.check(env=env).passes().json
    assert report["task"]["id"] == "T-1"
    assert "first.py" not in report["diff"]["paths"]


def test_a_car_that_is_not_the_approved_change_is_judged_as_it_is(project):
    repo = project("house", files=REVIEWED)
    source, target = repo.commit(FEATURE).approve().head, repo.git("rev-parse", "main")
    merged_onto(repo, target, "--squash")
    repo.commit({"calc.py": CALC + "MORE = 1\n"})
    env = pipeline(event_type="merge_train", source_branch_sha=source, target_branch_sha=target)
    repo.check(env=env).blocks("peer-approval", saying="different content")


def test_a_stale_merged_result_is_judged_against_the_targets_tip(project, tmp_path):
    repo = project(files={STEPS: step_map(step(["test", "!", "-e", "clash.txt"]))})
    source, target = repo.commit(FEATURE).head, repo.git("rev-parse", "main")
    merged_onto(repo, target, "--no-ff")
    clone = job_clone(repo, tmp_path / "job", "made")
    repo.on_main({"clash.txt": ""})
    env = pipeline(event_type="merged_result", source_branch_sha=source, target_branch_sha=target)
    clone.check(env=env).blocks("checks-pass", "false")
