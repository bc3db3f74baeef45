"""Streams an XML report. Entities are refused, since no report needs them and they can expand without bound."""

from collections.abc import Callable
from typing import NoReturn
from xml.parsers import expat

from aep_gate.errors import GateError

MAX_DEPTH = 200


def refuse(path: str, cause: str, line: int = 0) -> NoReturn:
    place = f"{path}:{line}" if line else path
    raise GateError(f"{place}: {cause}", "name the report that the tool wrote, and check that the tool finished")


def stream(
    path: str,
    form: str,
    roots: tuple[str, ...],
    start: Callable[[str, dict[str, str]], None],
    end: Callable[[str], None],
    text: Callable[[str], None] | None = None,
) -> None:
    parser = expat.ParserCreate()
    parser.buffer_text = True
    depth = 0

    def on_root(tag: str, attributes: dict[str, str]) -> None:
        if tag not in roots:
            refuse(path, f"not a {form} report: its root is <{tag}>", parser.CurrentLineNumber)
        parser.StartElementHandler = on_start
        on_start(tag, attributes)

    def on_start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > MAX_DEPTH:
            refuse(path, f"the report nests deeper than {MAX_DEPTH} levels", parser.CurrentLineNumber)
        start(tag, attributes)

    def on_end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        end(tag)

    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = on_root, on_end, text
    parser.EntityDeclHandler = lambda *_: refuse(path, "XML entities are not accepted", parser.CurrentLineNumber)
    try:
        with open(path, "rb") as file:
            parser.ParseFile(file)
    except expat.ExpatError as error:
        refuse(path, f"not a whole {form} report: {expat.ErrorString(error.code)}", error.lineno)
    except (ValueError, LookupError) as error:
        refuse(path, f"not a {form} report: it lacks or garbles {error}", parser.CurrentLineNumber)
