"""Text-to-SQL, with SQLite as the oracle. A template is a query with a `?` in place of each value."""

from __future__ import annotations

import contextlib
import re
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine.errors import InputError
from engine.reasoning.numeric.adapters.base import Method, Unusable, records, text_field

_TOKEN = re.compile(
    r"""(?P<comment>--[^\n]*|/\*.*?\*/)|(?P<text>'(?:[^']|'')*')|(?P<number>(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?\b)"""
    r"""|(?P<name>"(?:[^"]|"")*"|`[^`]*`|\[[^\]]*\])|\w+|<=|>=|<>|!=|==|\|\||<<|>>|->>?|\S""",
    re.DOTALL | re.IGNORECASE,
)
_OPPOSITES = {
    **{"=": "!=", "==": "!=", "!=": "=", "<>": "=", "<": ">=", ">": "<=", "<=": ">", ">=": "<", "+": "-"},
    **{"and": "or", "or": "and", "like": "not like", "asc": "desc", "desc": "asc"},
    **{"min": "max", "max": "min", "sum": "avg", "avg": "sum", "count": "- count"},
}
_CLAUSES = {"select", "from", "where", "group", "having", "order", "limit", "on"}
_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
_MOST_ROWS = 10_000
_LONGEST_VALUE = 100_000

Rows = list[tuple[Any, ...]]


@dataclass(frozen=True)
class Request:
    question: str
    query: str
    expected: Rows | None
    """The rows that the item states, or else those of its query. None if that does not run."""


class TextToSQL:
    """Items are objects with `question`, `query`, and optionally `rows`. The database is only read."""

    name = "sql"

    def __init__(self, database: str | Path, seconds: float = 2) -> None:
        self._uri, self._seconds = f"{Path(database).resolve().as_uri()}?mode=ro", seconds
        if not Path(database).is_file() or self.run("select count(*) from sqlite_master") is None:
            raise InputError(f"{database} is no SQLite database that can be read")

    def run(self, query: str, values: Sequence[Any] = ()) -> Rows | None:
        """The rows of one statement; None if it does more than read, fails, takes too long or gives too much."""
        deadline = time.monotonic() + self._seconds
        try:
            with contextlib.closing(sqlite3.connect(self._uri, uri=True, timeout=self._seconds)) as connection:
                connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
                connection.set_authorizer(lambda act, *_: sqlite3.SQLITE_OK if act in _READING else sqlite3.SQLITE_DENY)
                connection.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
                cursor = connection.execute(query, tuple(values))
                rows = cursor.fetchmany(_MOST_ROWS + 1)
                return rows if cursor.description and len(rows) <= _MOST_ROWS else None
        except (sqlite3.Error, ValueError, OverflowError):
            return None

    def read(self, path: Path) -> list[Request]:
        requests = []
        for number, record in enumerate(records(path), 1):
            question, query = (text_field(record, name, path, number) for name in ("question", "query"))
            if (rows := record.get("rows")) is None:
                requests.append(Request(question, query, self.run(query)))
            elif isinstance(rows, list) and all(_is_row(row) for row in rows):
                requests.append(Request(question, query, list(map(tuple, rows))))
            else:
                raise InputError(f"{path}: the `rows` of item {number} must be a list of lists of plain values")
        return requests

    def methods(self, items: Sequence[Request]) -> Iterator[Method | Unusable]:
        for item in items:
            if item.expected is None:
                yield Unusable("a query that writes, fails or passes a limit")
            elif not item.expected:
                yield Unusable("an empty result, which any wrong query may give")
            else:
                yield _taken_apart(item.query)

    def reproduces(self, item: Request, method: Method) -> bool:
        rows = self.run(method.shape, method.operands)
        if rows is None or item.expected is None:
            return False
        return rows == item.expected if " order by " in method.shape else Counter(rows) == Counter(item.expected)

    def corruptions(self, shape: str) -> Iterator[str]:
        for token in _TOKEN.finditer(shape):
            if token[0] in _OPPOSITES:
                yield shape[: token.start()] + _OPPOSITES[token[0]] + shape[token.end() :]


def _is_row(row: object) -> bool:
    return isinstance(row, list) and not any(isinstance(value, list | dict) for value in row)


def _taken_apart(query: str) -> Method:
    words: list[str] = []
    values: list[object] = []
    clause = ""
    for token in _TOKEN.finditer(query):
        text = token[0] if token["name"] else token[0].lower()
        clause = text if text in _CLAUSES else clause
        if token["text"]:
            values.append(token[0][1:-1].replace("''", "'"))
            words.append("?")
        # After ORDER BY and GROUP BY, a number names a column.
        elif token["number"] and clause not in ("order", "group"):
            values.append(int(text) if text.isdecimal() and len(text) < 19 else float(text))
            words.append("?")
        elif not token["comment"] and text != ";":
            words.append(text)
    return Method(" ".join(words), tuple(values))
