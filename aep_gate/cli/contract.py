"""`aep-gate contract list|show|validate`"""

import textwrap
from argparse import ArgumentParser, Namespace
from typing import Any

from aep_gate.cli import options, output, validate
from aep_gate.documents.file_format import Format, fingerprint, top_level_keys
from aep_gate.gate.contracts import FORMATS, format_named
from aep_gate.gate.validation import Validation
from aep_gate.verdict import errors

_FINGERPRINT_SHOWN = 12


def add_arguments(parser: ArgumentParser) -> None:
    verbs = parser.add_subparsers(dest="verb", required=True, metavar="VERB")
    listing = verbs.add_parser("list", help="name every format")

    show = verbs.add_parser("show", help="give a format's keys, fingerprint and example")
    show.add_argument("name", nargs="?", metavar="NAME", help="default: the keys of every format")
    only = show.add_mutually_exclusive_group()
    only.add_argument("--schema", action="store_true", help="print only the JSON Schema, for an editor")
    only.add_argument("--example", action="store_true", help="print only the example")

    check = verbs.add_parser("validate", help="check files against a format")
    check.add_argument("name", metavar="NAME", help="a name from `contract list`")
    check.add_argument("files", nargs="+", metavar="FILE", help="the files to check")
    options.add_clock(check)

    for verb in (listing, show, check):
        options.add_format(verb)


def run(arguments: Namespace) -> int:
    verbs = {"list": _list, "show": _show, "validate": _validate}
    return verbs[arguments.verb](arguments)


def _list(arguments: Namespace) -> int:
    headings = [_heading(form) for form in FORMATS.values()]
    if arguments.format == "json":
        output.print_json(headings)
        return 0
    from tabulate import tabulate

    rows = [(each["name"], each["fingerprint"][:_FINGERPRINT_SHOWN], each["place"]) for each in headings]
    print(tabulate(rows, ("name", "fingerprint", "place"), "plain", disable_numparse=True))
    return 0


def _show(arguments: Namespace) -> int:
    as_json = arguments.format == "json"
    if arguments.schema:
        output.print_json(format_named(arguments.name).schema())
    elif arguments.example:
        print(format_named(arguments.name).example(), end="")
    elif arguments.name:
        _show_one(format_named(arguments.name), as_json=as_json)
    else:
        _show_all(as_json=as_json)
    return 0


def _show_one(form: Format, *, as_json: bool) -> None:
    if as_json:
        output.print_json(_in_full(form))
        return
    print(_summary(form))
    print(f"  sha256: {fingerprint(form.schema())}")
    print(f"  schema: aep-gate contract show {form.name} --schema")
    print()
    print(form.example(), end="")


def _show_all(*, as_json: bool) -> None:
    if as_json:
        output.print_json([_in_full(form) for form in FORMATS.values()])
        return
    for form in FORMATS.values():
        print(_summary(form))
        print()
    print("`aep-gate contract show NAME` gives a format's example.")


def _heading(form: Format) -> dict[str, str]:
    return {"name": form.name, "place": form.place, "purpose": form.purpose, "fingerprint": fingerprint(form.schema())}


def _in_full(form: Format) -> dict[str, Any]:
    schema = form.schema()
    return {**_heading(form), "keys": top_level_keys(schema), "schema": schema, "example": form.example()}


def _summary(form: Format) -> str:
    width, _ = output.screen()
    label = "  keys:   "
    keys = ", ".join(top_level_keys(form.schema()))
    lines = [f"{form.name}: {form.purpose}", f"  place:  {form.place}"]
    lines += textwrap.wrap(keys, width, initial_indent=label, subsequent_indent=" " * len(label))
    return "\n".join(lines)


def _validate(arguments: Namespace) -> int:
    form = format_named(arguments.name)
    problems = []
    for path in arguments.files:
        problems += form.problems(path, arguments.at)
    print(validate.render(Validation(len(arguments.files), {}, problems), arguments.format))
    return 1 if errors(problems) else 0
