"""Streams an XML report. Entities are refused, since no report needs them and they can expand without bound."""

import json
import re
from collections.abc import Callable, Iterator
from typing import NoReturn
from xml.parsers import expat

from aep_gate.errors import ReportError

MAX_DEPTH = 200

_CHUNK = 2**20
_START_READ = 8192
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*\sencoding\s*=\s*["']([\w.-]+)""")
# XML forbids the control characters other than tab and the line ends, as themselves and as references.
_CONTROLS = bytes(code for code in range(32) if code not in b"\t\n\r")
_WITHOUT_CONTROLS = bytes.maketrans(_CONTROLS, b"?" * len(_CONTROLS))
_NONCHARACTERS = ("\ufffe", "\uffff")
_LEGAL_CODES = ((0x9, 0xA), (0xD, 0xD), (0x20, 0xD7FF), (0xE000, 0xFFFD), (0x10000, 0x10FFFF))
# The line feed is legal and by far the commonest reference, so it is passed over without a call.
_REFERENCE = re.compile(r"&#(?!10;)(?:x([0-9A-Fa-f]{1,8})|([0-9]{1,8}));")
_LONGEST_REFERENCE = len("&#x00000000;")


def refuse(path: str, cause: str, line: int = 0) -> NoReturn:
    place = f"{path}:{line}" if line else path
    raise ReportError(f"{place}: {cause}", "name the report that the tool wrote, and check that the tool finished")


def stream(
    path: str,
    form: str,
    roots: tuple[str, ...],
    start: Callable[[str, dict[str, str]], None],
    end: Callable[[str], None],
    text: Callable[[str], None] | None = None,
) -> None:
    """Calls `start`, `end` and `text` as it reads. `form` names the format in messages."""
    parser = expat.ParserCreate("utf-8")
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

    def on_entity(*_: object) -> None:
        refuse(path, "XML entities are not accepted", parser.CurrentLineNumber)

    parser.StartElementHandler = on_root
    parser.EndElementHandler = on_end
    parser.CharacterDataHandler = text
    parser.EntityDeclHandler = on_entity
    try:
        for chunk in _legal_chunks(path):
            parser.Parse(chunk)
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        refuse(path, f"not a whole {form} report: {expat.ErrorString(error.code)}", error.lineno)
    except (ValueError, LookupError) as error:
        refuse(path, f"not a {form} report: it lacks or garbles {error}", parser.CurrentLineNumber)


def _legal_chunks(path: str) -> Iterator[bytes]:
    """The file as UTF-8, with a stand-in for each character that XML forbids.

    Runners copy what a test printed into the report, colour codes and stray bytes included.
    """
    held_back = ""
    with open(path, encoding=encoding_of(path), errors="replace") as file:
        while chunk := file.read(_CHUNK):
            text = held_back + chunk
            # A reference that the end of the chunk may cut in two waits for the next chunk.
            last = text.rfind("&", -_LONGEST_REFERENCE)
            cut = last if last >= 0 else len(text)
            held_back = text[cut:]
            yield _legal(text[:cut])
    yield _legal(held_back)


def _legal(text: str) -> bytes:
    text = _REFERENCE.sub(_legal_reference, text)
    for character in _NONCHARACTERS:
        text = text.replace(character, "?")
    return text.encode().translate(_WITHOUT_CONTROLS)


def encoding_of(path: str) -> str:
    with open(path, "rb") as file:
        start = file.read(200)
    declared = _DECLARED_ENCODING.match(start)
    # XML and JSON both begin with an ASCII character, so the same first bytes tell UTF-8 from UTF-16.
    return declared[1].decode() if declared else json.detect_encoding(start)


def start_of(path: str) -> str:
    """Enough of a file's text to tell its format by. It is empty if the file declares an unknown encoding."""
    try:
        with open(path, encoding=encoding_of(path), errors="replace") as file:
            return file.read(_START_READ).lstrip()
    except (ValueError, LookupError):
        return ""


def _legal_reference(reference: re.Match[str]) -> str:
    code = int(reference[1], 16) if reference[1] else int(reference[2])
    is_legal = any(first <= code <= last for first, last in _LEGAL_CODES)
    return reference[0] if is_legal else "?"
