"""SQLite files: each table is a relation."""

from __future__ import annotations

import math
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path

from engine.errors import InputError, LimitError
from engine.files import check_size
from engine.limits import Limits
from engine.tables.grid import Cell, Grid, Missing, Numeral, Table, Target, Unreadable, quote
from engine.tables.naming import (
    Mismatch,
    best_relation,
    closest,
    declared_as,
    declared_table,
    find_target,
    fold,
    listing,
)
from engine.tables.options import TableOptions
from engine.terms.schema import Relation

_LEDGER = int.from_bytes(b"Tnet")
"""The `application_id` of Tenet's own files."""


def _cell(value: object) -> Cell:
    if value is None:
        return Missing.ABSENT
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return f"0x{value.hex()}"
    if isinstance(value, float) and not math.isfinite(value):
        return Unreadable(f"{value} is not a number", "store a finite number, or NULL")
    return Numeral(repr(value))


def _choose(
    path: Path, kinds: Mapping[str, str], relations: Mapping[str, Relation], options: TableOptions
) -> dict[str, Target]:
    """The one table that an option names; else every table, and each view that a relation is named after."""
    tables = [name for name, kind in kinds.items() if kind == "table"]
    if not (wanted := options.sheet or options.relation):
        names = [name for name in kinds if name in tables or declared_as(name, relations)]
        if len(names) == 1 and not declared_as(names[0], relations) and declared_as(path.stem, relations):
            return {names[0]: find_target(path.stem, relations)}
        return {name: find_target(name, relations) for name in names}
    found = [wanted] if wanted in kinds else [name for name in kinds if fold(name) == fold(wanted.partition("/")[0])]
    if len(found := found or ([] if options.sheet else tables)) != 1:
        near = closest(wanted, kinds)
        hint = f"did you mean {quote(near)}?" if near else f"choose one of {listing(kinds)} with --sheet"
        raise InputError(f"{path} has no table {quote(wanted)}", hint=hint)
    return {found[0]: find_target(options.relation or found[0], relations, chosen=True)}


def _tables(
    db: sqlite3.Connection, path: Path, relations: Mapping[str, Relation], options: TableOptions, limits: Limits
) -> Iterator[Table]:
    if db.execute("PRAGMA application_id").fetchone()[0] == _LEDGER:
        raise InputError(f"{path} is a ledger, not a data file", hint=f"open it with --db {path}")
    db.execute("PRAGMA trusted_schema = OFF")
    db.execute("BEGIN")  # All tables are read as of one moment.
    # A virtual table, such as a full-text index, is read as a view is. Its data is in "shadow" tables.
    other = {name: kind for _, name, kind, *_ in db.execute("PRAGMA table_list")}
    kinds = {
        name: kind if other.get(name) != "virtual" else "view"
        for name, kind in db.execute("SELECT name, type FROM sqlite_master WHERE type IN ('table', 'view')")
        if not name.startswith("sqlite_") and other.get(name) != "shadow"
    }
    if not kinds:
        raise InputError(f"{path} has no tables")
    size = 0
    for name, target in _choose(path, kinds, relations, options).items():
        cursor = db.execute('SELECT * FROM "{}"'.format(name.replace('"', '""')))
        headings, rows = [column[0] for column in cursor.description], []
        for row in cursor:
            rows.append(list(map(_cell, row)))
            if kinds[name] == "view":  # It may be far larger than its file.
                size += len(str(row))
                check_size(path, size, limits, " with its views")
        context = f"{path}: table {quote(name)}, "
        grid = Grid(
            rows=rows, numbers=range(1, len(rows) + 2), locate=lambda row, column: None, context=context, verbatim=True
        )
        try:
            if target.declared:
                yield declared_table(grid, best_relation(headings, target.declared), headings, range(len(rows)), 0)
            else:
                yield Table(grid, target.name, None, headings, range(len(headings)), range(len(rows)))
        except Mismatch as mismatch:
            raise InputError(f"{context.removesuffix(', ')}: {mismatch.problem}", hint=mismatch.hint) from None


def read_database(path: Path, relations: Mapping[str, Relation], options: TableOptions, limits: Limits) -> list[Table]:
    """Only SQLite opens the file: closing it by other means would drop the locks that this process holds on it."""
    if not path.is_file():
        raise InputError(f"{path} is not a regular file" if path.exists() else f"{path}: no such file")
    check_size(path, path.stat().st_size, limits)
    deadline = min(time.monotonic() + limits.seconds, limits.deadline)
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True, isolation_level=None)) as db:
            db.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
            db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, min(limits.file_mb * 2**20, 2**31 - 1))
            return list(_tables(db, path, relations, options, limits))
    except sqlite3.Error as error:
        if time.monotonic() > deadline:
            raise LimitError(f"reading {path} took too long", hint="simplify its views, or raise --timeout") from None
        raise InputError(f"{path} cannot be read as a SQLite database: {error}") from None
