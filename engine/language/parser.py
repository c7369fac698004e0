"""Text to syntax trees."""

from __future__ import annotations

import functools
import os
import re
import zlib
from typing import Any

import platformdirs
from lark import Lark, UnexpectedInput

from engine.errors import InputError, Location, Source
from engine.language.builder import Builder
from engine.language.mistakes import syntax_error
from engine.language.syntax import Node
from engine.language.tokens import comment_end
from engine.resources import resource
from engine.terms.schema import Relation

_REMEMBERED_LENGTH = 32_000
_AS_TEXT = "if the file is a text and not rules, name the relation that holds it with --relation"
_COMMENT_START = re.compile(r'"(?:[^"\\\n]|\\.)*"|%\*|%[^\n]*')


@functools.cache
def _parser() -> Lark:
    grammar = resource("grammar/tenet.lark").read_text(encoding="utf-8")
    name = f"grammar-{zlib.crc32(grammar.encode()):08x}.cache"  # Or two releases would overwrite each other's.
    # Building the tables takes longer than most runs. lark pickles them, so the cache must be the user's own.
    try:
        folder = platformdirs.user_cache_path("tenet", ensure_exists=True)
        cache = str(folder / name) if os.access(folder, os.W_OK) else False
    except OSError:
        cache = False
    return Lark(grammar, parser="lalr", start=["start", "query"], propagate_positions=True, cache=cache)


def _blank_block_comments(source: Source) -> str:
    """The text with `%* ... *%` turned into spaces, so that offsets stay."""
    text = source.text
    if "%*" not in text:
        return text
    pieces, copied, position = [], 0, 0
    while opening := _COMMENT_START.search(text, position):
        position = opening.end()
        if opening[0] != "%*":
            continue
        if (end := comment_end(text, opening.start())) is None:
            raise InputError("this comment is never closed", Location(source, *opening.span()), "end it with `*%`")
        position = end
        pieces += [text[copied : opening.start()], " " * (position - opening.start())]
        copied = position
    return "".join(pieces) + text[copied:]


def _parse(source: Source, start: str) -> Any:
    text = _blank_block_comments(source)
    try:
        tree = _parser().parse(text, start=start)
    except UnexpectedInput as error:
        raise syntax_error(source, text, error) from None
    return Builder(source).build(tree)


def parse(source: Source) -> list[Node | Relation]:
    """The statements of a rule file."""
    try:
        statements: list[Node | Relation] = _parse(source, "start")
    except InputError as error:
        if not source.name.lower().endswith((".txt", ".md")):
            raise
        raise InputError(error.message, error.location, "; ".join(filter(None, (error.hint, _AS_TEXT)))) from None
    return statements


def parse_file(source: Source) -> tuple[Node | Relation, ...]:
    """As `parse`, and a small file is remembered: a server loads the same packs into one graph after another."""
    return _remembered(source) if len(source.text) <= _REMEMBERED_LENGTH else tuple(parse(source))


@functools.lru_cache(maxsize=256)
def _remembered(source: Source) -> tuple[Node | Relation, ...]:
    return tuple(parse(source))


def parse_query(source: Source) -> tuple[Node, ...]:
    """A rule body on its own."""
    body: tuple[Node, ...] = _parse(source, "query")
    return body
