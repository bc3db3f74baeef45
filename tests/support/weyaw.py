"""Weyaw files for tests: the shipped examples, with edits."""

import json

from aep_gate.gate.contracts import FORMATS

GONE = object()
ACTIVE, TODO, ARCHIVE = (f".aw/tasks/{stage}" for stage in ("active", "todo", "archive"))
OWN = ".engineering/tasks"


def edited(name, edits=None):
    """A format's example as text. Each edit's key is a dotted path; the index past a list's end appends."""
    document = json.loads(FORMATS[name].example())
    for path, value in (edits or {}).items():
        *way, last = (int(step) if step.isdigit() else step for step in path.split("."))
        holder = document
        for step in way:
            holder = holder[step]
        if value is GONE:
            del holder[last]
        elif isinstance(holder, list):
            holder[last : last + 1] = [value]
        else:
            holder[last] = value
    return json.dumps(document, indent=2)


def task_files(folder=f"{ACTIVE}/W-1", targets=("calc.py",), **edits):
    """A finished task. Each keyword is a file, with its edits or with None to leave it out."""
    wanted = {"plan": {}, "execution": {}, "verify": {}, **{name.replace("_", "-"): e for name, e in edits.items()}}
    if wanted["plan"] is not None:
        wanted["plan"] = {"steps.1.target_files": list(targets), **wanted["plan"]}
    return {f"{folder}/{name}.json": edited(name, each) for name, each in wanted.items() if each is not None}


def titled(**more):
    row = {"id": "extra", "title": "Extra work", "abstract": "Found later.", "depends_on": [], "status": "done"}
    return {**row, **more}


def event(word, **more):
    told = {"timestamp": "2026-01-16T09:00:00Z", "source_task_id": "W-1", "blueprint_candidate_id": "rounding"}
    return {"type": f"blueprint-candidate-{word}", **told, **more}


def decided(word, **more):
    return {"blueprint_candidates.0.status": word, "events.1": event(word, **{"reason": "Decided.", **more})}
