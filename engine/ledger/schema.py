"""The tables of a ledger, its format number, and the steps from older formats."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable

APPLICATION_ID = int.from_bytes(b"Tnet")
FORMAT = 2
WITH_VIEWS = 2
"""The first format that has the tables of `engine.view.storage`."""

_VIEWS = """
CREATE TABLE views(revision INTEGER PRIMARY KEY, version INTEGER NOT NULL, parent INTEGER, root INTEGER NOT NULL,
    debt INTEGER NOT NULL, seal TEXT NOT NULL, data TEXT NOT NULL);
CREATE TABLE view_runs(run TEXT PRIMARY KEY, users INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE view_pages(run TEXT NOT NULL, number INTEGER NOT NULL, data BLOB NOT NULL, UNIQUE(run, number));
"""


def _add_views(connection: sqlite3.Connection) -> None:
    for statement in _VIEWS.split(";"):
        connection.execute(statement)


MIGRATIONS: dict[int, Callable[[sqlite3.Connection], None]] = {1: _add_views}
"""The step from each older format to the next one. None may commit: they share the first new revision's transaction."""

# SQLite reads a row from the left, so the columns that can be huge come last.
TABLES = f"""
CREATE TABLE revisions(number INTEGER PRIMARY KEY, parent INTEGER NOT NULL, merged INTEGER, hash TEXT NOT NULL,
    about TEXT NOT NULL, edits TEXT NOT NULL, beliefs TEXT NOT NULL);
CREATE TABLE branches(name TEXT PRIMARY KEY, head INTEGER NOT NULL, base INTEGER NOT NULL, debt INTEGER NOT NULL,
    seal TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE snapshots(revision INTEGER PRIMARY KEY, size INTEGER NOT NULL, span INTEGER NOT NULL, seal TEXT NOT NULL,
    state TEXT NOT NULL);
CREATE TABLE calls(number INTEGER PRIMARY KEY, request TEXT NOT NULL, hash TEXT NOT NULL, call TEXT NOT NULL);
CREATE UNIQUE INDEX calls_by_request ON calls(request, hash);
CREATE TABLE signatures(branch TEXT, key TEXT, revision INTEGER, calls INTEGER, signature TEXT NOT NULL,
    PRIMARY KEY(branch, key, revision, calls)) WITHOUT ROWID;
CREATE TABLE ledger(schema_version INTEGER NOT NULL, calls_hash TEXT NOT NULL);
{_VIEWS}"""

_FORBIDDEN = {
    "revisions": ("UPDATE", "DELETE"),
    "calls": ("UPDATE", "DELETE"),
    "signatures": ("UPDATE", "DELETE"),
    "snapshots": ("UPDATE",),
    "branches": ("DELETE",),
}

# Whoever edits an old row with SQL must first drop a guard, and SQLite counts that in `schema_version`. Comparing
# the count with the stamped one notices such an edit without reading the history.
GUARDS = [
    *(
        f"CREATE TRIGGER IF NOT EXISTS no_{action.lower()}_{table} BEFORE {action} ON {table} "
        "BEGIN SELECT RAISE(ABORT, 'a Tenet ledger is append-only'); END"
        for table, actions in _FORBIDDEN.items()
        for action in actions
    ),
    # REPLACE deletes a row without firing the triggers on DELETE.
    *(
        f"CREATE TRIGGER IF NOT EXISTS no_replace_{table} BEFORE INSERT ON {table} "
        f"WHEN EXISTS(SELECT 1 FROM {table} WHERE number = NEW.number) "
        "BEGIN SELECT RAISE(ABORT, 'a Tenet ledger is append-only'); END"
        for table in ("revisions", "calls")
    ),
]
