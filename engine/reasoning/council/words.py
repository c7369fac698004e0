"""Text as search terms, cut and stemmed by SQLite. Terms serve to find things, and never to judge them."""

from __future__ import annotations

import contextlib
import sqlite3
from collections.abc import Sequence

_FUNCTION_WORDS = (
    "a an and are as at be by can could did do does for from had has have how i if in is it its no of on or our shall "
    "should so that the their them there they this to us was we were what when which who will with would yes you your"
)


def stems(texts: Sequence[str]) -> list[list[str]]:
    """The distinct terms of each text."""
    found: list[list[str]] = [[] for _ in range(len(texts) + 1)]
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE t USING fts5(x, content='', tokenize='porter unicode61 remove_diacritics 2')")
        db.execute("CREATE VIRTUAL TABLE v USING fts5vocab(t, instance)")
        db.executemany("INSERT INTO t(rowid, x) VALUES (?, ?)", enumerate([_FUNCTION_WORDS, *texts]))
        for place, term in db.execute("SELECT DISTINCT doc, term FROM v"):
            found[place].append(term)
    ignored = set(found[0])
    return [[term for term in terms if term not in ignored] for terms in found[1:]]


def plain(text: str) -> str:
    """Two texts say the same thing if they differ only in case, spacing and the mark at the end."""
    return " ".join(text.casefold().split()).rstrip(".?! ")


def clip(text: str, length: int) -> str:
    """One line of at most this length."""
    line = " ".join(text.split())
    return line if len(line) <= length else f"{line[: length - 3]}..."
