"""Path patterns in `gate.yaml`, which are written as in .gitignore."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Annotated

from pydantic import AfterValidator, Field

from aep_gate.documents.model import Many, Text, fault
from aep_gate.documents.typed_lists import lines_of

_AS_IN_GITIGNORE = "write it as in .gitignore"
_MISTAKES = (
    (r"^#", "a pattern that begins with `#` is a comment; write `\\#` for a name that does"),
    (r"^!?/?$|^!?/?\.$", "write `**` for every file"),
    (r"(^!?|/)\.\.?/|//", f"{_AS_IN_GITIGNORE}: a leading `/` for the root, and no `./`, `../` or `//`"),
    (r"^!?\^|\\\..*\$$|\([^/]*\|[^/]*\)", f"{_AS_IN_GITIGNORE}, not as a regular expression"),
    (r"^[^/]*\\[^/ #!*?\[\],][^/]*$|^[^/]*\w\\\*[^/]*$", f"{_AS_IN_GITIGNORE}, with `/` between folders"),
    (r"\{.*,|,.*\{", f"{_AS_IN_GITIGNORE}, with one pattern for each choice and no `{{a,b}}`"),
    (r"(?<!\\)\[[^]]*$", "close the `[`, or write `\\[` for a name that holds one"),
)
# A comma inside `[...]` or `{...}` belongs to the pattern.
_COMMA = re.compile(r"(?<!\\)[,;](?![^[{]*[]}])")
_SPACE = re.compile(r"(?<!\\)\s+")
_ENDS_LIKE_A_PATTERN = re.compile(r"(\*|/|\.[A-Za-z]\w*)$")
_ROUTE_SEGMENT = re.compile(r"(?<![^/])\[+(\.\.\.)?[A-Za-z_]{2,}\]+(?![^/.])")


@lru_cache(maxsize=256)
def matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Whether a path matches a tuple of gitignore-style patterns."""
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(patterns, backend="simple").match_file


def read_patterns(texts: Iterable[str]) -> tuple[str, ...]:
    """The patterns that were meant, in order."""
    found: list[str] = []
    for text in texts:
        for pattern in listed_in(text):
            found += dict.fromkeys((pattern, _ROUTE_SEGMENT.sub(_escaped, pattern)))
    return tuple(found)


def listed_in(text: str) -> list[str]:
    """People list several patterns in one string. A name can hold a comma or a space, so each line also stays whole."""
    found: list[str] = []
    for line in lines_of(text):
        parts = [line]
        for part in _COMMA.split(line):
            parts += _split_at_spaces(part.strip())
        found += [part for part in dict.fromkeys(parts) if part]
    return found


def _split_at_spaces(text: str) -> list[str]:
    """`/a.py /b.py` is two patterns, and `/docs/User Guide/` is one."""
    words = _SPACE.split(text)
    found = words[:1]
    for before, word in pairwise(words):
        # In `/docs/Node.js guide.md` the last word is the rest of a name, not a pattern for every folder.
        ends_a_name = "/" in before and not before.endswith(("/", "**")) and not re.search(r"/|^!?\*", word)
        if word.startswith(("/", "!/", "**/")) or (_ENDS_LIKE_A_PATTERN.search(before) and not ends_a_name):
            found.append(word)
        else:
            found[-1] += f" {word}"
    return found


def _escaped(segment: re.Match[str]) -> str:
    """Web frameworks name a folder `[id]`, which as a pattern means the letter i or d."""
    return segment[0].replace("[", "\\[").replace("]", "\\]")


def _checked(text: str) -> str:
    for pattern in listed_in(text) or [text.strip()]:
        for mistake, hint in _MISTAKES:
            if re.search(mistake, pattern):
                raise fault("invalid_pattern", f"the pattern `{pattern}` would match nothing", hint)
        try:
            matcher((pattern,))
        except ValueError:
            raise fault("invalid_pattern", f"`{pattern}` is not a pattern", _AS_IN_GITIGNORE) from None
    return text


def _includes_something(patterns: tuple[str, ...]) -> tuple[str, ...]:
    if all(pattern.startswith("!") for pattern in patterns):
        hint = "`!` only takes files away from an earlier pattern; put `**` first to mean all the others"
        raise fault("invalid_pattern", "these patterns would match nothing", hint)
    return patterns


Pattern = Annotated[Text, AfterValidator(_checked)]
Patterns = Annotated[Many[Pattern], AfterValidator(read_patterns)]
RulePatterns = Annotated[
    Many[Pattern], Field(min_length=1), AfterValidator(read_patterns), AfterValidator(_includes_something)
]
