"""Standard output and standard error, whatever the terminal and the locale."""

import codecs
import io
import os
import sys

from aep_gate.errors import GateError

_STAND_INS = {"✓": "+", "✗": "x", "…": "..."}


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    unsent = error.object[error.start : error.end]
    return "".join(_STAND_INS.get(character) or ascii(character)[1:-1] for character in unsent), error.end


def prepare() -> None:
    codecs.register_error("aep-gate", _stand_in)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="aep-gate")


def screen() -> tuple[int, bool]:
    """The width to fit, and whether to use colour."""
    is_terminal = sys.stdout.isatty()
    columns = os.environ.get("COLUMNS", "")
    width = os.get_terminal_size().columns if is_terminal else 0
    if columns.isdecimal():
        width = int(columns)
    wanted = (is_terminal and os.environ.get("TERM") != "dumb") or bool(os.environ.get("FORCE_COLOR"))
    return width or 100, wanted and not os.environ.get("NO_COLOR")


def safe(text: str | list[str]) -> str:
    """Lines that may hold users' text. Given as a list, each stays one line whatever it holds."""
    from aep_gate.report.escape import line, plain

    return "\n".join(line(plain(each)) for each in (text.split("\n") if isinstance(text, str) else text))


def complain(error: GateError) -> None:
    print(safe(f"aep-gate: {error.message}" + (f"\n  hint: {error.hint}" if error.hint else "")), file=sys.stderr)


def print_json(value: object) -> None:
    import json

    print(json.dumps(value, indent=2))
