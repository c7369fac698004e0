"""The one writer's lock, which is SQLite's write transaction, and what may be remembered until another writes."""

from __future__ import annotations

import time

from engine.ledger import branches, chain, record, schema
from engine.ledger.branches import Tip
from engine.ledger.database import POLL_SECONDS, Database

_GRACE_SECONDS = 0.1


class Heads:
    """The heads and the last revision number, read again only after another connection has committed."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._version: tuple[int, int] | None = None
        self._tips: dict[str, Tip] = {}
        self._last: int | None = None
        self.format = schema.FORMAT

    def refresh(self) -> None:
        db = self._db
        if db.path and (version := db.version()) != self._version:
            self.forget()
            self.format, self._version = db.format(), version

    def forget(self) -> None:
        self._tips.clear()
        self._last = self._version = None

    def tip(self, branch: str) -> Tip:
        if (tip := self._tips.get(branch)) is None:
            tip = self._tips[branch] = branches.read(self._db, branch)
        return tip

    def last(self) -> int:
        if self._last is None:
            self._last = chain.last_number(self._db)
        return self._last

    def advance(self, branch: str, tip: Tip) -> None:
        self._tips[branch] = tip
        self._last = tip.number


def acquire(db: Database, brief: bool) -> None:
    """Begin a write transaction, waiting for another writer to finish.

    A writer lets go for a moment whenever it records calls. A waiter that got in then would make the change that
    paid for those calls stale, and might repeat their effect, so it stands back until the record has been quiet for a
    while. A `brief` write, whose work is already done, need not.
    """
    if db.try_lock():
        return
    deadline = time.monotonic() + db.wait
    calls, quiet_from = record.count(db), 0.0
    while (now := time.monotonic()) < deadline:
        time.sleep(POLL_SECONDS)
        locked = now >= quiet_from and db.try_lock()
        if not brief and (seen := record.count(db)) != calls:
            calls, quiet_from = seen, time.monotonic() + _GRACE_SECONDS
            db.roll_back()
        elif locked:
            return
    if not db.try_lock():
        raise db.busy()


class Writing:
    """The block of `Ledger.writing`. Blocks may nest; the outermost lets go. A class, as a generator costs more."""

    __slots__ = ("_brief", "_db", "_heads", "_outermost")

    def __init__(self, db: Database, heads: Heads, brief: bool) -> None:
        self._db = db
        self._heads = heads
        self._brief = brief

    def __enter__(self) -> None:
        self._outermost = not self._db.in_transaction
        if self._outermost:
            try:
                acquire(self._db, self._brief)
                self._heads.refresh()
            except BaseException:
                self._db.roll_back()
                raise

    def __exit__(self, *exception: object) -> None:
        if self._outermost:
            self._db.roll_back()
