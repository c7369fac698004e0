"""A workspace tied to a branch of a ledger: it follows other writers, and commits changes whole or not at all."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import TracebackType
from typing import TypeAlias

from engine.beliefs.beliefs import Inconsistent
from engine.errors import EngineError, InputError
from engine.externals.caller import Caller
from engine.history.change import Change
from engine.history.draft import Draft
from engine.history.oracle import Effects
from engine.history.sections import fact_sections
from engine.history.workspace import Move, Step, Workspace
from engine.ledger import Edits, Ledger, Revision, StaleError
from engine.solver.client import Solver

Plan: TypeAlias = Callable[[Draft], object]

_ATTEMPTS = 5


@dataclass
class Store:
    """What a graph shares with its forks and its views of the past."""

    ledger: Ledger
    base: Path
    """The folder that the names of loaded files are relative to."""
    blame: Callable[[Workspace, Inconsistent], EngineError]
    lock: threading.RLock = field(default_factory=threading.RLock)


def change_of(revision: Revision, ledger: Ledger) -> Change:
    def earlier() -> Edits:
        return {name: dict(section) for name, section in ledger.state(revision.parent).items()}

    return Change(revision.edits, revision.added, revision.removed, earlier, revision)


class Branch:
    """With `name` None it stays at one revision, and can only be read. Use it inside `with branch:`."""

    def __init__(self, store: Store, name: str | None, revision: int, caller: Caller, author: str) -> None:
        self.store = store
        self.ledger = store.ledger
        self.name = name
        self.revision = revision
        self.caller = caller
        self.author = author
        self.solver = Solver()
        self.closed = False
        self.on_change: Callable[[Change], None] | None = None
        self.on_verified: Callable[[int, int], object] | None = None
        self._workspace: Workspace | None = None
        self._changing = False
        self._supposing = False

    @property
    def workspace(self) -> Workspace:
        if self._workspace is None:
            self._workspace = Workspace(self.ledger.state(self.revision), self.solver, self.caller.limits)
        return self._workspace

    def __enter__(self) -> Branch:
        self.store.lock.acquire()
        try:
            if self.closed:
                raise InputError("this graph is closed", hint="open it again with Graph(...)")
            if self._changing:
                raise InputError(
                    "an external cannot use the graph that called it", hint="pass it what it needs as inputs"
                )
            self._catch_up()
        except BaseException as error:
            self.__exit__(type(error), error, None)
            raise
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if error is not None and not isinstance(error, EngineError):
            # Ctrl-C can come between any two steps. The ledger is right, so start again from there.
            self._workspace = None
            self.solver.stop()
        self.store.lock.release()

    def resolve(self, revision: int | str | None) -> int:
        """The revision that a number or a branch's name stands for; with None, this one."""
        if revision is None:
            return self.revision
        if isinstance(revision, str) and not (revision.isascii() and revision.isdigit() and len(revision) < 20):
            return self.ledger.head(revision)
        if not isinstance(revision, int | str) or not 0 <= int(revision) < self.ledger.next_number():
            raise InputError(f"there is no revision {revision}", hint=f"the newest is {self.ledger.next_number() - 1}")
        return int(revision)

    def shares_file(self, other: Branch) -> bool:
        return bool(self.ledger.path and other.ledger.path and self.ledger.path.samefile(other.ledger.path))

    def _catch_up(self) -> None:
        """Take in what other graphs have committed to the branch."""
        if self.name is None or self._supposing or (head := self.ledger.head(self.name)) == self.revision:
            return
        missed = self.ledger.between(self.revision, head) if self._workspace or self.on_change else []
        workspace, self._workspace, self.revision = self._workspace, None, head
        if workspace:
            workspace.advance(combined(revision.edits for revision in missed), Move())
            self._workspace = workspace
        for revision in missed if self.on_change else ():
            self._announce(change_of(revision, self.ledger))

    def _announce(self, change: Change) -> None:
        if self.on_change:
            self.on_change(change)

    def _attempt(self, plan: Plan, obtained: dict[str, str], number: int, effects: Effects) -> tuple[Draft, Step]:
        self._changing = True
        try:
            self.caller.begin()
            move = Move(self.caller, blame=self.store.blame, obtained=obtained, effects=effects)
            draft = Draft(self.workspace, self.caller, number, self.store.base, move)
            plan(draft)
            step = self.workspace.advance(draft.finish(), move)
            if move.program and not draft.only_headers:
                facts = self.workspace.beliefs.signatures_with_facts()
                draft.warnings += move.program.warnings(facts, closed=move.listing is not None)
            return draft, step
        finally:
            self._changing = False

    def _change(self, draft: Draft, step: Step, revision: Revision | None) -> Change:
        (added, removed, warnings), undo = step.delta, step.undo
        return Change(step.edits, added, removed, lambda: undo, revision, draft.warnings + warnings)

    def preview(self, plan: Plan) -> Change:
        """What a change would do. The calls that it makes are recorded, and nothing else."""
        draft, step = self._attempt(plan, {}, 0, "refused")
        self.workspace.revert(step)
        return self._change(draft, step, None)

    @contextlib.contextmanager
    def supposing(self, plan: Plan) -> Iterator[Change]:
        """As `preview`, but the beliefs stay as the change leaves them until the block ends."""
        workspace, outer = self.workspace, self._supposing
        draft, step = self._attempt(plan, {}, 0, "refused")
        self._supposing = True
        try:
            yield self._change(draft, step, None)
        finally:
            self._supposing = outer
            if self._workspace is workspace:
                workspace.revert(step)

    def commit(self, plan: Plan, message: str) -> Change:
        if self._supposing:
            raise InputError("nothing can be changed while a change is supposed", hint="do it after the `with` block")
        if self.name is None:
            raise InputError(
                f"this view of revision {self.revision} is read-only", hint="`fork` it to make changes from there"
            )
        obtained: dict[str, str] = {}
        if self.ledger.path:
            # Without the lock at first, so that a slow call or a runaway rule keeps no other writer waiting.
            with contextlib.suppress(StaleError):
                return self._commit(self.name, plan, message, obtained, "postponed")
        for _ in range(_ATTEMPTS - 1):
            with contextlib.suppress(StaleError), self.ledger.writing():
                return self._commit(self.name, plan, message, obtained, "made")
        with self.ledger.writing():
            return self._commit(self.name, plan, message, obtained, "made")

    def _commit(self, name: str, plan: Plan, message: str, obtained: dict[str, str], effects: Effects) -> Change:
        ledger = self.ledger
        self._catch_up()
        number = ledger.next_number()
        draft, step = self._attempt(plan, obtained, number, effects)
        if not step.edits and draft.merged is None:
            return self._change(draft, step, None)
        try:
            with ledger.writing(brief=True):
                if (due := ledger.next_number()) != number:
                    self._renumber(step.edits, number, due)
                added, removed, _ = step.delta
                revision = ledger.commit(
                    name,
                    self.revision,
                    step.edits,
                    added,
                    removed,
                    state=self.workspace.state,
                    author=self.author,
                    message=message,
                    merged=draft.merged,
                )
        except EngineError:
            self.workspace.revert(step)
            raise
        self.revision = revision.number
        change = self._change(draft, step, revision)
        self._announce(change)
        return change

    def _renumber(self, edits: Edits, old: int, new: int) -> None:
        """A told fact holds the number of its revision, and another branch has taken that number meanwhile."""
        for section, changes in fact_sections(edits):
            told = {atom: new for atom, number in changes.items() if number == old}
            if told:
                changes.update(told)
                self.workspace.state[section].update(told)


def combined(all_edits: Iterable[Edits]) -> Edits:
    result: Edits = {}
    for edits in all_edits:
        for name, changes in edits.items():
            result.setdefault(name, {}).update(changes)
    return result
