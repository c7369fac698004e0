"""Ranking texts by the words of a search, with SQLite's FTS5. Nothing is stored."""

import contextlib
import re
import sqlite3
from collections.abc import Iterable

from engine.reasoning.council.words import stems


def relevance(search: str, texts: Iterable[str]) -> dict[str, tuple[bool, int, float]]:
    """A sort key for each text that has the search in it, or any form of one of its words. The best is the least.

    The very text counts most, then how many of the words there are, and then how rare they are, by BM25.
    """
    listed, wanted = list(set(texts)), search.casefold()
    words = re.findall(r"[^\W_]+", search)
    # One word for each stem. Words such as "the" have none.
    terms = {tuple(found): word for word, found in zip(words, stems(words), strict=True) if found}
    scores: dict[str, list[float]] = {text: [] for text in listed if wanted in text.casefold()}
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE t USING fts5(x, content='', tokenize='porter unicode61 remove_diacritics 2')")
        # The `n` of an escaped line feed is no part of the next word.
        db.executemany("INSERT INTO t(rowid, x) VALUES (?, ?)", enumerate(t.replace("\\n", " ") for t in listed))
        for word in terms.values():
            for place, score in db.execute("SELECT rowid, bm25(t) FROM t WHERE t MATCH ?", [f'"{word}"']):
                scores.setdefault(listed[place], []).append(score)
    return {text: (wanted not in text.casefold(), -len(each), sum(each)) for text, each in scores.items()}
