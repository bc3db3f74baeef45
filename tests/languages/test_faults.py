"""Planted faults: each is well formed, its placebo changes nothing, and it changes what its description says."""

import json

import pytest

from aep_gate.languages.registry import parse
from aep_gate.proofs.plantings import planter_for
from support.adoption import needs
from support.repos import run

PYTHON = """\
def describe(name, size):
    if size < 0 or not name:
        raise ValueError(name)
    return {"name": name.strip().lower(), "size": max(1, min(size, 9))}
"""
JAVASCRIPT = """\
function describe(name, size) {
  if (size < 0 || !name) throw new Error(name)
  return { name: name.trim().toLowerCase(), size: Math.max(1, Math.min(size, 9)) }
}
"""
ARGUMENTS = [[" Bo ", 0], ["bo", 20]]
RIGHT = [{"name": "bo", "size": 1}, {"name": "bo", "size": 9}]


def versions(path, text):
    """By description, the file with each fault and with its placebo."""
    source = parse(path, text.encode())
    planter, (function,) = planter_for(path, source), source.functions
    faults = [planter.emptying(function), *planter.small_faults(set(function.lines)), *planter.nudges(function)]
    return {fault.description: (planter.planted([fault.bug]), planter.planted([fault.placebo])) for fault in faults}


def in_python(code):
    scope = {}
    exec(code, scope)
    return [scope["describe"](*arguments) for arguments in ARGUMENTS]


def in_node(code, folder):
    call = f"console.log(JSON.stringify({json.dumps(ARGUMENTS)}.map((each) => describe(...each))))"
    return json.loads(run(["node", "-e", f"{code.decode()}\n{call}"], folder).out)


@pytest.mark.parametrize(("path", "text"), [("a.py", PYTHON), ("a.js", JAVASCRIPT), ("a.ts", JAVASCRIPT)])
def test_every_fault_and_placebo_is_well_formed(path, text):
    planted = [code for pair in versions(path, text).values() for code in pair]
    assert len(planted) > 20
    assert all(parse(path, code).is_well_formed for code in planted)


def test_no_placebo_changes_a_result():
    assert all(in_python(placebo) == RIGHT for _, placebo in versions("a.py", PYTHON).values())


@pytest.mark.parametrize(
    ("description", "field", "values"),
    [
        ("`name.strip()` becomes `name`", "name", [" bo ", "bo"]),
        ("`name.strip().lower()` becomes `name.strip()`", "name", ["Bo", "bo"]),
        ("`min(size, 9)` becomes `size`", "size", [1, 20]),
        ("`max(1, min(size, 9))` becomes `min(size, 9)`", "size", [0, 9]),
        ("`max(1, min(size, 9))` has no value", "size", [None, None]),
        ("`9` is one larger", "size", [1, 10]),
    ],
)
def test_a_fault_in_python(description, field, values):
    bug, _ = versions("a.py", PYTHON)[description]
    assert [result[field] for result in in_python(bug)] == values


@needs("node")
def test_a_fault_in_javascript(tmp_path):
    bug, placebo = versions("a.js", JAVASCRIPT)["`Math.min(size, 9)` becomes `size`"]
    assert in_node(placebo, tmp_path) == RIGHT
    assert [result["size"] for result in in_node(bug, tmp_path)] == [1, 20]
