"""The commands in a line of shell, and the options in a command."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

_BETWEEN_ANDS = re.compile(r"""(?:[^&"']|(?<!&)&(?!&)|"[^"]*"|'[^']*'|["'])+""")
_QUOTED = re.compile(r"""'[^']*'|"[^"$`]*\"""")
_NEEDS_A_SHELL = re.compile(r"""[;|&<>()`$~\\{"'\n]""")
_GLOB = re.compile(r"[*?\[]")
_VARIABLE = re.compile(r"\w+=.*")
_LAUNCHER_COMMANDS = ("run", "exec", "tool")
_LAUNCHER_VALUED = re.compile(r"-[pWX]|--(with|from|python|(only-|no-)?group|extra|include|omit|source|rcfile)")

Option = tuple[str, ...]
"""An option with its value, if that is the next word. A word that is no option stands alone."""


class Command(NamedTuple):
    text: str
    words: tuple[str, ...]

    @staticmethod
    def of(text: str) -> "Command":
        try:
            return Command(text.strip(), tuple(shlex.split(text, comments=True)))
        except ValueError:
            return Command(text.strip(), tuple(text.split()))

    @property
    def is_plain(self) -> bool:
        """Whether it is one program with fixed words, globs aside."""
        return bool(self.words) and not _NEEDS_A_SHELL.search(_QUOTED.sub("", self.text))

    @property
    def globs(self) -> list[str]:
        """The words that a shell would expand."""
        return [word for word in _QUOTED.sub("", self.text).split() if _GLOB.search(word) and word in self.words]

    @property
    def variables(self) -> tuple[str, ...]:
        """The `NAME=value` words before the program."""
        words = self.words[1:] if self.words[:1] in (("env",), ("cross-env",)) else self.words
        return tuple(takewhile(_VARIABLE.fullmatch, words))

    def after(self, *program: str, launchers: str = "") -> tuple[str, ...] | None:
        """The words after a program and its subcommands, if that is what this starts.

        `launchers` is a regular expression for the programs that may start it.
        """
        words = self.words[self.words.index(self.variables[-1]) + 1 :] if self.variables else self.words
        is_launched = False
        for before, word in zip(("", *words), words, strict=False):
            # `uvx ruff@0.5` starts ruff.
            name, words = re.split("@|==", posixpath.basename(word))[0], words[1:]
            is_the_launchers = word.startswith("-") or word in _LAUNCHER_COMMANDS or _LAUNCHER_VALUED.fullmatch(before)
            if is_launched and is_the_launchers:
                continue
            if (name, *words[: len(program) - 1]) == program:
                return words[len(program) - 1 :]
            if not re.fullmatch(launchers, name):
                break
            is_launched = True
        return None


def commands_in(line: str) -> list[Command]:
    """Those that `&&` joins."""
    commands = map(Command.of, _BETWEEN_ANDS.findall(line.replace("\\\n", " ")))
    return [command for command in commands if command.words]


def with_variables(variables: Sequence[str], words: Sequence[str]) -> tuple[str, ...]:
    return ("env", *variables, *words) if variables else tuple(words)


def options_in(words: Sequence[str], takes_a_value: str) -> list[Option]:
    """`takes_a_value` is a regular expression for the options that the next word belongs to."""
    options: list[Option] = []
    is_a_value = False
    for word in words:
        if is_a_value and not word.startswith("-"):
            options[-1] += (word,)
            is_a_value = False
        else:
            options.append((word,))
            is_a_value = bool(re.fullmatch(takes_a_value, word))
    return options


def is_named(option: Option, names: str) -> bool:
    """`names` is a regular expression."""
    return bool(re.fullmatch(names, option[0].partition("=")[0]))


def only(words: Sequence[str], *, flags: str = "", valued: str = "") -> list[str]:
    """Some of a command's options. Both lists are regular expressions."""
    kept: list[str] = []
    for option in options_in(words, valued):
        if is_named(option, f"{flags}|{valued}"):
            kept += option
    return kept


def without(words: Sequence[str], *, flags: str = "", valued: str = "") -> list[str]:
    kept: list[str] = []
    for option in options_in(words, valued):
        if not is_named(option, f"{flags}|{valued}"):
            kept += option
    return kept
