"""Runs the examples' own scripts, each job in a clone of its own. Steps that install software are left out."""

import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from support.adoption import PYTHON, SOURCE, WORKFLOW, actionlint, adopted, needs
from support.repos import BROKEN, CALC, CALC_TEST, CONFIG, DOUBLE, FEATURE, UNTESTED, run

EXAMPLES = Path(__file__).parents[2] / "examples/ci"


def example(name):
    return yaml.safe_load((EXAMPLES / name).read_text())


@needs("actionlint")
def test_the_github_examples_pass_actionlint():
    actionlint(*EXAMPLES.glob("github-*.yml"), *EXAMPLES.parents[1].glob(".github/workflows/*.yml"))


def test_the_one_job_example_is_what_init_writes(tmp_path):
    written = adopted(tmp_path, {**PYTHON, "setup.py": ""}).read(WORKFLOW)
    assert (EXAMPLES / "github-one-job.yml").read_text().endswith(written.replace(SOURCE, "_OWNER_/aep-gate@_COMMIT_"))


@needs("bash", "jq", "awk")
def test_the_sharded_example_passes_only_with_every_report(tmp_path):
    jobs = example("github-sharded.yml")["jobs"]
    repo = adopted(tmp_path / "origin")
    repo.on_main({CONFIG: repo.read(CONFIG) + "shards: {unit: 4}\n"})
    new_module = {"twice.py": DOUBLE, "tests/test_twice.py": CALC_TEST.replace("import calc", "import calc, twice")}
    repo.commit({**new_module, "calc.py": CALC}).git("switch", "-q", "--detach", "main")

    def checkout(name):
        clone = repo.clone(tmp_path / name)
        clone.git("switch", "-q", "work")
        return clone

    for name in ("shard", "replay"):
        ((variable, values),) = jobs[name]["strategy"]["matrix"].items()
        for value in values:
            clone = checkout(f"{name}-{value}")
            for script in (step["run"] for step in jobs[name]["steps"] if "name" in step):
                environment = {"RUNNER_TEMP": str(tmp_path), variable.upper(): str(value)}
                done = run(["bash", "-eo", "pipefail", "-c", script], clone.path, environment)
                assert done.status == 0, done
    assert (jobs["judge"]["if"], [step for step in jobs["judge"]["steps"] if "run" in step]) == ("always()", [])
    words = shlex.split(jobs["judge"]["steps"][-1]["with"]["args"].replace("${{ runner.temp }}", str(tmp_path)))
    judge = checkout("judge")
    assert judge.check(*words).passes().json["red_to_green"] == ["tests.test_twice::test_add"]
    (tmp_path / "reports/unit-3.xml").unlink()
    judge.check(*words).blocks("checks-pass", "unknown", "3 of 4 shards")


def test_the_shards_test_the_head_merged_into_the_bases_tip(pull):
    pull.repo.git("switch", "-qc", "old-base", "main")
    pull.repo.commit({"of-the-old-base.py": ""}).git("switch", "-q", "work")
    pull.repo.on_main({"later.py": ""})
    clone = pull.checkout("old-base")
    steps = example("github-sharded.yml")["jobs"]["shard"]["steps"]
    script = next(step["run"] for step in steps if "BASE_BRANCH" in step.get("env", ()))
    assert (
        run(["bash", "-ec", script], clone.path, {"BASE_BRANCH": "main", "HEAD_COMMIT": pull.github.head}).status == 0
    )
    assert sorted(path.name for path in clone.path.glob("*.py")) == ["calc.py", "later.py"]
    assert clone.read("calc.py") == FEATURE["calc.py"]


def is_selected(rules, variables):
    """GitLab's `rules`, as far as the example uses them: the first whose condition holds decides."""

    def holds(term):
        name, _, wanted = term.strip().removeprefix("$").partition(" == ")
        return variables.get(name) == wanted.strip('"') if wanted else bool(variables.get(name))

    for rule in rules:
        if "if" not in rule or all(map(holds, rule["if"].split("&&"))):
            return rule.get("when") != "never"
    return False


def gitlab_jobs(variables):
    """The jobs of one pipeline, when the example stands beside a job `test` that has no rules."""
    config = example("gitlab-ci.yml")
    if "workflow" in config and not is_selected(config["workflow"]["rules"], variables):
        return []
    jobs = ["aep-gate"] if is_selected(config["aep-gate"]["rules"], variables) else []
    # Unless there are workflow rules, a job with no rules is only for branches and tags.
    if "workflow" in config or variables["CI_PIPELINE_SOURCE"] != "merge_request_event":
        jobs.append("test")
    return jobs


def test_the_gitlab_example_makes_one_pipeline_with_every_job():
    push = {"CI_PIPELINE_SOURCE": "push", "CI_COMMIT_BRANCH": "work"}
    is_open = {"CI_OPEN_MERGE_REQUESTS": "team/calc!7"}
    assert gitlab_jobs({**push, **is_open}) == []
    assert gitlab_jobs({"CI_PIPELINE_SOURCE": "merge_request_event", **is_open}) == ["aep-gate", "test"]
    for other in (push, {"CI_PIPELINE_SOURCE": "push"}, {**push, **is_open, "CI_PIPELINE_SOURCE": "schedule"}):
        assert gitlab_jobs(other) == ["test"]


@pytest.mark.parametrize(("change", "status"), [(FEATURE, 0), (BROKEN, 1), (UNTESTED, 1)])
def test_the_gitlab_job_writes_its_report(tmp_path, change, status):
    job = example("gitlab-ci.yml")["aep-gate"]
    repo = adopted(tmp_path).commit(change)
    repo.git("switch", "-q", "--detach")
    environment = {"CI": "true", "CI_DEFAULT_BRANCH": "main", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"}
    assert run(["sh", "-ec", "\n".join(job["script"])], repo.path, environment).status == status
    report = ElementTree.parse(repo.path / job["artifacts"]["reports"]["junit"])
    assert bool(report.findall(".//failure")) == bool(status)
