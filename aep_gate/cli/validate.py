"""`aep-gate validate`"""

import json
from argparse import ArgumentParser, Namespace

from aep_gate.cli import memo, options, output
from aep_gate.gate.validation import Validation, validate_index, validate_on_disk
from aep_gate.report.summary import count
from aep_gate.verdict import Problem, errors


def add_arguments(parser: ArgumentParser) -> None:
    options.add_root(parser)
    parser.add_argument("--staged", action="store_true", help="read the documents from the index")
    options.add_format(parser)
    parser.set_defaults(refuse=parser.error)


def run(arguments: Namespace) -> int:
    if arguments.staged and arguments.root:
        arguments.refuse("--root and --staged cannot be used together")
    found = validate_index() if arguments.staged else validate_on_disk(arguments.root)
    status = 1 if errors(found.problems) else 0
    text = render(found, arguments.format) + "\n"
    print(text, end="")
    if found.depends_on:
        memo.remember(text, status, found.depends_on)
    return status


def render(found: Validation, form: str) -> str:
    return _json(found) if form == "json" else _text(found)


def _json(found: Validation) -> str:
    report = {
        "valid": not errors(found.problems),
        "files": found.files,
        **found.counts,
        "problems": [_problem_json(each) for each in found.problems if not each.warning],
        "warnings": [_problem_json(each) for each in found.problems if each.warning],
    }
    return json.dumps(report, indent=2)


def _problem_json(problem: Problem) -> dict[str, object]:
    return {key: getattr(problem, key) for key in ("code", "path", "line", "column", "message", "hint")}


def _text(found: Validation) -> str:
    lines = []
    for problem in found.problems:
        lines.append(str(problem))
        lines.append(f"  hint: {problem.hint}")
    lines.append(_summary(found))
    return output.safe(lines)


def _summary(found: Validation) -> str:
    """Such as `3 files (2 principles, 1 step map): valid`."""
    what = count(found.files, "file")
    kinds = [count(number, _singular(kind)) for kind, number in found.counts.items() if number]
    if kinds:
        what += f" ({', '.join(kinds)})"
    faults = errors(found.problems)
    outcome = count(len(faults), "problem") if faults else "valid"
    return f"{what}: {outcome}"


def _singular(kind: str) -> str:
    """`step_maps` as `step map`."""
    return kind.removesuffix("s").replace("_", " ")
