"""A scope's paths deny what they were meant to."""

import pytest

from support.driving import HARNESS, PASSING, course, drive, ends, events, llm, write_call


@pytest.mark.parametrize("paths", ["keys", "other/**, keys/**", "keys/*.{pem,txt}"])
def test_a_folder_a_list_and_a_choice(project, paths):
    steps = course(implement=[llm((paths, "denied"), ("**", "allowed"))], verify=[PASSING])
    repo = project(config=HARNESS, files={**steps, "keys/a.txt": ""})
    ends(drive(repo, "run", calls=[write_call("keys/a.txt"), write_call("keys.py")]), "complete")
    assert [each["target"] for each in events(repo, "refusal")] == ["keys/a.txt"]
