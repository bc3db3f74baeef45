"""What a step opens to experiments, which otherwise reach nothing outside their sandbox."""

import posixpath
import re
from typing import Annotated

from pydantic import BeforeValidator

from aep_gate.documents.model import Many, fault

_SERVER = re.compile(r"(?:[a-z0-9_](?:[a-z0-9_.-]{0,252})|\[[0-9a-f:.]{2,45}\]):([0-9]{1,5})")
_HIGHEST_PORT = 65535


def _service(value: object) -> str:
    text = value.strip() if isinstance(value, str) else ""
    if text.startswith("/") and _is_one_path(text):
        return posixpath.normpath(text)
    server = _SERVER.fullmatch(text.lower())
    if server and 0 < int(server[1]) <= _HIGHEST_PORT:
        return text.lower()
    hint = "write each as `localhost:5432`, with no space and a port up to 65535, or as the full path of a Unix socket"
    raise fault("invalid_value", f"{_shown(value)} is not a host with a port", hint)


def _writable(value: object) -> str:
    text = value.strip() if isinstance(value, str) else ""
    path = posixpath.normpath(text)
    if path.startswith(("/", "~/")) and path.strip("/") and _is_one_path(path):
        return path
    hint = "name one folder or file that holds only disposable data, such as `/tmp/reports`"
    raise fault("invalid_value", f"{_shown(value)} cannot be opened to experiments", hint)


def _is_one_path(text: str) -> bool:
    return not re.search(r"[*?$\0\n]|, ", text)


def _shown(value: object) -> str:
    return f"`{value}`" if isinstance(value, str | int) else "this"


Services = Many[Annotated[str, BeforeValidator(_service)]]
WritablePaths = Many[Annotated[str, BeforeValidator(_writable)]]
