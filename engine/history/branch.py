"""A workspace tied to a branch of a ledger: it follows other writers, and commits changes whole or not at all."""

from __future__ import annotations

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import TracebackType
from typing import ParamSpec, TypeAlias, TypeVar

from engine.beliefs.beliefs import Inconsistent
from engine.errors import EngineError, InputError
from engine.externals.caller import Caller
from engine.history.change import Change
from engine.history.draft import Draft
from engine.history.oracle import Effects
from engine.history.sections import fact_sections
from engine.history.views import view_at
from engine.history.workspace import Compiled, Move, Step, Workspace
from engine.ledger import Edits, Ledger, Revision, StaleError
from engine.solver.client import Solver
from engine.view.storage import ReplacedError, Storage
from engine.view.view import View

P = ParamSpec("P")
T = TypeVar("T")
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

    @functools.cached_property
    def storage(self) -> Storage:
        return Storage(self.ledger)


def repeatable(read: Callable[P, T]) -> Callable[P, T]:
    """Tables are read as they are needed, and if another writer has replaced one by then, the read starts again."""

    @functools.wraps(read)
    def repeated(*args: P.args, **options: P.kwargs) -> T:
        for _ in range(_ATTEMPTS - 1):
            try:
                return read(*args, **options)
            except ReplacedError:
                continue
        return read(*args, **options)

    return repeated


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
        self._near: tuple[View, int] | None = None
        """A view of its own to start from, and the revision that it shows."""
        self._compiled: Compiled | None = None
        self._changing = False
        self._supposed: list[Plan] = []

    @property
    def workspace(self) -> Workspace:
        if self._workspace is None:
            near, self._near = self._near, None
            view = view_at(self.ledger, self.store.storage, self.revision, near)
            self._workspace = Workspace(view, self.solver, self.caller.limits)
            self._workspace.adopt(self._compiled)
            try:
                for plan in self._supposed:
                    self._attempt(plan, {}, 0, "refused")
            except BaseException:
                self._start_again()
                raise
        return self._workspace

    def start_from(self, other: Branch) -> None:
        """Share the tables and the compiled rules of another branch on this ledger."""
        if (workspace := other._workspace) and not (other._changing or other._supposed):
            self._near, self._compiled = (workspace.view.copy(), other.revision), workspace.compiled()

    def workspace_at(self, revision: int) -> Workspace:
        """To read another revision, with this branch's worker."""
        other = Branch(self.store, None, revision, self.caller, self.author)
        other.solver = self.solver
        other.start_from(self)
        return other.workspace

    def _start_again(self) -> None:
        """The ledger is right, whatever has become of the view."""
        self._workspace = self._near = None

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
            self._start_again()  # Ctrl-C can come between any two steps.
            self.solver.stop()
        elif isinstance(error, ReplacedError):
            self._start_again()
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

    def revisions_of(self, source: str) -> Iterator[Revision]:
        return self.ledger.naming(self.revision, source)

    def shares_file(self, other: Branch) -> bool:
        return bool(self.ledger.path and other.ledger.path and self.ledger.path.samefile(other.ledger.path))

    def _catch_up(self) -> None:
        """Take in what other graphs have committed to the branch."""
        if self.name is None or self._supposed or (head := self.ledger.head(self.name)) == self.revision:
            return
        missed = self.ledger.between(self.revision, head) if self.on_change else []
        workspace, old, self.revision = self._workspace, self.revision, head
        self._start_again()
        if workspace:
            with contextlib.suppress(ReplacedError):
                self._compiled = workspace.compiled()
                if self.store.storage.follow(workspace.view, old, head):
                    workspace.adopt(self._compiled)
                    self._workspace = workspace
        for revision in missed:
            self._announce(change_of(revision, self.ledger))

    def _announce(self, change: Change) -> None:
        if self.on_change:
            self.on_change(change)

    def _attempt(self, plan: Plan, obtained: dict[str, str], number: int, effects: Effects) -> tuple[Draft, Step]:
        workspace, self._changing = self.workspace, True
        try:
            self.caller.begin()
            move = Move(self.caller, blame=self.store.blame, obtained=obtained, effects=effects)
            draft = Draft(workspace, self.caller, number, self.store.base, move, self.revisions_of)
            plan(draft)
            step = workspace.advance(draft.finish(), move)
            if move.program and not draft.only_headers:
                draft.warnings += move.program.warnings(set(self.workspace.view.told), closed=move.listing is not None)
            return draft, step
        finally:
            self._changing = False

    def _change(self, draft: Draft, step: Step, revision: Revision | None) -> Change:
        (added, removed, warnings), undo = step.delta, step.undo
        return Change(step.edits, added, removed, lambda: undo, revision, draft.warnings + warnings, draft.earlier)

    def preview(self, plan: Plan) -> Change:
        """What a change would do. The calls that it makes are recorded, and nothing else."""
        draft, step = self._attempt(plan, {}, 0, "refused")
        self.workspace.revert(step)
        return self._change(draft, step, None)

    @contextlib.contextmanager
    def supposing(self, plan: Plan) -> Iterator[Change]:
        """As `preview`, but the beliefs stay as the change leaves them until the block ends."""
        workspace = self.workspace
        draft, step = self._attempt(plan, {}, 0, "refused")
        self._supposed.append(plan)
        try:
            yield self._change(draft, step, None)
        finally:
            self._supposed.pop()
            if self._workspace is workspace:
                workspace.revert(step)
            else:
                self._start_again()

    def commit(self, plan: Plan, message: str) -> Change:
        if self._supposed:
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
        try:
            draft, step = self._attempt(plan, obtained, number, effects)
        except ReplacedError:
            self._start_again()
            raise
        workspace = self.workspace
        if not step.edits and draft.merged is None:
            workspace.revert(step)
            return self._change(draft, step, None)
        store_view = functools.partial(self.store.storage.write, workspace.view, name, self.revision)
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
                    along=store_view if ledger.path else None,
                )
        except ReplacedError:
            self._start_again()
            raise
        except EngineError:
            workspace.revert(step)
            raise
        workspace.view.settle()
        workspace.view.stored = True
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
                self.workspace.view.update(self.workspace.view.state, section, told)
