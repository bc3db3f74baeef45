"""A team's own facts may have any name. One that contains a word of AEP's is still only a fact."""

import json

from support.repos import FEATURE, task

NAMES = ["personal_data", "reviewers_count", "approval_rate", "artifact_size", "my_specification_x"]
PROFILE = "id: ours\ntitle: Ours\nprotocol: ours/1\nextends: gate.docs\nprinciples: ours\n"


def demanding(project, requires):
    protocol = {"id": "ours", "title": "Ours", "extends": "adp/1", "observables": [*NAMES, "latency"]}
    rules = {
        ".engineering/protocols/ours.yaml": json.dumps(protocol),
        ".engineering/principles/ours.yaml": json.dumps({"id": "ours", "title": "Ours", "requires": requires}),
        ".engineering/profiles/ours.yaml": PROFILE,
    }
    return project("ours", files=rules)


def test_no_person_is_asked_for_an_unobserved_fact(project):
    answer = demanding(project, [*NAMES, "latency"]).commit(FEATURE).check()
    for name in NAMES:
        row = answer.row(name)
        assert (row["detail"], row["next"]) == (f"unobserved: {name}", answer.row("latency")["next"])


def test_a_wrong_fact_is_a_fault_and_not_unfinished_work(project):
    repo = demanding(project, [f"{name} == 0" for name in NAMES])
    for wrong in NAMES:
        facts = {name: int(name == wrong) for name in NAMES}
        repo.commit(task(profile="ours", more=f"constraints: {json.dumps({'facts': facts})}\n"))
        assert repo.check("--no-run", "--fail-on=false").status == 1, wrong


def test_the_specification_is_asked_for_under_the_profile_that_really_needs_it(project):
    repo = demanding(project, ["my_specification_x"]).commit({**FEATURE, **task(profile="gate.critical")})
    row = repo.check("--no-run").row("specification.satisfied")
    assert row["next"].startswith("aep-gate start T-1 --profile gate.critical ")
