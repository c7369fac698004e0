"""Markdown and plain text, cut into paragraphs and tables."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it.token import Token

Rows = tuple[tuple[str, ...], ...]

_BETWEEN_DIGITS = re.compile(r"(?<=[0-9])\0+(?=[0-9])")
# A zero-width space keeps the parser from taking the tab of an empty corner cell for indentation.
_CORNER = "\u200b"
_EMPTY_CORNER = re.compile(r"^(?=\t.*\n.*\S\t)", re.MULTILINE)
_GAP = re.compile(r"(?<=[^ $€£¥]) {2,}+")
_FIGURE = re.compile(r"[-\u2013\u2014\u2212+($€£¥ ]*+(?:[0-9][0-9,.' ]*+[%)€ ]*+)?|n/?a", re.IGNORECASE)
# Markdown would take a line drawn under a row of such a table for the mark of a heading.
_RULED = re.compile(r"^(?=[^|\n]*[^ |\n] {2,}+[^ |\r\n])([^|\n]*+\n) *+[-=_]{3}[-=_ ]*+\r?\n", re.MULTILINE)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def _plain(inline: Token) -> str:
    """Without its markup, but for that between two digits: `5*3*2` is not 532."""
    parts = inline.children or ()
    text = "".join("\n" if part.type.endswith("break") else part.content or "\0" for part in parts)
    return _BETWEEN_DIGITS.sub("*", text).replace("\0", "")


def _lines(text: str) -> Iterator[str | Rows]:
    """Lines with tabs are a table pasted from a spreadsheet. The others are prose, wrapped at some width."""
    for tabbed, run in groupby(text.splitlines(), key=lambda line: "\t" in line.strip()):
        lines = list(run)
        if tabbed and len(lines) > 1:
            yield tuple(tuple(cell.strip() for cell in line.removeprefix(_CORNER).split("\t")) for line in lines)
        else:
            yield from _aligned([line.replace(_CORNER, "") for line in lines])


def _aligned(lines: list[str]) -> Iterator[str | Rows]:
    """Lines whose columns are set apart by runs of spaces are a table, if it is plain which column each cell is in."""
    prose: list[str] = []
    for gapped, run in groupby(lines, key=lambda line: bool(_GAP.search(line.strip()))):
        block = list(run)
        head, *body = (tuple(" ".join(cell.split()) for cell in _GAP.split(line.strip())) for line in block)
        even = all(len(row) == len(body[0]) and _FIGURE.fullmatch(row[-1]) for row in body)
        if gapped and body and even and len(body[0]) - len(head) in (0, 1):
            yield " ".join(" ".join(prose).split())
            yield (("",) * (len(body[0]) - len(head)) + head, *body)
            prose = []
        else:
            prose += block
    yield " ".join(" ".join(prose).split())


def blocks(text: str) -> Iterator[str | Rows]:
    """The paragraphs, headings, list items and tables, in order and without their markup."""
    from markdown_it import MarkdownIt

    # Without `code`, an indented paragraph is prose.
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("code")
    rows: list[list[str]] = []
    for token in parser.parse(_EMPTY_CORNER.sub(_CORNER, _RULED.sub(r"\1", _COLOUR.sub("", text)))):
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "table_close":
            yield tuple(map(tuple, rows))
            rows = []
        elif token.type == "inline" and rows:
            rows[-1].append(_plain(token).strip())
        elif token.type in ("inline", "fence"):
            yield from _lines(token.content if token.type == "fence" else _plain(token))
