"""The ledger's public face."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, Self

from engine.errors import InputError, LedgerError
from engine.externals.calls import Call, Request
from engine.ledger import branches, chain, opening, record, schema, snapshots, verify
from engine.ledger.branches import Tip
from engine.ledger.database import StaleError
from engine.ledger.lock import Heads, Writing
from engine.ledger.revision import Revision, Row, Signature, encode
from engine.ledger.state import Edits, Sections, State

_NAMING = "SELECT number FROM revisions WHERE number <= ? AND instr(edits, ?)"


class Ledger:
    """Revisions, branches and recorded calls in one file, or with None in a private database that dies with it.

    Several threads may use one ledger, one at a time. `wait` is how many seconds to wait for another writer.
    With `sync="normal"` a commit survives the death of the process, but perhaps not a power cut.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None,
        *,
        create: bool = True,
        wait: float = 30,
        sync: Literal["full", "normal"] = "full",
    ) -> None:
        if sync not in ("full", "normal"):
            raise InputError(f'`sync` must be "full" or "normal", not {sync!r}')
        if not wait >= 0:
            raise InputError(f"`wait` must be zero or more seconds, not {wait}")
        self.path = None if path is None else Path(path)
        self.database = opening.open_file(self.path, create, wait, sync) if self.path else opening.open_private()
        """For the modules of this package."""
        self._heads = Heads(self.database)
        self._origins: dict[int, tuple[str, str]] = {}
        if self.path:
            try:
                self._admit()
            except BaseException:
                self.close()
                raise

    def _admit(self) -> None:
        db = self.database
        with db.reading():
            db.format()
            opening.check_length(db)
            if guarded := opening.is_guarded(db):
                verify.check_ends(db)
            else:  # Rows may have been edited, though a VACUUM or a backup looks the same.
                verify.check_all(db)
                checked = db.value("PRAGMA schema_version")
        db.accept()
        try:
            if not guarded:
                # This only spares the next opener the full check, so a read-only or busy file can do without.
                with contextlib.suppress(LedgerError):
                    if db.try_lock() and db.value("PRAGMA schema_version") == checked:
                        opening.guard(db)
                        db.run("COMMIT")
        finally:
            db.roll_back()

    def close(self) -> None:
        self._heads.forget()
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _refresh(self) -> None:
        # A transaction refreshes when it begins, and sees no other commit after that.
        if self.path and not self.database.in_transaction:
            self._heads.refresh()

    def _require(self, *numbers: int) -> None:
        self._refresh()
        for number in numbers:
            chain.require(self.database, number)

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """See one moment of the ledger throughout the block, whatever others commit. It must not write."""
        self._refresh()
        with self.database.reading():
            self._heads.refresh()
            yield

    def head(self, branch: str) -> int:
        """The newest revision of a branch, whichever process committed it."""
        self._refresh()
        return self._heads.tip(branch).number

    def branches(self) -> dict[str, int]:
        """The head of each branch, by name."""
        with self.reading():
            return branches.heads(self.database)

    def revision(self, number: int) -> Revision:
        self._require(number)
        return chain.read(self.database, number)

    def origin(self, number: int) -> tuple[str, str]:
        """The time and author of a revision above the root, without the cost of reading its change."""
        if number not in self._origins:
            if len(self._origins) > 10_000:
                self._origins.clear()
            self._origins[number] = chain.origin(self.database, number)
        return self._origins[number]

    def history(self, number: int) -> Iterator[Revision]:
        """A revision and its first parents, newest first, without the root."""
        self._require(number)
        return chain.walk(self.database, number)

    def between(self, ancestor: int, number: int) -> list[Revision]:
        """The revisions after `ancestor` up to `number`, oldest first, along first parents."""
        self._require(ancestor, number)
        line = list(chain.walk(self.database, number, above=ancestor))
        if (line[-1].parent if line else number) != ancestor:
            raise InputError(f"revision {number} does not descend from revision {ancestor}")
        return line[::-1]

    def naming(self, number: int, ending: str) -> Iterator[Revision]:
        """Among a revision and its first parents, oldest first, those that edit a section or key with this ending."""
        db, line = self.database, []
        if found := {each for (each,) in db.run(_NAMING, (number, encode(ending)[1:] + ":"))}:
            parents = dict(db.run("SELECT number, parent FROM revisions WHERE number <= ?", (number,)))
            while number:
                line.append(number)
                number = parents.pop(number, 0)
        return (chain.read(db, each) for each in reversed(line) if each in found)

    def all_revisions(self) -> Iterator[Revision]:
        """The revisions of all branches, by number, without the root."""
        return (chain.read(self.database, number) for number in range(1, self.next_number()))

    def merge_base(self, a: int, b: int) -> int:
        """The newest common ancestor, along both parents of merges."""
        self._require(a, b)
        return chain.merge_base(self.database, a, b)

    def merge_bases(self, ours: tuple[int, ...], theirs: tuple[int, ...]) -> tuple[int, ...]:
        """The best common ancestors of two sets of revisions, newest first."""
        self._require(*ours, *theirs)
        return chain.merge_bases(self.database, ours, theirs)

    def path_between(self, a: int, b: int) -> tuple[list[Revision], list[Revision]]:
        """The revisions to undo from `a`, newest first, and those to redo to reach `b`, oldest first."""
        self._require(a, b)
        return chain.path_between(self.database, a, b)

    def state(self, number: int) -> State:
        """A fresh copy of the state at a revision."""
        self._require(number)
        with self.database.reading():
            return snapshots.load(self.database, number)

    def writing(self, *, brief: bool = False) -> Writing:
        """Hold the writer's lock until a commit or the end of the block. Readers carry on meanwhile."""
        return Writing(self.database, self._heads, brief)

    def next_number(self) -> int:
        """The number that the next commit gets, provided the writer's lock is held until then."""
        self._refresh()
        return self._heads.last() + 1

    def commit(
        self,
        branch: str,
        parent: int,
        edits: Edits,
        added: list[str],
        removed: list[str],
        *,
        state: Sections,
        author: str,
        message: str,
        merged: int | None = None,
        time: str | None = None,
        along: Callable[[int, str], None] | None = None,
    ) -> Revision:
        """Durably append a revision and release the writer's lock. `state` is the whole state after the edits.

        `along` is given the new number and hash, and writes in the same transaction.
        """
        db, heads = self.database, self._heads
        try:
            if not db.in_transaction:
                self.writing().__enter__()
            old = heads.tip(branch)
            if old.number != parent:
                raise StaleError(
                    f"`{branch}` in {db.name} is at revision {old.number}, but the change was made for {parent}",
                    hint="another writer was first; make the change again",
                )
            if heads.format < schema.FORMAT:
                opening.migrate(db)
                verify.check_all(db)
                opening.guard(db)
                heads.format = schema.FORMAT
            merged_hash = None
            if merged is not None:
                chain.require(db, merged)
                merged_hash = chain.hash_of(db, merged)
            number = heads.last() + 1
            if time is None:
                time = datetime.now(UTC).isoformat(timespec="milliseconds")
            about = f"[{encode(branch)},{encode(time)},{encode(author)},{encode(message)}]"
            row = Row(number, old.number, merged, old.hash, merged_hash, about, encode(edits), encode((added, removed)))
            hash = row.digest()
            db.run(
                "INSERT INTO revisions VALUES(?, ?, ?, ?, ?, ?, ?)",
                (number, old.number, merged, hash, about, row.edits, row.beliefs),
            )
            tip = Tip(number, hash, old.base, old.base_size, old.debt + snapshots.replay_cost(row))
            if old.number == 0:  # The first revision holds its whole state, and loads as fast as a snapshot of it.
                tip = Tip(number, hash, 0, len(row.edits), 0)
            elif snapshots.is_due(db, tip.debt, tip.base_size):
                tip = snapshots.take(db, branch, tip, state)
            if along:
                along(number, hash)
            branches.move(db, branch, tip)
            heads.advance(branch, tip)
            db.run("COMMIT")
        except BaseException:
            heads.forget()
            db.roll_back()
            raise
        return Revision(number, parent, merged, branch, time, author, message, edits, added, removed, hash)

    @contextlib.contextmanager
    def _aside(self) -> Iterator[None]:
        """A write that is durable at the end of the block. If the writer's lock was held, it is taken again."""
        db = self.database
        held = db.in_transaction
        with self.writing(brief=True):
            try:
                yield
                db.run("COMMIT")
            finally:
                db.roll_back()
                if held:
                    db.run("BEGIN IMMEDIATE")
                    self._heads.refresh()

    def create_branch(self, name: str, at: int) -> None:
        branches.check_name(name)
        self._require(at)
        with self._aside():
            if branches.exists(self.database, name):
                raise InputError(f"there is already a branch `{name}`", hint="choose another name")
            branches.insert(self.database, name, snapshots.tip_at(self.database, at))

    def find_calls(self, request: Request) -> list[Call]:
        """Every recorded call of a request, oldest first."""
        return record.find(self.database, request)

    def record_calls(self, calls: Sequence[Call]) -> None:
        """Keep the calls that are new. They are durable when this returns, whatever becomes of the change."""
        if not all(record.is_recorded(self.database, call) for call in calls):
            with self._aside():
                record.append(self.database, calls)

    def calls(self) -> Iterator[Call]:
        """Every recorded call, oldest first."""
        self._refresh()
        return record.read_all(self.database)

    def latest_calls(self) -> Iterator[Call]:
        self._refresh()
        return (record.read(self.database, number) for number in range(record.count(self.database), 0, -1))

    def add_signature(self, signature: Signature) -> None:
        with self._aside():
            self.database.run("INSERT OR IGNORE INTO signatures VALUES(?, ?, ?, ?, ?)", signature)

    def signatures(self) -> list[Signature]:
        """The stored signatures, oldest first. `engine.ledger.signing` makes and checks them."""
        return list(map(Signature._make, self.database.run("SELECT * FROM signatures ORDER BY revision, calls")))

    def verify(self) -> int:
        """Check the whole file, and return the number of revisions."""
        with self.reading():
            return verify.check_all(self.database)
