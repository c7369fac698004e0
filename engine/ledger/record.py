"""The record of external calls. Each row has its own hash, and a running hash over all of them shows a deletion."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from engine.externals.calls import Call, Request
from engine.ledger.database import Database
from engine.ledger.revision import ROOT_HASH, digest, encode


def _key(request: Request) -> str:
    # Hashed, because an input can be a whole prompt.
    return digest(encode(request))


def _decode(db: Database, number: int, key: str, hash: str, text: str) -> Call:
    if digest(f"{text}") == hash:
        call = Call.from_json(text)
        if _key(call.request) == key:
            return call
    raise db.damaged(f"recorded call {number} does not match its hash")


def count(db: Database) -> int:
    number: int = db.value("SELECT max(number) FROM calls") or 0
    return number


def find(db: Database, request: Request) -> list[Call]:
    rows = db.run("SELECT number, request, hash, call FROM calls WHERE request = ? ORDER BY number", (_key(request),))
    return [_decode(db, *row) for row in rows]


def read(db: Database, number: int) -> Call:
    rows = db.run("SELECT number, request, hash, call FROM calls WHERE number = ?", (number,))
    if not rows:
        raise db.damaged(f"recorded call {number} is missing")
    return _decode(db, *rows[0])


def read_all(db: Database) -> Iterator[Call]:
    return (read(db, number) for number in range(1, count(db) + 1))


def is_recorded(db: Database, call: Call) -> bool:
    return _is_recorded(db, call, _key(call.request), digest(encode(vars(call))))


def _has(db: Database, key: str, hash: str) -> bool:
    return bool(db.run("SELECT 1 FROM calls WHERE request = ? AND hash = ?", (key, hash)))


def _is_recorded(db: Database, call: Call, key: str, hash: str) -> bool:
    """An answer that can change is new again after another one, so that the last recorded is the latest."""
    if call.kind == "pure":
        return _has(db, key, hash)
    return bool(db.value("SELECT hash FROM calls WHERE request = ? ORDER BY number DESC LIMIT 1", (key,)) == hash)


def append(db: Database, calls: Iterable[Call]) -> None:
    """Add the calls that are new, inside the caller's write transaction."""
    number = count(db)
    running = db.value("SELECT calls_hash FROM ledger")
    for call in calls:
        key, text = _key(call.request), encode(vars(call))
        hash = digest(text)
        if not _is_recorded(db, call, key, hash):
            number += 1
            seconds = call.seconds
            while call.kind != "pure" and _has(db, key, hash):
                seconds += number * 1e-9  # No two rows may be alike, and this answer has come back after another.
                text = encode(vars(call) | {"seconds": seconds})
                hash = digest(text)
            db.run("INSERT INTO calls VALUES(?, ?, ?, ?)", (number, key, hash, text))
            running = digest(f"{running}\n{hash}")
    db.run("UPDATE ledger SET calls_hash = ?", (running,))


def running_hash(db: Database, last: int) -> str:
    """One hash over the calls up to a number, in their order."""
    running = ROOT_HASH
    for (hash,) in db.run("SELECT hash FROM calls WHERE number <= ? ORDER BY number", (last,)):
        running = digest(f"{running}\n{hash}")
    return running
