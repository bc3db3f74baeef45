"""Finds the requirements in a specification's Markdown."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING

from aep_gate.documents.artifacts import split_front_matter

if TYPE_CHECKING:
    from markdown_it.token import Token

_HEADING = re.compile(r"\b(requirements?|acceptance)\b", re.IGNORECASE)
# Markdown reads each of these as more text of the item above, which would drop the requirement without a word.
_OTHER_MARKERS = (
    # A bullet pasted from a word processor or a web page. Word's own bullets are in the private use area.
    re.compile(r"(?m)^([ \t>]*)(?:[•◦▪▫■□●○‣⁃∙·►▸➢➤✓✔☐☑\uf0a7\uf0b7\uf0d8][ \t]*|o\t)"),  # noqa: RUF001
    # A dash, a hyphen with no space after it, or a letter or number in brackets. Indented, it is wrapped text.
    re.compile(r"(?m)^()(?:[\u2013\u2014\u2212][ \t]+|-(?=[A-Z`])|(?:\(?[a-z]|\([0-9]+)\)[ \t]+)"),
    # A label such as `R1:` or `**REQ-2.**`.
    re.compile(r"(?m)^()(?=\**[A-Z]{1,5}-?[0-9]+\**[.:)]\**\s)"),
)
_HTML_COMMENT = re.compile(r"(?s)<!--.*?(-->|\Z)")
_HTML_ITEM = re.compile(r"(?i)<(li|tr)\b")
_TABLE_RULE = re.compile(r"[|:\s-]+")
_SPAN = re.compile(r"`+([^`]+)`+")


@dataclass
class Item:
    """A list item, a table row or a paragraph."""

    line: int
    text: str = ""
    spans: list[str] = field(default_factory=list)
    """The content of each of its code spans."""
    may_be_prose: bool = False
    """Whether it is a requirement only if it names a test or a predicate, as for an item that groups others."""
    is_html: bool = False


def items(markdown: bytes) -> Iterator[Item]:
    """What stands under a Requirements or Acceptance heading, its subheadings included."""
    front, body = split_front_matter(markdown)
    front_matter = markdown[: len(markdown) - len(body)] if front else b""
    first_line = front_matter.count(b"\n") + 1
    open_items: list[Item] = []
    for token in _in_sections(_tokens(body)):
        line = first_line + (token.map[0] if token.map else 0)
        if token.type in ("list_item_open", "tr_open"):
            parent = open_items[-1] if open_items else Item(line)
            parent.may_be_prose = True
            # A table inside an item that names its own test holds that requirement's examples.
            open_items.append(Item(line, may_be_prose=token.type == "tr_open" and bool(parent.spans)))
        elif token.type in ("list_item_close", "tr_close") and open_items:
            yield open_items.pop()
        elif token.type == "th_open" and open_items:
            open_items[-1].may_be_prose = True
        elif token.type == "inline":
            yield from _rows_outside_a_table(token.content, line)
            item = open_items[-1] if open_items else Item(line, may_be_prose=True)
            item.text = item.text or token.content.partition("\n")[0]
            item.spans += [child.content for child in token.children or () if child.type == "code_inline"]
            if not open_items and not token.content.startswith("|"):
                yield item
        if token.type in ("inline", "html_block") and _has_html_items(token):
            yield Item(line, token.content.strip().partition("\n")[0], is_html=True)


def _tokens(body: bytes) -> "list[Token]":
    from markdown_it import MarkdownIt

    # After a pasted no-break space, a list item would silently become part of the one before it.
    text = body.decode("utf-8-sig", errors="replace").replace("\xa0", " ")
    for marker in _OTHER_MARKERS:
        text = marker.sub(r"\1- ", text)
    # With indented code blocks off, a list that is indented too far is still a list.
    return MarkdownIt().enable("table").disable("code").parse(text)


def _in_sections(tokens: "Sequence[Token]") -> "Iterator[Token]":
    headings = {index: token.tag for index, token in enumerate(tokens) if token.type == "heading_open"}
    openers = {index for index in headings if _HEADING.search(tokens[index + 1].content)}
    titles = {index for index, tag in headings.items() if tag == "h1"}
    # A title such as "Password requirements" opens no section if there are such sections below it.
    if len(titles) == 1 and openers - titles:
        openers -= titles
    section = ""
    for index, token in enumerate(tokens):
        # The tags sort by level: h1, h2, and so on.
        if index in headings and (not section or token.tag <= section):
            section = token.tag if index in openers else ""
        if section:
            yield token


def _rows_outside_a_table(text: str, first_line: int) -> Iterator[Item]:
    """Markdown reads a row as plain text when its table has no header, or a blank line has ended the table."""
    for line, (row, below) in enumerate(pairwise([*text.split("\n"), ""]), start=first_line):
        if row.lstrip().startswith("|") and not _TABLE_RULE.fullmatch(row):
            is_header = bool(_TABLE_RULE.fullmatch(below))
            yield Item(line, row.strip("| \t"), _SPAN.findall(row), may_be_prose=is_header)


def _has_html_items(token: "Token") -> bool:
    parts = token.children or [token]
    html = "".join(part.content for part in parts if part.type in ("html_block", "html_inline"))
    return bool(_HTML_ITEM.search(_HTML_COMMENT.sub("", html)))
