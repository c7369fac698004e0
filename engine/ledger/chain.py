"""Reading revisions and walking their ancestry. No change is used before its hash is checked."""

from __future__ import annotations

import heapq
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from engine.errors import InputError
from engine.ledger.branches import MAIN
from engine.ledger.database import Database
from engine.ledger.revision import ROOT_HASH, Revision, Row

_SELECT = f"""
SELECT r.number, r.parent, r.merged,
    CASE r.parent WHEN 0 THEN '{ROOT_HASH}' ELSE (SELECT hash FROM revisions WHERE number = r.parent) END,
    CASE r.merged WHEN 0 THEN '{ROOT_HASH}' ELSE (SELECT hash FROM revisions WHERE number = r.merged) END,
    r.about, r.edits, r.beliefs, r.hash
FROM revisions r WHERE r.number = ?"""


def last_number(db: Database) -> int:
    number: int = db.value("SELECT max(number) FROM revisions") or 0
    return number


def require(db: Database, number: Any) -> None:
    """Refuse a number, from the caller, that names no revision."""
    last = last_number(db)
    if type(number) is not int or not 0 <= number <= last:
        raise InputError(f"there is no revision {number!r}", hint=f"revisions run from 0 to {last}")


def read_row(db: Database, number: int) -> tuple[Row, str]:
    """A revision above the root as it is stored, and its hash."""
    found = db.run(_SELECT, (number,))
    if not found:
        raise db.damaged(f"revision {number} is missing")
    row, hash = Row._make(found[0][:-1]), found[0][-1]
    if row.parent_hash is None:
        raise db.damaged(f"revision {row.parent}, the parent of {number}, is missing")
    if row.digest() != hash or not (row.parent < number and (row.merged or 0) < number):
        raise db.damaged(f"revision {number} does not match its hash")
    return row, hash


def origin(db: Database, number: int) -> tuple[str, str]:
    """A revision's time and author. They only label a proof, so they are read without the whole row and its hash."""
    try:
        _, time, author, _ = json.loads(db.value("SELECT about FROM revisions WHERE number = ?", (number,)))
    except (TypeError, ValueError):
        raise db.damaged(f"revision {number} is missing or does not match its hash") from None
    return str(time), str(author)


def hash_of(db: Database, number: int) -> str:
    """The stored hash of a revision, for sealing something to it."""
    hash: str | None = db.value("SELECT hash FROM revisions WHERE number = ?", (number,)) if number else ROOT_HASH
    if hash is None:
        raise db.damaged(f"revision {number} is missing")
    return hash


def read(db: Database, number: int) -> Revision:
    if number == 0:
        return Revision(0, 0, None, MAIN, "", "", "", {}, [], [], ROOT_HASH)
    row, hash = read_row(db, number)
    return row.decode(hash)


def walk(db: Database, number: int, above: int = 0) -> Iterator[Revision]:
    """A revision and its first parents, while their numbers are above a bound."""
    while number > above:
        revision = read(db, number)
        yield revision
        number = revision.parent


def path_between(db: Database, a: int, b: int) -> tuple[list[Revision], list[Revision]]:
    undo: list[Revision] = []
    redo: list[Revision] = []
    # The higher number cannot be an ancestor of the lower, so it is the one to step back from.
    while a != b:
        if a > b:
            undo.append(read(db, a))
            a = undo[-1].parent
        else:
            redo.append(read(db, b))
            b = redo[-1].parent
    return undo, redo[::-1]


def merge_bases(db: Database, ours: Iterable[int], theirs: Iterable[int]) -> tuple[int, ...]:
    """The common ancestors of two sets of revisions that are no ancestors of another such, newest first."""
    from_ours, from_theirs, behind = 1, 2, 4
    reached: dict[int, int] = {}
    queue: list[int] = []
    waiting = Counter[int]()

    def reach(number: int, marks: int) -> None:
        if number in reached:
            waiting[reached[number]] -= 1
        else:
            heapq.heappush(queue, -number)
        reached[number] = reached.get(number, 0) | marks
        waiting[reached[number]] += 1

    for side, numbers in ((from_ours, ours), (from_theirs, theirs)):
        for number in numbers:
            reach(number, side)
    both, found = from_ours | from_theirs, []
    # Highest first, so that a revision has heard from all its descendants by the time it is looked at.
    # Another can be found only while each side has a line that is not behind one that was found.
    while waiting[both] or (waiting[from_ours] and waiting[from_theirs]):
        marks = reached.pop(number := -heapq.heappop(queue))
        waiting[marks] -= 1
        if marks == both:
            found.append(number)
            marks |= behind
        if number and queue:
            row, _ = read_row(db, number)
            for parent in (row.parent, row.merged):
                if parent is not None:
                    reach(parent, marks)
    return tuple(found)


def merge_base(db: Database, a: int, b: int) -> int:
    return merge_bases(db, (a,), (b,))[0]
