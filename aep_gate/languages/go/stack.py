"""Go modules."""

from aep_gate.languages.survey import Stack, Survey, Tool


def detect(survey: Survey) -> Stack | None:
    set_up = {"uses": "actions/setup-go@v6", "with": {"go-version-file": "go.mod"}}
    return Stack(Tool("go test", ("go", "test", "./...")), set_up=(set_up,)) if survey.has("go.mod") else None
