import pytest

from support.repos import FEATURE, artifact, junit, task

PROFILE = "{id: house, title: H, protocol: adp/1, extends: gate.docs, completion: specification.satisfied}"


@pytest.mark.parametrize("form", ["\n| Requirement | Test |\n|---|---|\n| Adds | {} |\n", "• Adds {}\n"])
def test_a_requirement_outside_a_list_blocks_until_it_is_traced(project, form):
    repo = project("house", files={".engineering/profiles/house.yaml": PROFILE})
    repo.write({**FEATURE, **task(profile="house"), "../unit.xml": junit(["test_add", "test_double"])})

    def judged(named):
        body = f"## Requirements\n\n- Doubles: `test_double`\n{form.format(named)}"
        repo.commit(artifact("calc", "specification", "approved", body, "relations: [{specifies: 'task:T-1'}]\n"))
        return repo.approve().check("--no-run", "--junit", "unit=../unit.xml")

    judged("soon").blocks("specification.satisfied", "false", "Adds")
    judged("`test_add`").passes()
