import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from support.driving import HARNESS, OPERATOR, PASSING, course, drive, ends, events, llm, records, script, shell
from support.repos import BROKEN, FEATURE, STEPS, UNTESTED, Repo, artifact, lint_step, pytest_step, step, step_map, task

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_a_scripted_harness_takes_the_example_from_red_to_complete(tmp_path, signers):
    repo = Repo.new(tmp_path / "login", signers)
    shutil.copytree(EXAMPLES / "passkeys/base", repo.path, dirs_exist_ok=True)
    shutil.copytree(EXAMPLES / "drive/.engineering", repo.path / ".engineering", dirs_exist_ok=True)
    repo.commit({".engineering/allowed_signers": signers["rae"].line()}).git("switch", "-qc", "passkeys")
    shutil.copytree(EXAMPLES / "passkeys/change/.engineering", repo.path / ".engineering", dirs_exist_ok=True)
    repo.commit()
    env = {"PATH": f"{EXAMPLES / 'drive'}{os.pathsep}{os.environ['PATH']}"}

    ends(drive(repo, "run", env=env), "paused", "specify")
    repo.approve("--artifact", "spec:passkeys")
    paused = ends(drive(repo, "resume", env=env), "paused", "review")
    assert paused["rule"] == "operator step 1 of review" and "once the work is committed" in paused["next"]
    ends(drive(repo, "resume", env=env), "paused", "review")
    repo.commit().approve()
    done = ends(drive(repo, "resume", env=env), "complete", "complete")

    assert done["states"][3:8] == ["establish_verifiers", "implement", "verify", "implement", "verify"]
    assert [each["failed"] for each in records(repo) if each.get("suite") == "unit"] == [1, 1, 0]
    refused = [(each["target"], each["rule"]) for each in events(repo, "refusal") if each["by"] == "guard"]
    assert refused == [
        ("login/passkeys.py", "scope rule 2 (**: denied)"),
        ("tests/unit/test_passkeys.py", "scope rule 3 (**: denied)"),
    ]
    assert [each["what"] for each in events(repo, "record") if each["by"] == "signed"] == [
        "approval of spec:passkeys by rae@example.com",
        "approval of the change by rae@example.com",
    ]
    repo.check().passes()


@pytest.mark.parametrize("red", [[pytest_step()], []])
def test_finished_work_is_replayed_and_completes(project, red):
    repo = project("gate.test-first", files={STEPS: step_map(pytest_step(), red=red)}).commit(FEATURE)
    ends(drive(repo, "run"), "complete", "complete")
    assert [(each["passed"], each["failed"]) for each in records(repo)] == [(1, 1), (2, 0)]
    assert repo.git("status", "--porcelain") == ""
    ends(drive(repo, "status"), "complete")
    before = events(repo)
    ends(drive(repo, "resume"), "complete")
    assert events(repo) == before


def test_a_failing_suite_stops_at_the_visit_budget_and_a_fix_resumes(project):
    repo = project("gate.test-first").commit(BROKEN)
    stopped = ends(drive(repo, "run"), "stopped", "verify")
    assert (stopped["rule"], stopped["states"].count("implement")) == ("visit_budget of implement", 3)
    assert "test_double" in str(stopped["rows"])
    ends(drive(repo.write(FEATURE), "resume"), "complete")


def test_work_without_a_failing_test_is_blocked_until_it_has_one(project):
    repo = project("gate.test-first").commit(UNTESTED)
    stopped = ends(drive(repo, "run"), "stopped", "establish_verifiers")
    assert [row["source"] for row in stopped["rows"]] == ["principle test-first"]
    ends(drive(repo.write(FEATURE), "resume"), "complete")


def test_a_model_cannot_skip_the_red_test_by_having_written_nothing_yet(project):
    repo = project("gate.test-first", HARNESS, course(implement=[llm()], verify=[PASSING]))
    ends(drive(repo, "run"), "stopped", "establish_verifiers")


def test_a_throwaway_red_test_does_not_complete(project):
    states = {
        "establish_verifiers": [shell("echo 'def test_x(): assert False' > tests/test_x.py"), pytest_step()],
        "implement": [shell("echo 'def test_x(): pass' > tests/test_x.py; echo 'MORE = 1' >> calc.py"), llm()],
    }
    repo = project("gate.test-first", HARNESS, course(verify=[pytest_step()], **states))
    assert "also pass without the change" in str(ends(drive(repo, "run"), "stopped", "review")["rows"])


def test_another_workflows_checks_stand_in_as_they_do_for_check(project):
    repo = project(files=course("adp/default/1", verify=[PASSING])).commit(FEATURE)
    assert ends(drive(repo, "run"), "complete")["workflow"] == "gate/pull-request"
    repo.on_main(course("adp/default/1", verify=[PASSING, OPERATOR]))
    assert "the task follows gate/pull-request" in drive(repo, "run").err


def test_a_failing_linter_goes_back_although_no_rule_names_it(project):
    files = course(implement={"visit_budget": 2}, verify=[PASSING, lint_step(["false"])])
    stopped = ends(drive(project(files=files).commit(FEATURE), "run"), "stopped", "verify")
    assert stopped["states"].count("verify") == 2


def test_a_check_is_run_again_when_the_tree_has_changed_since(project):
    files = course(verify=[step(["test", "!", "-e", "late.py"])], review=[shell("touch late.py")])
    repo = project(files=files).commit(FEATURE)
    ends(drive(repo, "run"), "stopped", "review")
    assert [each["failed"] for each in records(repo)] == [0, 1]


def test_checks_that_leave_files_do_not_outdate_each_other(project):
    files = course(verify=[step(["sh", "-c", "echo x >> a.log"]), lint_step(["sh", "-c", "echo x >> b.log"])])
    repo = project(files=files).commit(FEATURE)
    ends(drive(repo, "run"), "complete")
    assert len(records(repo)) == 2


def test_the_strictest_built_in_profile_completes(project):
    repo = project("gate.critical")
    repo.commit({**FEATURE, **artifact("double", "specification", "approved", "## Requirements\n\n- `test_double`\n")})
    assert drive(repo, "run").json["state"] == "review"
    ends(drive(repo.approve(), "resume"), "complete")


def test_a_missing_approval_pauses_and_only_another_persons_counts(project):
    repo = project("gate.standard").commit(FEATURE)
    assert ends(drive(repo, "run"), "paused", "review")["next"].startswith("aep-gate approve")
    assert "is an author" in str(ends(drive(repo.approve(by="ann"), "resume"), "paused")["rows"])
    ends(drive(repo.approve(), "resume"), "complete")


def test_each_operator_step_takes_a_record_of_its_own(project):
    repo = project(files=course(verify=[PASSING, OPERATOR], review=[OPERATOR])).commit(FEATURE)
    ends(drive(repo, "run"), "paused", "verify")
    assert "not counted" in ends(drive(repo.approve(by="mal"), "resume"), "paused", "verify")["reason"]
    ends(drive(repo.approve(), "resume"), "paused", "review")
    ends(drive(repo.approve(by="sam"), "resume"), "complete")


def test_placeholders_expect_output_and_records(project):
    record = '{"kind": "metric_observation", "metric": "speed", "value": 3, "observed_at": "2020-01-01", '
    record += '"producer": {"producer": "agent", "id": "me"}}'
    metric = {"kind": "metric_observation", "verifier": "telemetry-query", "record": "{run_directory}/m.json"}
    steps = [
        {"kind": "command", "run": ["echo", "{input.word}", "{task}", "{}"], "output": "said.txt"},
        shell("exit 3", expect="failure"),
        llm(context=["{run_directory}/said.txt"]),
        shell("grep -q 'a b;c' {transcript}"),
        shell(f"echo '{record}' > {{run_directory}}/m.json", evidence=metric),
        PASSING,
    ]
    repo = project(config=HARNESS, files=course(verify=steps)).commit({**FEATURE, **task()})
    assert "pass --input word=VALUE" in drive(repo, "run").err
    assert "has no {input.wrd}" in drive(repo, "run", "--input", "word=x", "--input", "wrd=x").err
    done = ends(drive(repo, "run", "--input", "word=a b;c"), "complete")
    assert (
        Path(done["directory"], "files/said.txt").read_text() == f"a b;c {repo.path}/.engineering/tasks/T-1.yaml {{}}\n"
    )
    assert [(each["kind"], each["producer"]["verifier"]) for each in records(repo)] == [
        ("metric_observation", "telemetry-query"),
        ("test_result", "test-runner"),
    ]


@pytest.mark.parametrize(("line", "launches"), [("exit 127", 2), ("exit 1", 1)])
def test_only_a_step_with_no_verdict_is_retried(project, line, launches):
    repo = project(files=course(verify=[shell(line, retries=1), PASSING])).commit(FEATURE)
    assert ends(drive(repo, "run"), "stopped", "verify")["rule"] == "protocol adp/1 on_failure block"
    assert (len(events(repo, "step-started")), records(repo)) == (launches, [])


@pytest.mark.parametrize(
    ("states", "saying"),
    [
        ({"verify": [lint_step(["true"])]}, "no step can produce tests.unit.failed"),
        ({"verify": [step(["true"], suite="other")]}, "no step can produce tests.unit.failed"),
        ({"verify": {"steps": [PASSING], "concurrent": True}}, "does not act on `concurrent`"),
        ({"verify": [{**PASSING, "depends_on": ["db"]}]}, "does not act on `depends_on`"),
        ({"verify": [{**PASSING, "circuit_breaker": 2}]}, "does not act on `circuit_breaker`"),
        ({"verify": [PASSING, llm(commands=["ls"])]}, "does not act on `commands`"),
        ({"verify": [PASSING, llm(harness="other")]}, "no harness is named `other`"),
        ({"verify": [{**PASSING, "output": "../x"}]}, "`output` names a file"),
    ],
)
def test_an_unfit_map_is_refused_before_anything_runs(project, states, saying):
    repo = project(config=HARNESS, files=course(receive=[shell("touch ran")], **states)).commit(FEATURE)
    answer = drive(repo, "run")
    assert answer.status == 2 and saying in answer.err and f"{STEPS}:" in answer.err, answer
    assert not (repo.path / "ran").exists()
    assert "there is no run" in repo.gate("audit").err


def test_the_map_comes_from_the_rules_and_a_run_stays_with_its_map_and_branch(project):
    repo = project(files=course(verify=[step(["false"])])).commit({**FEATURE, **course(verify=[PASSING])})
    ends(drive(repo, "run"), "stopped")
    assert "did you mean `checks`" in drive(repo, "run", "--map", "check").err
    repo.git("switch", "-qc", "other")
    assert "is on the branch `work`" in drive(repo, "resume").err
    repo.git("switch", "-q", "work")
    assert "has changed since run 1" in drive(repo.on_main(course(verify=[PASSING])), "resume").err


def releasing(policy, steps, **more):
    workflow = {
        "id": "team/ship",
        "title": "Ship",
        "initial": "ship",
        "states": {
            "ship": {"title": "Ship", "on_failure": policy},
            "complete": {"title": "Done", "terminal": True, "phases": "completion"},
        },
        "transitions": [{"from": "ship", "to": "complete", "when": "deployment.succeeded"}],
    }
    return {
        ".engineering/workflows/ship.yaml": json.dumps(workflow),
        ".engineering/profiles/ship.yaml": "id: team.ship\ntitle: Ship\nprotocol: adp/1\nworkflow: team/ship\n"
        "completion: deployment.succeeded\n",
        **course("team/ship/1", ship={"steps": steps, **more}),
    }


def deploy(status="failed", previous=""):
    record = f"kind: deployment_result\nenvironment: staging\nrevision: b\nstatus: {status}\n{previous}\n"
    record += "observed_at: 2020-01-01\nproducer: {producer: tool, tool: deployer}"
    evidence = {"kind": "deployment_result", "verifier": "policy-engine", "record": "{run_directory}/d.yaml"}
    return shell(f'echo "{record}" > {{run_directory}}/d.yaml', evidence=evidence)


ROLLBACK = {"action": "rollback", "rollback": {"require": "deployment.previous_revision.exists"}}
SECOND_TIME = "$(test -e ../tried && echo succeeded || { touch ../tried; echo failed; })"


@pytest.mark.parametrize(
    ("policy", "deployment", "status", "runs", "saying"),
    [
        ("block", deploy(), "stopped", 1, "cannot move to complete"),
        ("abort", deploy(), "aborted", 1, "cannot move to complete"),
        ({"action": "escalate", "to": "oncall"}, deploy(), "paused", 1, "escalated to oncall"),
        ({"action": "retry", "max_attempts": 2, "then": "abort"}, deploy(), "aborted", 3, "cannot move"),
        ("retry", deploy(SECOND_TIME), "complete", 2, "holds"),
        (ROLLBACK, deploy(), "stopped", 1, "precondition does not hold"),
        (ROLLBACK, deploy(previous="previous_revision: a"), "rolled-back", 1, "cannot move"),
    ],
)
def test_failure_policies(project, policy, deployment, status, runs, saying):
    repo = project("team.ship", files=releasing(policy, [deployment], rollback=shell("touch ../undone")))
    assert saying in ends(drive(repo, "run"), status)["reason"]
    assert len(records(repo)) == runs
    assert (repo.path.parent / "undone").exists() == (status == "rolled-back")
    if status in ("aborted", "rolled-back"):
        ends(drive(repo, "resume"), status)
        assert len(records(repo)) == runs


def started(repo, *words, calls=()):
    environment = {**os.environ, **script(repo, calls)}
    quiet = subprocess.DEVNULL
    return subprocess.Popen(["aep-gate", "drive", *words], cwd=repo.path, env=environment, stdout=quiet, stderr=quiet)


def wait_for(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    raise AssertionError("it never happened")


def hanging(name):
    """The first time, it says which process it is and waits to be killed."""
    return f"test -e ../{name} || {{ echo $$ > ../{name}.new; mv ../{name}.new ../{name}; exec sleep 60; }}"


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def test_a_driver_killed_in_each_step_loses_and_repeats_no_record(project):
    checks = [step(["sh", "-c", hanging("unit")]), lint_step(["sh", "-c", hanging("lint")])]
    files = course(receive=[shell(hanging("plain"))], implement=[llm()], verify=checks)
    repo = project(config=HARNESS, files=files).commit(FEATURE)
    calls = [("Bash", {"command": hanging("model")})]
    for name in ("plain", "model", "unit", "lint"):
        with started(repo, "run" if name == "plain" else "resume", calls=calls) as driver:
            try:
                wait_for((repo.path.parent / name).exists)
                second = drive(repo, "resume" if name == "plain" else "run")
                assert second.status == 2 and f"holds the lock of this work tree: process {driver.pid} " in second.err
                assert str(driver.pid) in ends(drive(repo, "status"), "running")["holder"]
            finally:
                driver.kill()
        pid = (repo.path.parent / name).read_text().strip()
        wait_for(lambda pid=pid: not is_running(pid))
        ends(drive(repo, "status"), "interrupted")
    ends(drive(repo, "resume"), "complete")
    assert [each["kind"] for each in records(repo)] == ["test_result", "static_analysis"]
    assert len(events(repo, "step")) == 4


def test_a_run_resumes_alike_from_every_point_of_its_trail(project):
    def story():
        kept = events(repo, "step", "record", "transition")
        return [(each["event"], each["state"], each.get("step"), len(each.get("records", ()))) for each in kept]

    repo = project(files=course(verify=[PASSING, lint_step(["true"])])).commit(FEATURE)
    trail = Path(ends(drive(repo, "run"), "complete")["directory"], "trail.jsonl")
    lines, whole = trail.read_text().splitlines(keepends=True), story()
    for count in range(2, len(lines)):
        trail.write_text("".join(lines[:count]) + lines[count][:25])
        ends(drive(repo, "resume"), "complete")
        assert story() == whole


def test_what_a_killed_step_wrote_is_still_held_to_its_scope(project):
    repo = project(config=HARNESS, files=course(implement=[llm(("**", "denied"))], verify=[PASSING]))
    with started(repo, "run", calls=[("Bash", {"command": f"touch stray.py; {hanging('model')}"})]) as driver:
        try:
            wait_for((repo.path.parent / "model").exists)
        finally:
            driver.kill()
    assert "stray.py" in ends(drive(repo, "resume"), "stopped", "implement")["reason"]


def test_a_damaged_or_newer_trail_is_named(project):
    repo = project(files=course(verify=[PASSING])).commit(FEATURE)
    trail = Path(drive(repo, "run").json["directory"], "trail.jsonl")
    trail.write_text(trail.read_text().replace("aep-gate.run/1", "aep-gate.run/2"))
    answer = repo.gate("audit", "1")
    assert answer.status == 2 and "trail.jsonl:1:" in answer.err
    assert "there are: 1" in repo.gate("audit", "../1").err


def test_text_reports_keep_users_text_as_text(project):
    steps = [{**PASSING, "description": "red\x1b[2J\n::error::x"}, {"kind": "operator", "prompt": "Sign\x07"}]
    repo = project(files=course(verify=steps)).commit(FEATURE)
    answer, audit = repo.gate("drive", "run"), repo.gate("audit").out
    assert answer.out.startswith("Run 1 of task change is paused, in state `verify`.")
    assert "test-runner: test_result suite=unit passed=1" in audit and "to verify  (rule: diff.exists" in audit
    for text in (answer.out + answer.err, audit):
        assert "\x1b" not in text and "\x07" not in text and "\n::" not in text


def test_a_task_file_named_at_the_start_is_remembered_on_resume(project, tmp_path):
    repo = project(files=course(verify=[PASSING, OPERATOR, shell("cp {task} ../copy.yaml")])).commit(FEATURE)
    (text,) = task("OUT-1").values()
    (tmp_path / "mine.yaml").write_text(text)
    assert ends(drive(repo, "run", "--task", "../mine.yaml"), "paused")["task"] == "OUT-1"
    ends(drive(repo.approve("--task", "../mine.yaml"), "resume"), "complete")
    assert (tmp_path / "copy.yaml").read_text() == text


@pytest.mark.parametrize(("hits", "status"), [(1, "complete"), (0, "stopped")])
def test_coverage_gives_its_facts(project, hits, status):
    report = f"printf 'SF:calc.py\\nDA:6,{hits}\\nend_of_record\\n' > {{run_directory}}/c.info"
    profile = "id: team.covered\ntitle: Covered\nprotocol: adp/1\nextends: gate.checks\n"
    files = course(verify=[step(["sh", "-c", report], coverage="{run_directory}/c.info")])
    files[".engineering/profiles/covered.yaml"] = profile + "completion: coverage.changed_lines.percent >= 90\n"
    ends(drive(project("team.covered", files=files).commit(FEATURE), "run"), status)
