"""Commands that are written as if a shell would read them. The gate starts a command's words directly."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

SHELLS = ("sh", "bash", "dash", "ash", "ksh", "zsh")
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=.*", re.DOTALL)
SCRIPT_OPTION = re.compile(r"-[a-z]*c")
"""A shell's `-c`, alone or after other options."""

_USE_A_SHELL = 'write `[sh, -c, "the whole line"]`, or give each command its own step'
_CONDITIONS = ("&&", "||")
_SEPARATORS = ("|", "|&", ";", "&")
_REDIRECTION = re.compile(r"[12&]?>>?(&[12]|/dev/null)?|<")
_STARTS_A_SHELL = ("ssh", "watch", "parallel", "tmux", "cross-env-shell")
_TAKES_SYMBOLS = ("grep", "egrep", "fgrep", "rg", "tr", "cut")
# What tells `python tests/run.py` and `./run.sh fast` from the path `my tests/run`.
_COMMAND_THEN_WORDS = re.compile(
    r"^(python[0-9.]*|pytest|node|npm|npx|sh|bash|go|cargo|make|ruff|mypy|uv)\s|\.(sh|py|js|rb)\s|\s--?\w"
)


class Mistake(NamedTuple):
    position: int
    """Which word it is in, from 0."""
    message: str
    hint: str
    is_certain: bool = True
    """False where the command may still do what was meant."""


def mistakes(words: Sequence[str]) -> Iterator[Mistake]:
    yield from _in_the_program(words[0])
    yield from _after_a_shells_script(words)
    for index, word in enumerate(words):
        if posixpath.basename(word) in _STARTS_A_SHELL or word.startswith("eval "):
            return
        if index and (mistake := _operator(words, index)):
            yield mistake


def _in_the_program(program: str) -> Iterator[Mistake]:
    parts = program.split()
    if not parts:
        yield Mistake(0, "the command's first word is empty", "begin with the program's name")
    elif ASSIGNMENT.fullmatch(program):
        yield Mistake(0, f"`{program}` is taken as a program's name", "put `env` before it, as a word of its own")
    elif len(parts) > 1:
        message = f"`{program}` is one word, so all of it is taken as a program's name"
        hint = f"write `[{', '.join(parts)}]`; begin a path that holds a space with `./`"
        if "/" not in program or _COMMAND_THEN_WORDS.search(program):
            yield Mistake(0, message, hint)
        elif not program.startswith(("/", "./", "../", "{")):
            yield Mistake(0, message, hint, is_certain=False)


def _after_a_shells_script(words: Sequence[str]) -> Iterator[Mistake]:
    """`[sh, -c, make, test]` runs `make`: the words after the script only set `$0`, `$1` and so on."""
    if len(words) < 4 or posixpath.basename(words[0]) not in SHELLS or not SCRIPT_OPTION.fullmatch(words[1]):
        return
    script, *unread = words[2:]
    if "$" in script or script.startswith("-") or (len(unread) == 1 and unread[0] in (*SHELLS, "_", "--")):
        return
    is_cut_short = len(script.split()) == 1 and not all(word.startswith(("-", "{")) for word in unread)
    yield Mistake(3, f"the shell runs only `{script}`, without the words after it", _USE_A_SHELL, is_cut_short)


def _operator(words: Sequence[str], index: int) -> Mistake | None:
    word = words[index]
    operands = [posixpath.basename(earlier) for earlier in words[:index] if not earlier.startswith("-")]
    is_a_pattern = bool(operands) and operands[-1] in _TAKES_SYMBOLS
    if is_a_pattern or (word == ";" and "find" in operands):
        return None
    message = f"no shell reads `{word}` here, so `{words[0]}` gets it as an argument"
    if _REDIRECTION.fullmatch(word):
        return Mistake(index, message, _USE_A_SHELL, is_certain=False)
    if word not in (*_CONDITIONS, *_SEPARATORS) or index == len(words) - 1:
        return None
    # After an option, `|` and `;` may be its value, as in `--delimiter |`.
    may_be_a_value = word in _SEPARATORS and words[index - 1].startswith("-")
    return Mistake(index, f"{message}, and `{words[index + 1]}` never runs", _USE_A_SHELL, not may_be_a_value)
