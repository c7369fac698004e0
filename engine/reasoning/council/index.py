"""The recall index: a SQLite file beside the ledger, derived from it, which may be deleted at any time.

A search reads the index alone. It grounds nothing, and takes a bounded number of candidates for each term.
"""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
import json
import math
import os
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from engine import Change, Graph, LedgerError
from engine.reasoning.council import events
from engine.reasoning.council.record import Record, label
from engine.reasoning.council.results import Event, Precedent
from engine.reasoning.council.vectors import Embedder, nearest
from engine.reasoning.council.words import plain, stems
from engine.terms.values import Value, read_value, write_value

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"Trec")
_TABLES = {
    "mark": "TABLE mark(revision INTEGER, time TEXT, size INTEGER)",
    "entries": "TABLE entries(number INTEGER PRIMARY KEY, id TEXT UNIQUE, asked TEXT, said TEXT, summary TEXT)",
    "search": "VIRTUAL TABLE search USING fts5(said, content='', tokenize=ascii, detail=none)",
    "terms": "TABLE terms(term TEXT PRIMARY KEY, entries INTEGER) WITHOUT ROWID",
    "sayings": "TABLE sayings(number INTEGER, seat TEXT, words TEXT, PRIMARY KEY(number, seat, words)) WITHOUT ROWID",
    "events": "TABLE events(id TEXT, event TEXT)",
    "vectors": "TABLE vectors(number INTEGER PRIMARY KEY, model TEXT, vector BLOB)",
}
_LOOKUPS = ("sayings(words)", "events(id)")
_QUERY_TERMS, _PER_TERM, _CANDIDATES = 12, 32, 48
_LEAST_SIMILARITY = 0.15


def index_path(ledger: str | os.PathLike[str], branch: str = "main") -> Path:
    tag = "" if branch == "main" else f".{hashlib.sha256(branch.encode(errors='replace')).hexdigest()[:12]}"
    return Path(f"{Path(ledger).resolve()}{tag}.recall")


def _connect(path: Path | None) -> sqlite3.Connection:
    """In memory if the file cannot be written, or is another program's database. A damaged file is started anew."""
    if (
        path
        and os.access(path.parent, os.W_OK)
        and (not path.exists() or (path.is_file() and os.access(path, os.W_OK)))
    ):
        for _ in range(2):
            db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
            try:
                (owner,) = db.execute("PRAGMA application_id").fetchone()
                if owner == _APPLICATION_ID or not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                    return db
            except sqlite3.OperationalError:
                db.close()
                break
            except sqlite3.DatabaseError:
                db.close()
                path.unlink(missing_ok=True)
            else:
                db.close()
                break
    return sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)


class Index:
    """Every method first takes in what the ledger has gained."""

    def __init__(self, graph: Graph, path: Path | None, embedder: Embedder | None = None) -> None:
        self._graph, self._path, self._embedder = graph, path, embedder
        self._db = _connect(path)

    def close(self) -> None:
        self._db.close()

    @contextlib.contextmanager
    def _current(self) -> Iterator[sqlite3.Connection]:
        db = self._db
        try:
            with db:
                db.execute("BEGIN IMMEDIATE")
                self._catch_up()
                yield db
        except sqlite3.Error as error:
            hint = "delete that file; it is built again from the ledger"
            raise LedgerError(f"the recall index {self._path} cannot be used: {error}", hint=hint) from None

    def update(self) -> None:
        with self._current():
            pass

    def _clear(self) -> None:
        for name, table in _TABLES.items():
            self._db.execute(f"DROP TABLE IF EXISTS {name}")
            self._db.execute(f"CREATE {table}")
        for number, columns in enumerate(_LOOKUPS):
            self._db.execute(f"CREATE INDEX lookup{number} ON {columns}")
        self._db.execute("INSERT INTO mark VALUES (0, '', 0)")
        self._db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        self._db.execute(f"PRAGMA user_version = {FORMAT}")

    def _missed(self) -> list[Change]:
        """The revisions since the mark, oldest first; or all, if the index is of another format or another history."""
        if self._db.execute("PRAGMA user_version").fetchone() != (FORMAT,):
            self._clear()
        revision, time = self._db.execute("SELECT revision, time FROM mark").fetchone()
        limit = 1
        while len(log := self._graph.log(limit)) == limit and (log[-1].revision or 0) > revision:
            limit *= 4
        if revision and not any((change.revision, change.time) == (revision, time) for change in log):
            self._clear()
            return self._graph.log()[::-1]
        return [change for change in reversed(log) if (change.revision or 0) > revision]

    def _catch_up(self) -> None:
        missed, touched = self._missed(), set[Value]()
        while missed:
            change = missed.pop(0)
            touched |= events.touched(change)
            rows = [(write_value(d), json.dumps(vars(event))) for d, event in events.events(change)]
            self._db.executemany("INSERT INTO events VALUES (?, ?)", rows)
            self._db.execute("UPDATE mark SET revision = ?, time = ?", (change.revision, change.time))
        if len(touched) > 8:
            self._enter(Record(self._graph), touched)
        else:
            for d in sorted(touched, key=lambda d: (len(label(d)), label(d))):
                self._enter(Record(self._graph, d), {d})

    def _enter(self, record: Record, touched: Collection[Value]) -> None:
        db, present = self._db, [d for d in record.ids() if d in touched]
        numbers = {d: self._remove(d) for d in touched}
        sayings = [_sayings(record, d) for d in present]
        asked = stems([said[0][1] for said in sayings])
        said = stems([" ".join(words for _, words in said) for said in sayings])
        for d, spoken, question, terms in zip(present, sayings, asked, said, strict=True):
            entry = write_value(d), " ".join(question), " ".join(terms), json.dumps(vars(record.precedent(d)))
            number = db.execute("INSERT INTO entries VALUES (?, ?, ?, ?, ?)", (numbers[d], *entry)).lastrowid
            db.execute("INSERT INTO search(rowid, said) VALUES (?, ?)", (number, entry[2]))
            rows = [(number, seat, plain(words)) for seat, words in spoken]
            db.executemany("INSERT OR IGNORE INTO sayings VALUES (?, ?, ?)", rows)
        self._count(Counter(term for terms in said for term in terms), len(present))

    def _remove(self, d: Value) -> int | None:
        found = self._db.execute("SELECT number, said FROM entries WHERE id = ?", (write_value(d),)).fetchone()
        if not found:
            return None
        self._db.execute("INSERT INTO search(search, rowid, said) VALUES ('delete', ?, ?)", found)
        for table in ("entries", "sayings", "vectors"):
            self._db.execute(f"DELETE FROM {table} WHERE number = ?", found[:1])
        self._count(dict.fromkeys(found[1].split(), -1), -1)
        return int(found[0])

    def _count(self, terms: dict[str, int], entries: int) -> None:
        """FTS5 counts a term's entries by reading them all, so the counts are kept here."""
        add = "INSERT INTO terms VALUES (?, ?) ON CONFLICT(term) DO UPDATE SET entries = entries + excluded.entries"
        self._db.executemany(add, terms.items())
        self._db.execute("UPDATE mark SET size = size + ?", (entries,))

    def _select(self, columns: str, key: str, values: Collection[object]) -> sqlite3.Cursor:
        among = f"SELECT {columns} WHERE {key} IN (SELECT value FROM json_each(?))"
        return self._db.execute(among, (json.dumps(list(values)),))

    def _candidates(self, counts: dict[str, int]) -> list[int]:
        """The newest entries with each term, and with the two, three, ... rarest together."""
        rarest = sorted((term for term in counts if counts[term]), key=lambda term: (counts[term], term))[:_QUERY_TERMS]
        groups = [[term] for term in rarest] + [rarest[:size] for size in range(2, len(rarest) + 1)]
        has: dict[int, set[str]] = {}
        for group in groups:
            pattern = " AND ".join('"{}"'.format(term.replace('"', '""')) for term in group)
            newest = "SELECT rowid FROM search WHERE search MATCH ? ORDER BY rowid DESC LIMIT ?"
            rows = self._db.execute(newest, (pattern, _PER_TERM)).fetchall()
            for (number,) in rows:
                has.setdefault(number, set()).update(group)
            if not rows:
                break
        ranked = sorted(has, key=lambda number: (sum(counts[term] ** -0.5 for term in sorted(has[number])), number))
        return ranked[-_CANDIDATES:]

    def _by_terms(self, text: str) -> dict[int, float]:
        """The cosine of the sets of terms, each weighed by its rarity: with the question, or with all that was said."""
        (terms,), (size,) = stems([text]), self._db.execute("SELECT size FROM mark").fetchone()
        counts = dict(self._select("term, entries FROM terms", "term", terms))
        rows = self._select("number, asked, said FROM entries", "number", self._candidates(counts)).fetchall()
        counts |= self._select("term, entries FROM terms", "term", {t for row in rows for t in row[2].split()})
        weights = {term: (1 + math.log((size + 1) / (counts.get(term, 0) + 1))) ** 2 for term in (*terms, *counts)}
        own = sum(weights[term] for term in terms)

        def cosine(others: list[str]) -> float:
            shared = sum(weights[term] for term in others if term in terms)
            return shared and shared / math.sqrt(own * sum(weights[term] for term in others))

        return {number: max(cosine(asked.split()), cosine(said.split())) for number, asked, said in rows}

    def recall(self, text: str, limit: int) -> list[tuple[Value, Precedent]]:
        """The closed deliberations that are most like the text, the closest and then the newest first."""
        with self._current() as db:
            scores = self._by_terms(text)
            for number, score in nearest(db, self._embedder, text, _CANDIDATES) if self._embedder else ():
                scores[number] = max(score, scores.get(number, 0))
            scores = {number: round(score, 4) for number, score in scores.items() if score >= _LEAST_SIMILARITY}
            rows = self._select("number, id, summary FROM entries", "number", scores).fetchall()
        rows.sort(key=lambda row: (-scores[row[0]], -row[0]))
        found = ((read_value(d), dataclasses.replace(_summary(text), similarity=scores[n])) for n, d, text in rows)
        return [pair for pair in found if pair[1].status != "sitting"][:limit]

    def newest(self, limit: int, offset: int = 0) -> tuple[list[Precedent], int]:
        """A page of the deliberations, and how many there are."""
        with self._current() as db:
            rows = db.execute("SELECT summary FROM entries ORDER BY number DESC LIMIT ? OFFSET ?", (limit, offset))
            return [_summary(text) for (text,) in rows], db.execute("SELECT size FROM mark").fetchone()[0]

    def said(self, text: str) -> list[tuple[Value, str]]:
        """Where these very words were said, newest first: the deliberation, and the seat if they were a claim."""
        with self._current() as db:
            found = (
                "SELECT id, seat FROM sayings JOIN entries USING (number) WHERE words = ? ORDER BY number DESC, seat"
            )
            return [(read_value(d), seat) for d, seat in db.execute(found, (plain(text),))]

    def events(self, among: Sequence[Value] | None = None, limit: int = -1) -> list[Event]:
        """Newest first."""
        with self._current() as db:
            if among is None:
                rows = db.execute("SELECT rowid, event FROM events ORDER BY rowid DESC LIMIT ?", (limit,))
            else:
                rows = self._select("rowid, event FROM events", "id", [write_value(d) for d in among])
            listed = [Event(**json.loads(text)) for _, text in sorted(rows, reverse=True)]
        return listed if limit < 0 else listed[:limit]


def _summary(text: str) -> Precedent:
    return Precedent(**json.loads(text))


def _sayings(record: Record, d: Value) -> list[tuple[str, str]]:
    """The question first, then the leading position if it has words of its own, then each seat's claim."""
    leading = record.one("leads", d)
    conclusion = [words for (words,) in record.rows("position", d, leading) if leading not in ("yes", "no")]
    claims = [(label(seat), words) for seat, _, words in record.rows("claim", d)]
    return [("", words) for words in (record.one("question", d), *conclusion)] + claims
