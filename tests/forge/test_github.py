"""Reviews, events and the Action's logic, against a GitHub simulator over HTTP."""

import json

import pytest

from support.github import TOKEN, GitHub
from support.pulls import Pull, merge_group
from support.repos import BROKEN, CONFIG, FEATURE, STEPS, junit, lint_step, step, step_map


def test_the_latest_decision_among_250_reviews(pull, github):
    github.review("rae", "CHANGES_REQUESTED")
    for _ in range(248):
        github.review("boss", "COMMENTED")
    pull.check().blocks("no-objection", "false", "rae")
    github.review("rae")
    pull.check().passes()


@pytest.mark.parametrize(
    ("later", "blocker"),
    [
        (("rae", "COMMENTED"), None),
        (("viewer", "CHANGES_REQUESTED"), None),
        (("rae", "DISMISSED"), "peer-approval"),
        (("rae", "CHANGES_REQUESTED"), "no-objection"),
        (("boss", "CHANGES_REQUESTED"), "no-objection"),
    ],
)
def test_what_follows_an_approval(pull, github, later, blocker):
    github.review("rae")
    pull.check().passes()
    github.review(*later)
    assert pull.check().blocks(blocker) if blocker else pull.check().passes()


def test_an_objection_outlasts_pushes_and_signatures(pull, github):
    github.review("boss", "CHANGES_REQUESTED")
    pull.repo.commit({"more.py": ""}).approve()
    pull.push().check().blocks("no-objection", "false")


@pytest.mark.parametrize(
    ("login", "saying"),
    [
        ("ann", "is an author"),
        ("boss", "is an author"),
        ("helper[bot]", "is a bot"),
        ("sam", "`agents`"),
        ("viewer", "no write access"),
        ("stranger", "no write access"),
    ],
)
def test_accounts_that_are_not_reviewers(pull, github, login, saying):
    github.commits = [{"author": {"login": "boss"}, "parents": [{}]}, {"author": {"login": "rae"}, "parents": [{}, {}]}]
    github.review(login)
    pull.check().blocks("peer-approval", "unknown", saying)
    github.review("rae")
    pull.check().passes()


@pytest.mark.parametrize(("files", "message"), [({"more.py": ""}, "More"), ({}, "Say\n\nTask-Kind: refactor")])
def test_a_push_after_the_approval(pull, github, files, message):
    github.review("rae")
    pull.push().check().passes()
    pull.push(files, message).check().blocks("peer-approval", "unknown", "different content")


@pytest.mark.parametrize("moves", [False, True])
def test_a_force_push_of_different_content(pull, github, moves):
    github.review("rae")
    github.force_push(pull.repo.restart().commit(BROKEN).head, moves)
    pull.check().blocks("peer-approval")
    pull.push().check().blocks("peer-approval")
    github.force_push(pull.repo.restart().commit(BROKEN, "Again").head, moves_reviews=False)
    pull.check().blocks("peer-approval")
    github.review("rae")
    pull.check().passes()


@pytest.mark.parametrize("how", ["rebase", "merge"])
def test_a_clean_update_keeps_the_approval(pull, github, how):
    github.review("rae")
    pull.repo.on_main({"other.py": ""}).git(how, "main")
    github.head = pull.repo.head
    if how == "rebase":
        github.force_push(github.head, moves_reviews=False)
    pull.check().passes()


def test_whoever_set_copilot_to_work_is_an_author(pull, github):
    github.opened_by_copilot(asked_by="rae")
    github.ask_copilot("boss")
    github.ask_copilot("ann", app="copilot-pull-request-reviewer")
    for login in ("rae", "boss"):
        github.review(login)
        pull.check().blocks("peer-approval", "unknown", f"{login} is an author")
    github.review("ann")
    pull.check().passes()


@pytest.mark.parametrize("lacking", ["GITHUB_TOKEN", "GITHUB_API_URL"])
@pytest.mark.parametrize("name", ["pull_request", "pull_request_review", "merge_group"])
def test_unread_reviews_block_a_pull_request(pull, github, name, lacking):
    github.head = pull.repo.approve().head
    github.review("boss", "CHANGES_REQUESTED")
    payload = merge_group(pull.repo) if name == "merge_group" else None
    pull.check(name=name, payload=payload, **{lacking: ""}).blocks("no-objection", "unknown", lacking)


def test_a_merge_group_that_names_no_pull_request(pull):
    payload = merge_group(pull.repo.approve())
    payload["merge_group"]["head_ref"] = "refs/heads/queue"
    pull.check(name="merge_group", payload=payload).blocks("no-objection", "unknown", "names no pull request")


def test_a_merge_group_whose_pull_request_could_not_be_read_at_first(pull, github):
    payload = merge_group(pull.repo.approve())
    github.failures = [(404, {})]
    pull.check(name="merge_group", payload=payload).blocks("no-objection", "unknown", "404")


def test_a_pull_request_job_without_its_event(pull):
    pull.repo.approve()
    answer = pull.check(GITHUB_EVENT_PATH="")
    assert (answer.status, "GITHUB_EVENT_PATH is not set" in answer.err) == (2, True)


def test_a_push_needs_no_token(pull):
    payload = {"ref": "refs/heads/work", "before": "0" * 40, "after": pull.repo.approve().head}
    pull.check(name="push", payload=payload, GITHUB_TOKEN="").passes()


@pytest.mark.parametrize("name", ["pull_request_target", "workflow_run"])
def test_a_privileged_job_runs_none_of_the_branchs_code(project, github, tmp_path, name):
    repo = project(files={STEPS: step_map(step(["touch", str(tmp_path / "ran")]))}).commit(FEATURE)
    pull = Pull(repo, github, tmp_path)
    github.is_from_fork = True
    payload = {"workflow_run": {"head_repository": {"full_name": "ann/calc"}}} if name == "workflow_run" else None
    for answer in (pull.check(name=name, payload=payload), pull.action(name, payload)):
        assert (answer.status, "--no-run" in answer.err) == (2, True)
    assert not (tmp_path / "ran").exists()
    (tmp_path / "unit.xml").write_text(junit(["test_add"]))
    pull.check("--no-run", f"--junit=unit={tmp_path}/unit.xml", name=name, payload=payload).passes()


def test_a_workflow_run_of_the_repository_itself_is_not_refused(pull):
    pull.repo.approve()
    payload = {"workflow_run": {"head_repository": {"full_name": "team/calc"}}}
    pull.check(name="workflow_run", payload=payload).passes()


def test_a_change_of_base_after_the_approval(pull, github):
    github.review("rae")
    github.retarget("main")
    pull.check().blocks("peer-approval", saying="change of base")


def test_only_an_administrator_lets_the_branchs_rules_judge(project, github, tmp_path):
    repo = project(files={STEPS: step_map(step(["false"]))}).commit({STEPS: step_map(step(["true"]))})
    pull = Pull(repo, github, tmp_path)
    github.review("rae")
    assert list(pull.check().blockers) == ["checks-pass"]
    github.review("boss")
    assert "Repair: boss" in pull.check().passes().json["notes"][0]


@pytest.mark.parametrize(
    ("failures", "saying"),
    [
        ([(500, {})], None),
        ([(429, {"Retry-After": "0"})] * 2, None),
        ([(403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1"})], None),
        ([(403, {})], "403"),
        ([(500, {})] * 3, "500"),
        ([(429, {"Retry-After": "3600"})], "rate limit"),
        ([(200, {})], "not a list"),
    ],
)
def test_an_api_that_fails(pull, github, failures, saying):
    github.review("rae")
    github.failures = list(failures)
    answer = pull.check()
    assert answer.blocks("no-objection", "unknown", saying).blocks("peer-approval") if saying else answer.passes()
    assert not github.failures


def test_an_api_that_is_down(pull, tmp_path):
    with GitHub() as gone:
        gone.head = pull.repo.head
    pull.repo.check(env=gone.job(tmp_path)).blocks("no-objection", "unknown", "refused")


def test_the_token_reaches_no_step_log_or_report(project, github, tmp_path):
    leak = ["sh", "-c", "env > ../seen; cat .git/config >> ../seen; cat ../token; exit 1"]
    repo = project(files={STEPS: step_map(step(leak))}).commit({**FEATURE, "../token": TOKEN})
    env = {**github.job(tmp_path), "INPUT_TOKEN": TOKEN, "COPY": f"x{TOKEN}", "GIT_ASKPASS": "x", "KEPT": "yes"}
    github.head = repo.head
    answer = repo.gate("action", env={**env, **github.job(tmp_path), "AEP_GATE_COMMENT": "true"})
    seen = (tmp_path / "seen").read_text()
    assert "KEPT=yes" in seen
    assert not any(name in seen for name in ("GIT_ASKPASS", "GITHUB_OUTPUT"))
    written = [path.read_text() for path in (tmp_path / "summary.md", *tmp_path.glob("aep-gate-report-*/*"))]
    assert "***" in answer.out
    assert TOKEN not in "".join(
        (seen, answer.out, answer.err, *written, json.dumps([github.comments, github.statuses]))
    )


def test_one_status_turns_green_and_one_comment_is_edited(pull, github, tmp_path):
    github.comments.append({"id": 0, "user": {"type": "User"}, "body": "<!-- aep-gate report -->"})
    blocked = pull.action(comment="true")
    assert (blocked.status, pull.status) == (1, ("aep-gate", "failure", github.head))
    assert "::error title=A person other than the author approved this change::" in blocked.out
    github.review("rae")
    assert pull.action("pull_request_review", comment="true").status == 0
    assert pull.status == ("aep-gate", "success", github.head)
    assert ["Complete" in comment["body"] for comment in github.comments] == [False, True]
    outputs = dict(line.split("=") for line in (tmp_path / "outputs").read_text().splitlines())
    assert (outputs["complete"], outputs["state"], outputs["task"]) == ("true", "complete", "change")
    with open(outputs["report"]) as report:
        assert json.load(report)["complete"]


def test_a_depth_one_checkout_of_the_test_merge(pull, github, tmp_path):
    repo = pull.repo.on_main({"other.py": "x = 1\n"})
    repo.git("switch", "-q", "--detach", "main")
    repo.git("merge", "-q", "--no-ff", "-m", "Test merge", "work")
    repo.git("branch", "test-merge")
    clone = repo.clone(tmp_path / "clone", "--depth=1", "--branch=test-merge")
    clone.git("switch", "-q", "--detach")
    repo.git("switch", "-q", "work")
    repo.on_main({"later.py": ""})
    github.review("rae")
    report = clone.check(env=github.job(tmp_path)).passes().json
    assert report["diff"] == {"files_changed": 2, "lines_added": 8, "lines_removed": 0, "paths": sorted(FEATURE)}


def test_a_fork_with_a_read_only_token(pull, github, tmp_path):
    github.is_from_fork = True
    assert pull.action(comment="true").status == 1
    github.review("rae")
    answer = pull.action(comment="true")
    assert answer.status == 0
    assert "could not set the commit status" in answer.out
    assert "Complete" in (tmp_path / "summary.md").read_text()


def test_a_merge_group_that_squashes_the_trailers_away(pull, github):
    payload = merge_group(pull.push({}, "Say\n\nTask-Kind: refactor").repo)
    assert pull.action("merge_group", payload).status == 1
    github.review("rae")
    assert pull.action("merge_group", payload).status == 0
    assert pull.status == ("aep-gate", "success", pull.repo.head)


def test_a_push_to_the_base_is_judged_by_the_rules_before_it(pull, github):
    repo = pull.repo
    before = repo.git("rev-parse", "main")
    repo.commit({CONFIG: "version: aep-gate/1\nprofile: gate.docs\n"}).git("branch", "-f", "main")
    payload = {"ref": "refs/heads/main", "before": before, "after": repo.head, "repository": {"default_branch": "main"}}
    assert pull.action("push", payload).status == 1
    assert pull.status == ("aep-gate (push)", "failure", repo.head)
    github.head = repo.head
    github.review("rae")
    assert pull.action("push", payload).status == 0


def test_a_status_earned_against_another_base_has_another_name(pull, github):
    pull.repo.git("branch", "mine")
    github.base = "mine"
    pull.push({"README.md": "Harmless\n"})
    github.review("rae")
    pull.action()
    assert pull.status == ("aep-gate (mine)", "success", github.head)


def test_report_only_never_fails_and_writes_no_status(pull, github, tmp_path):
    answer = pull.action(report_only="true")
    assert (answer.status, github.statuses) == (0, [])
    assert "::warning" in answer.out
    assert "Blocked" in (tmp_path / "summary.md").read_text()


def test_a_conflict_sets_the_status_to_error(pull, github, tmp_path):
    pull.repo.on_main(BROKEN)
    assert pull.action().status == 2
    assert pull.status == ("aep-gate", "error", github.head)
    assert "conflicts" in (tmp_path / "summary.md").read_text()


def test_a_huge_report_stays_within_githubs_limits(project, github, tmp_path):
    checks = [lint_step(["sh", "-c", f"printf '{number}|%.0s' $(seq 300); exit 1"]) for number in range(120)]
    pull = Pull(project(files={STEPS: step_map(step(["true"]), *checks)}).commit(FEATURE), github, tmp_path)
    assert pull.action(comment="true").out.count("::error") == 10
    assert "120 to fix" in github.comments[0]["body"]
    assert len(github.comments[0]["body"].encode()) <= 65_536
