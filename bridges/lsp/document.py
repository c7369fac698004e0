"""One version of a rule file's text, cut into statements. An edit reads again only the statements that it changed."""

from __future__ import annotations

import bisect
import contextlib
import functools
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from engine.errors import Source
from engine.language.modules import Unsaved
from engine.language.roles import read_statement
from engine.language.tokens import Token, statements

MAX_LENGTH = 2_000_000
"""A longer text has no statements here."""


class Statement:
    """With the comments and the space before it. The offsets of its tokens count from the start of that."""

    def __init__(self, text: str) -> None:
        self.text = text

    @functools.cached_property
    def tokens(self) -> list[Token]:
        return read_statement(self.text)

    @functools.cached_property
    def code(self) -> list[Token]:
        return [token for token in self.tokens if token.kind != "comment"]

    @functools.cached_property
    def defined(self) -> list[Token]:
        return [token for token in self.code if token.defines or (token.arities and self.lead == "#defined")]

    @functools.cached_property
    def signatures(self) -> list[str]:
        """Of the predicates that it declares or derives."""
        return [f"{self.sign(token)}{token.text}/{arity}" for token in self.defined for arity in token.arities]

    @property
    def lead(self) -> str:
        return self.code[0].text if self.code else ""

    @property
    def written(self) -> str:
        return self.text[self.code[0].start : self.code[-1].end] if self.code else ""

    def index(self, token: Token) -> int:
        return bisect.bisect_left(self.code, token.start, key=lambda each: each.start)

    def sign(self, name: Token) -> str:
        before = self.code[index - 1] if (index := self.index(name)) else name
        return "-" * ((before.kind, before.text) == ("prefix", "-"))

    def atom(self, name: Token) -> str:
        """As it is written, with its sign and its arguments."""
        end, depth = name.end, 0
        for token in self.code[self.index(name) + 1 :]:
            if not depth and (token.text != "(" or end > name.end):
                break
            end, depth = token.end, depth + (token.kind == "open") - (token.kind == "close")
        return self.sign(name) + self.text[name.start : end]


class Place(NamedTuple):
    """A token, and where it stands."""

    document: Document
    offset: int
    """That of the statement."""
    statement: Statement
    token: Token

    @property
    def span(self) -> tuple[int, int]:
        return self.offset + self.token.start, self.offset + self.token.end


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Document:
    """`name` is the file's real path, or any other label. In `text` lines end with `\\n`, and offsets count in that."""

    def __init__(self, name: str, written: str, earlier: Document | None = None) -> None:
        self.name = name
        self.written = written
        text = re.sub(r"\r\n?", "\n", written) if "\r" in written else written
        self.text = " " + text[1:] if text.startswith("\ufeff") else text
        self.too_long = len(text) > MAX_LENGTH
        known = {statement.text: statement for statement in earlier.statements} if earlier else {}
        ends = [] if self.too_long else [*(end for _, end in statements(self.text)), len(self.text)]
        self.offsets = [0, *ends][:-1]
        texts = (self.text[start:end] for start, end in zip(self.offsets, ends, strict=True))
        self.statements: list[Statement] = [known.get(text) or Statement(text) for text in texts]

    @property
    def path(self) -> Path | None:
        return path if (path := Path(self.name)).is_absolute() else None

    def source(self, text: str | None = None) -> Source:
        return (Unsaved if self.path else Source)(self.name, self.text if text is None else text)

    def __iter__(self) -> Iterator[tuple[int, Statement]]:
        return zip(self.offsets, self.statements, strict=True)

    def containing(self, word: str) -> Iterator[tuple[int, Statement]]:
        return ((offset, statement) for offset, statement in self if word in statement.text)

    def index_at(self, offset: int) -> int:
        """Of the statement that an offset lies in, or at the end of."""
        return max(bisect.bisect_left(self.offsets, offset) - 1, 0)

    def place_at(self, offset: int) -> Place | None:
        """The word or the string that the cursor touches."""
        for at in (offset + 1, offset) if self.statements else ():
            start, statement = self.offsets[index := self.index_at(at)], self.statements[index]
            for token in statement.code:
                if token.start < at - start <= token.end and (token.text[0] == '"' or re.search(r"\w", token.text)):
                    return Place(self, start, statement, token)
        return None

    @functools.cached_property
    def includes(self) -> dict[str, Place]:
        """By the real path of the file."""
        found = {}
        for offset, statement in self.containing("#include"):
            match statement.code:
                case [Token(text="#include"), Token("string") as string, *_]:
                    with contextlib.suppress(ValueError):
                        target = (self.path.parent if self.path else Path()) / json.loads(string.text, strict=False)
                        found[os.path.realpath(os.path.normpath(target))] = Place(self, offset, statement, string)
        return found

    @functools.cached_property
    def line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]
