"""`aep-gate contract list|show|validate`"""

import textwrap
from argparse import ArgumentParser, Namespace
from typing import Any

from aep_gate.cli import options, output, validate
from aep_gate.documents.source import suggest
from aep_gate.errors import GateError
from aep_gate.gate.contracts import FORMATS, Format, Schema, fingerprint
from aep_gate.verdict import errors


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
    return {"list": _list, "show": _show, "validate": _validate}[arguments.verb](arguments)


def _named(name: str | None) -> Format:
    listed = "`aep-gate contract list` names them"
    if name not in FORMATS:
        raise GateError(
            f"no format is named `{name}`" if name else "name a format", suggest(name or "", FORMATS, listed)
        )
    return FORMATS[name]


def _entry(form: Format) -> dict[str, Any]:
    schema = form.schema()
    heading = {"name": form.name, "place": form.place, "purpose": form.purpose, "fingerprint": fingerprint(schema)}
    return {**heading, "keys": _keys(schema, schema), "schema": schema, "example": form.example()}


def _keys(part: Schema, schema: Schema) -> list[str]:
    """The top-level keys, of each alternative where there are several."""
    if "$ref" in part:
        return _keys(schema["$defs"][part["$ref"].rpartition("/")[2]], schema)
    inner = (key for alternative in part.get("anyOf", ()) for key in _keys(alternative, schema))
    return list(dict.fromkeys((*part.get("properties", ()), *inner)))


def _list(arguments: Namespace) -> int:
    columns = ("name", "place", "purpose", "fingerprint")
    entries = [{key: entry[key] for key in columns} for entry in map(_entry, FORMATS.values())]
    if arguments.format == "json":
        output.print_json(entries)
    else:
        from tabulate import tabulate

        rows = [(entry["name"], entry["fingerprint"][:12], entry["place"]) for entry in entries]
        print(tabulate(rows, ("name", "fingerprint", "place"), "plain", disable_numparse=True))
    return 0


def _show(arguments: Namespace) -> int:
    if arguments.schema:
        output.print_json(_named(arguments.name).schema())
    elif arguments.example:
        print(_named(arguments.name).example(), end="")
    elif arguments.format == "json":
        output.print_json(_entry(_named(arguments.name)) if arguments.name else list(map(_entry, FORMATS.values())))
    elif arguments.name:
        entry = _entry(_named(arguments.name))
        print(_described(entry))
        print(f"  sha256: {entry['fingerprint']}\n  schema: aep-gate contract show {entry['name']} --schema\n")
        print(entry["example"], end="")
    else:
        print("\n\n".join(_described(_entry(form)) for form in FORMATS.values()))
        print("\n`aep-gate contract show NAME` gives a format's example.")
    return 0


def _described(entry: dict[str, Any]) -> str:
    keys = textwrap.wrap(
        ", ".join(entry["keys"]), output.screen()[0], initial_indent="  keys:   ", subsequent_indent=" " * 10
    )
    return "\n".join((f"{entry['name']}: {entry['purpose']}", f"  place:  {entry['place']}", *keys))


def _validate(arguments: Namespace) -> int:
    form = _named(arguments.name)
    problems = [problem for path in arguments.files for problem in form.problems(path, arguments.at)]
    print(validate.render(arguments.format, len(arguments.files), {}, problems))
    return int(bool(errors(problems)))
