"""The shapes of ids, and of the references that name them."""

from typing import Annotated

from aep_gate.documents.model import shaped

_KEBAB = r"[a-z][a-z0-9]*(?:-[a-z0-9]+)*"
_SEGMENT = r"[a-z0-9]+(?:-[a-z0-9]+)*"
# An id's last segment cannot be a number, or `adp/default/1` could be an id as well as a pinned reference.
_NOT_A_NUMBER = rf"(?:[0-9]*[a-z][a-z0-9]*|[0-9]+-[a-z0-9]+)(?:-{_SEGMENT})?"
_DOTTED = rf"{_KEBAB}(?:(?:[./]{_SEGMENT})*[./]{_NOT_A_NUMBER})?"
_PIN = r"/[1-9][0-9]{0,8}"
_NAME = r"[A-Za-z0-9][A-Za-z0-9._/-]*"
_BAD = "invalid_identifier"
FACT_PATH = r"[A-Za-z][A-Za-z0-9_-]*(?:\.[A-Za-z0-9_-]+)*"

Kebab = Annotated[str, shaped(_KEBAB, _BAD, "lower-case words joined by `-`, such as `test-driven`")]
Dotted = Annotated[
    str, shaped(_DOTTED, _BAD, "lower-case segments joined by `.` or `/`, the last not a number: `adp/default`")
]
StateId = Annotated[
    str, shaped(r"[a-z][a-z0-9]*(?:[-_./][a-z0-9]+)*", _BAD, "lower-case words joined by `_` or `-`: `code_review`")
]
Status = Annotated[str, shaped(r"[a-z][a-z0-9]*(?:[-_][a-z0-9]+)*", _BAD, "a lower-case status, such as `in_review`")]
ToolName = Annotated[
    str, shaped(r"[a-z][a-z0-9-]*(?:[./][a-z0-9-]+)*", _BAD, "a lower-case name, such as `test-runner`")
]
TaskId = Annotated[
    str, shaped(r"[A-Za-z0-9](?:[./_-]?[A-Za-z0-9])*", _BAD, "letters and digits joined by `-`, such as `AUTH-142`")
]
ArtifactId = Annotated[str, shaped(f"{_NAME}:{_NAME}", _BAD, "`<namespace>:<name>`, such as `design:passkeys`")]
ArtifactRef = Annotated[
    str, shaped(f"{_NAME}:{_NAME}(?:@[^@]+)?", _BAD, "`<namespace>:<name>`, with `@<version>` if you pin it")
]
FactPath = Annotated[str, shaped(FACT_PATH, _BAD, "a dotted fact path, such as `change.public_contract`")]
FactPattern = Annotated[
    str, shaped(r"[A-Za-z0-9_*-]+(?:\.[A-Za-z0-9_*-]+)*", _BAD, "a fact path, with `*` or `**` for open segments")
]
Digest = Annotated[str, shaped(r"[0-9a-f]{16,64}", "invalid_value", "16 to 64 lower-case hexadecimal digits")]

PrincipleRef = Annotated[
    str, shaped(f"(?:principle:)?{_KEBAB}(?:{_PIN})?", _BAD, "a principle's id, with `/<version>` if you pin it")
]
ProfileRef = Annotated[
    str, shaped(f"(?:profile:)?{_DOTTED}(?:{_PIN})?", _BAD, "a profile's id, such as `gate.standard`")
]
WorkflowRef = Annotated[
    str, shaped(f"(?:workflow:)?{_DOTTED}(?:{_PIN})?", _BAD, "a workflow's id, such as `adp/default`")
]
WorkflowPin = Annotated[
    str,
    shaped(f"(?:workflow:)?{_DOTTED}{_PIN}", "missing_pin", "the workflow's id and version: `gate/pull-request/1`"),
]
ProtocolRef = Annotated[
    str, shaped(f"(?:protocol:)?{_KEBAB}{_PIN}", _BAD, "a protocol's id and version, such as `adp/1`")
]


def split_ref(reference: str) -> tuple[str, int | None]:
    """`workflow:adp/default/1` as its id and its pinned version."""
    name = reference.rpartition(":")[2]
    head, _, last = name.rpartition("/")
    if head and last.isdecimal():
        return head, int(last)
    return name, None


def unpinned(artifact: str) -> str:
    """`design:passkeys@7` without its version."""
    return artifact.partition("@")[0]
