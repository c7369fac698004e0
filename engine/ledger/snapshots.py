"""Whole states, stored now and then so that loading one does not replay all of history.

A snapshot is due when replaying from the last one would cost a fixed share of loading it. So loading follows the
size of the state, and the cost of a snapshot is spread over edits of about its size. A superseded snapshot goes,
unless a branch starts from it or it is a milestone: one of the sparse ones that keep old states within reach.
"""

from __future__ import annotations

import json

from engine.ledger import branches, chain
from engine.ledger.branches import Tip
from engine.ledger.database import Database
from engine.ledger.revision import Row, digest, encode
from engine.ledger.state import Sections, State, apply_edits, as_dict

_ROW_COST = 800
_LEAST_DEBT = 16 * _ROW_COST


def replay_cost(row: Row) -> int:
    """Roughly how many bytes of snapshot load in the time that this row replays. Beliefs are hashed, not parsed."""
    return _ROW_COST + len(row.about) // 4 + len(row.edits) + len(row.beliefs) // 4


def _milestone_span(size: int) -> int:
    return 8 * size + 1000 * _ROW_COST


def is_due(db: Database, debt: int, base_size: int) -> bool:
    if db.path is None:  # It is never reopened, so milestones are all it needs.
        return debt >= _milestone_span(base_size)
    return debt >= _LEAST_DEBT + base_size // 2


def take(db: Database, branch: str, tip: Tip, state: Sections) -> Tip:
    """Store the state at a new head, and return that head with no debt."""
    text = encode({name: as_dict(section) for name, section in state.items()})
    # A snapshot's span is the cost of replaying up to it from the milestone before.
    span = db.value("SELECT CAST(span AS INTEGER) FROM snapshots WHERE revision = ?", (tip.base,)) or 0
    if span >= _milestone_span(tip.base_size):
        span = 0
    else:  # Deleted first, so that the new snapshot takes over its pages.
        db.run(
            "DELETE FROM snapshots WHERE revision = :base "
            "AND NOT EXISTS(SELECT 1 FROM branches WHERE base = :base AND name != :branch)",
            {"base": tip.base, "branch": branch},
        )
    db.run(
        "INSERT INTO snapshots VALUES(?, ?, ?, ?, ?)",
        (tip.number, len(text), span + tip.debt, digest(f"{tip.hash}\n{text}"), text),
    )
    return Tip(tip.number, tip.hash, tip.number, len(text), 0)


def read(db: Database, number: int) -> State:
    rows = db.run("SELECT state, seal FROM snapshots WHERE revision = ?", (number,))
    if not rows:
        raise db.damaged(f"the snapshot of revision {number} is missing")
    text, seal = rows[0]
    if digest(f"{chain.hash_of(db, number)}\n{text}") != seal:
        raise db.damaged(f"the snapshot of revision {number} does not match its hash")
    state: State = json.loads(text)
    return state


def _line(db: Database, number: int) -> list[int]:
    """The nearest revision with a snapshot, or the root, and then the first-parent line from it to `number`."""
    rows = db.run(
        "WITH RECURSIVE line(n) AS (SELECT ? UNION ALL SELECT parent FROM line JOIN revisions ON number = n "
        "WHERE parent < n AND NOT EXISTS(SELECT 1 FROM snapshots WHERE revision = n)) SELECT n FROM line ORDER BY n",
        (number,),
    )
    base = rows[0][0]
    if base != 0 and not db.run("SELECT 1 FROM snapshots WHERE revision = ?", (base,)):
        raise db.damaged(f"revision {base} is missing or has lost its parent")
    return [n for (n,) in rows]


def load(db: Database, number: int) -> State:
    """The state at a revision. Call it in a transaction, or a writer may drop the snapshot that it picks."""
    base, *later = _line(db, number)
    state = read(db, base) if base else {}
    for step in later:
        apply_edits(state, json.loads(chain.read_row(db, step)[0].edits))
    return state


def tip_at(db: Database, number: int) -> Tip:
    """The head of a new branch, which shares the snapshot that its first state comes from."""
    if (name := db.value("SELECT name FROM branches WHERE head = ?", (number,))) is not None:
        return branches.read(db, name)
    base, *later = _line(db, number)
    size = db.value("SELECT CAST(size AS INTEGER) FROM snapshots WHERE revision = ?", (base,)) or 0
    debt = sum(replay_cost(chain.read_row(db, step)[0]) for step in later)
    return Tip(number, chain.hash_of(db, number), base, size, debt)
