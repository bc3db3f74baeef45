"""Keeps users' text as text: in a terminal, in Markdown and in workflow commands."""

import re

# Control characters, lone surrogates from undecodable names, and the marks that reorder or break a line.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_ANSI = re.compile(r"\x1b\[[0-9;]*m")
_MARKDOWN = re.compile(r"[\\`*\[\]<|&~$@#]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|:(?=//|[\w+-]+:)|(?<=www)\.")


def plain(text: str) -> str:
    """One line that cannot move the cursor, colour the screen, or pass for a command to a CI runner."""
    shown = _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], _ANSI.sub("", text))
    return shown.replace("##[", "## [")


def line(text: str) -> str:
    """A whole line of output. GitHub's runner obeys a line that starts with `::`, even an indented one."""
    return re.sub(r"^(\s*):(?=:)", r"\1: ", text)


def markdown(text: str) -> str:
    """Character references, which no renderer reads as markup. The joiner keeps `@name` and `#1` from linking."""
    return _MARKDOWN.sub(lambda found: f"&#{ord(found[0])};" + "&#8288;" * (found[0] in "@#"), plain(text))


def code(text: str) -> str:
    """A code span where nothing in the text could end it or a table cell, since that stays readable unrendered."""
    if re.fullmatch(r"[\w .,:;=!>/()\[\]{}'\"*+-]+", text):
        return f"`{text}`"
    return f"<code>{markdown(text).replace('&#8288;', '')}</code>"


def annotation(text: str, *, is_property: bool = False) -> str:
    escaped = plain(text).replace("%", "%25")
    return escaped.replace(":", "%3A").replace(",", "%2C") if is_property else escaped
