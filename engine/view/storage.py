"""The view in the ledger file.

A revision's row in `views` is a checkpoint, which names the runs of every table, or the difference from its parent's
row. A run is named by the hash of its directory, which holds the hash of each page, and a row is sealed to its
revision's hash. So whatever is read has been checked. All of it is derived: a revision that has no row is worked out
from the history.
"""

from __future__ import annotations

import functools
import hashlib
import json
import weakref
from collections.abc import Iterable
from typing import Any

from engine.errors import LedgerError
from engine.ledger import Ledger, StaleError, chain, schema
from engine.ledger.revision import digest, encode
from engine.view.runs import Page, Run
from engine.view.table import Table
from engine.view.view import View

VERSION = 1

_ROW_COST = 3000
_MOST_DEBT = 128 * _ROW_COST
"""The differences that are read on top of a checkpoint, in characters."""
_LONGEST_JOURNAL = 15_000


class ReplacedError(StaleError):
    """A view has lost a run that it had not read yet. It must be made again."""


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _write_page(page: Page) -> bytes:
    """A line of JSON with the values, or with the one value that they all have, and then the keys."""
    values = page.values[0] if page.values.count(page.values[0]) == len(page.values) else page.values
    keys = "\n".join(page.keys)
    plain = keys.count("\n") == len(page.keys) - 1
    return f"{encode(values)}\n{'=' + keys if plain else encode(page.keys)}".encode(errors="surrogatepass")


class _StoredPage(Page):
    def __init__(self, data: bytes) -> None:
        self._values, _, self._keys = data.decode(errors="surrogatepass").partition("\n")

    @functools.cached_property
    def keys(self) -> list[str]:  # type: ignore[override]
        text, self._keys = self._keys, ""
        return text[1:].split("\n") if text[0] == "=" else json.loads(text)

    @functools.cached_property
    def values(self) -> list[Any]:  # type: ignore[override]
        values = json.loads(self._values)
        return values if isinstance(values, list) else [values] * len(self.keys)

    def may_hold(self, text: str) -> bool:
        return not self._keys or text in self._keys


class _StoredRun(Run):
    def __init__(self, storage: Storage, name: str, size: int) -> None:
        self._start(size)
        self._storage = storage
        self.digest = self._name = name

    @functools.cached_property
    def _directory(self) -> list[list[str]]:
        found: list[list[str]] = json.loads(self._storage.read_part(self._name, -1, self._name))
        return found

    @functools.cached_property
    def firsts(self) -> list[str]:
        return self._directory[0]

    def _load(self, number: int) -> Page:
        return _StoredPage(self._storage.read_part(self._name, number, self._directory[1][number]))


class _StoredTable(Table):
    """Its changes are read when they are first needed."""

    __slots__ = ("_changed", "later")

    def __init__(self, name: str, base: Run, changed: Run) -> None:
        super().__init__(name, base)
        self._changed = changed
        self.later: dict[str, Any] = {}
        """The changes since the checkpoint."""
        del self.changes

    def __getattr__(self, name: str) -> Any:
        if name != "changes":
            raise AttributeError(name)
        self.changes = dict(zip(self._changed.keys(), self._changed.values(), strict=True)) | self.later
        return self.changes


class Storage:
    """Use it with the ledger's lock held. A ledger in memory stores no view."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._db = ledger, ledger.database
        self._runs: weakref.WeakValueDictionary[str, Run] = weakref.WeakValueDictionary()

    def _exists(self) -> bool:
        return self._ledger.path is not None and self._db.format() >= schema.WITH_VIEWS

    def nearest(self, revision: int) -> int:
        """The revision with a stored view whose number is nearest; 0 if none is nearer than the empty root."""
        if not self._exists():
            return 0
        rows = self._db.run(
            "SELECT max(revision) FROM views WHERE revision <= :n AND version = :v "
            "UNION ALL SELECT min(revision) FROM views WHERE revision > :n AND version = :v",
            {"n": revision, "v": VERSION},
        )
        return min([*(number for (number,) in rows if number), 0], key=lambda number: abs(number - revision))

    def read(self, revision: int) -> View | None:
        """The stored view of a revision, none of whose tables is read yet."""
        if (rows := self._rows(0, revision)) is None:
            return None
        view = View()
        for family in view.families:
            tables: dict[str, _StoredTable] = {}
            for is_checkpoint, data in rows:
                for name, (*content, size) in data.get(family.kind, {}).items():
                    if is_checkpoint:
                        tables[name] = _StoredTable(name, self._run(*content[0]), self._run(*content[1]))
                    else:
                        tables[name] = tables.get(name) or _StoredTable(name, Run(), Run())
                        tables[name].later |= content[0]
                    tables[name].size = size
            family.update({name: table for name, table in tables.items() if table})
        return view

    def follow(self, view: View, old: int, new: int) -> bool:
        """Apply the stored differences from one revision to another. False, with nothing changed, if there are none."""
        if not view.stored or not (rows := self._rows(old, new)) or rows[0][0]:
            return False
        for _, data in rows:
            for family in view.families:
                for name, (changes, _) in data.get(family.kind, {}).items():
                    view.update(family, name, changes)
        view.settle()
        return True

    def _rows(self, old: int, new: int) -> list[tuple[bool, Any]] | None:
        """Those that lead to a revision from an older one or from a checkpoint, each after whether it is one."""
        rows: list[tuple[bool, Any]] = []
        with self._db.reading():
            while new > old and (rows or self._exists()):
                found = self._db.run(
                    "SELECT parent, seal, data FROM views WHERE revision = ? AND version = ?", (new, VERSION)
                )
                if not found:
                    return None
                [(parent, seal, data)] = found
                if seal != _seal(chain.hash_of(self._db, new), parent, data):
                    raise self.damaged(f"the stored beliefs of revision {new} do not match their hash")
                rows.append((parent is None, json.loads(data)))
                new = old if parent is None else parent
        return rows[::-1] if new == old else None

    def _run(self, name: str | None, size: int) -> Run:
        if name is None:
            return Run()
        return self._runs.get(name) or self._runs.setdefault(name, _StoredRun(self, name, size))

    def read_part(self, run: str, number: int, expected: str) -> bytes:
        """A page of a run, or as number -1 its directory."""
        with self._db.reading():
            data = self._db.value("SELECT data FROM view_pages WHERE run = ? AND number = ?", (run, number))
            if isinstance(data, bytes) and _hash(data) == expected:
                return data
            checkpoints = self._db.run("SELECT data FROM views WHERE parent IS NULL")
        if data is None and not any(run in text for (text,) in checkpoints):
            raise ReplacedError(f"another writer replaced what was being read from {self._db.name}", hint="try again")
        raise self.damaged("a page of its stored beliefs is missing or does not match its hash")

    def damaged(self, problem: str) -> LedgerError:
        hint = "they follow from the history: `tenet dump --history`, then `tenet restore`, gives a ledger without them"
        return LedgerError(f"{self._db.name} is damaged: {problem}", hint=hint)

    def write(self, view: View, branch: str, parent: int, number: int, hash: str) -> None:
        """Store the view of a new revision, inside the transaction that commits it."""
        db = self._db
        found = db.run("SELECT root, debt FROM views WHERE revision = ? AND version = ?", (parent, VERSION))
        root, debt = found[0] if found else (0, _MOST_DEBT if parent else 0)
        data = _difference(view) if view.stored else None
        base: int | None = parent
        if data is not None and (debt := debt + _ROW_COST + len(data)) <= _MOST_DEBT:
            former = None
        else:
            view.compact()
            base, debt, data, former, root = None, 0, self._checkpoint(view), root, number
        row = (number, VERSION, base, root, debt, _seal(hash, base, data), data)
        db.run("INSERT INTO views VALUES(?, ?, ?, ?, ?, ?, ?)", row)
        if former is not None:
            self._release(former, branch)

    def _checkpoint(self, view: View) -> str:
        def changes(table: Table) -> Run:
            return Table.of("", table.changes).base

        content = {
            family.kind: {
                name: [self._store(table.base), self._store(changes(table)), table.size]
                for name, table in family.items()
            }
            for family in view.families
        }
        self._count_users(_runs_of(content), 1)
        return encode(content)

    def _store(self, run: Run) -> tuple[str | None, int]:
        if not run.size:
            return None, 0
        if not (run.digest and self._has(run.digest)):
            pages = list(map(_write_page, run.pages()))
            directory = encode([run.firsts, list(map(_hash, pages))]).encode()
            run.digest = name = _hash(directory)
            if not self._has(name):
                self._db.run("INSERT INTO view_runs VALUES(?, 0)", (name,))
                for number, data in enumerate([directory, *pages], -1):
                    self._db.run("INSERT INTO view_pages VALUES(?, ?, ?)", (name, number, data))
            self._runs[name] = run
        return run.digest, run.size

    def _has(self, run: str) -> bool:
        return bool(self._db.run("SELECT 1 FROM view_runs WHERE run = ?", (run,)))

    def _count_users(self, runs: Iterable[str], step: int) -> None:
        for run in runs:
            self._db.run("UPDATE view_runs SET users = users + ? WHERE run = ?", (step, run))

    def _release(self, root: int, branch: str) -> None:
        """Delete the rows on a former checkpoint that no other branch can need, and then the runs that none names."""
        db = self._db
        needed = db.value(
            "SELECT max(head) FROM branches JOIN views ON revision = head WHERE root = ? AND name != ?", (root, branch)
        )
        if not needed and (data := db.value("SELECT data FROM views WHERE revision = ?", (root,))):
            self._count_users(_runs_of(json.loads(data)), -1)
            db.run("DELETE FROM view_pages WHERE run IN (SELECT run FROM view_runs WHERE users <= 0)")
            db.run("DELETE FROM view_runs WHERE users <= 0")
        db.run("DELETE FROM views WHERE root = ? AND revision >= ?", (root, needed + 1 if needed else root))


def _seal(hash: str, parent: int | None, data: str) -> str:
    return digest(f"{hash}\n{parent}\n{data}")


def _runs_of(checkpoint: dict[str, dict[str, Any]]) -> set[str]:
    return {name for tables in checkpoint.values() for table in tables.values() for name, _ in table[:2] if name}


def _difference(view: View) -> str | None:
    """The journal as JSON, unless it is too much for that."""
    if len(view.journal) > _LONGEST_JOURNAL:
        return None
    content: dict[str, dict[str, tuple[dict[str, Any], int]]] = {}
    for family, name, key, _, value in view.journal:
        if key is None:
            return None
        content.setdefault(family.kind, {}).setdefault(name, ({}, len(family[name])))[0][key] = value
    return encode(content)
