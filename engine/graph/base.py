"""Opening and closing a graph, and what its other parts share."""

from __future__ import annotations

import getpass
import weakref
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from engine.beliefs.beliefs import Inconsistent
from engine.errors import EngineError, InputError
from engine.externals.caller import Caller
from engine.externals.calls import Call, CallRecord, Request, UnwrittenRecord
from engine.externals.registry import Registry
from engine.graph.arguments import File
from engine.graph.blocks import Supposition, Transaction, branch_of, innermost
from engine.history.branch import Branch, Plan, Store
from engine.history.change import Change
from engine.history.workspace import Workspace
from engine.ledger import Ledger
from engine.limits import Limits

if TYPE_CHECKING:
    from engine.externals.model import Model


def _blame(workspace: Workspace, error: Inconsistent) -> EngineError:
    from engine.explain import blame

    return blame(workspace, error)


def _user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return "unknown"


class SharedRecord:
    """A graph's record of calls, for use from outside it."""

    def __init__(self, branch: Branch) -> None:
        self._lock, self._record = branch.store.lock, branch.caller.record

    def find_calls(self, request: Request) -> list[Call]:
        with self._lock:
            return self._record.find_calls(request)

    def record_calls(self, calls: Sequence[Call]) -> None:
        with self._lock:
            self._record.record_calls(calls)


class Base:
    def __init__(
        self,
        path: File | None = None,
        *,
        branch: str = "main",
        model: Model | Mapping[str, Model] | None = None,
        limits: Limits | None = None,
        replay: bool = False,
        author: str | None = None,
        sync: Literal["full", "normal"] = "full",
        read_only: bool = False,
        record: Base | CallRecord | None = None,
    ) -> None:
        if isinstance(model, str):
            raise InputError("`model` takes a model, not its name", hint="use `bridges.open_model(spec)`")
        models = dict(model) if isinstance(model, Mapping) else {} if model is None else {"default": model}
        ledger = Ledger(path, create=not read_only, sync=sync)
        try:
            store = Store(ledger, ledger.path.resolve().parent if ledger.path else Path.cwd().resolve(), _blame)
            record = SharedRecord(record._own) if isinstance(record, Base) else record or ledger
            record = UnwrittenRecord(record) if read_only else record
            caller = Caller(Registry(), record, models, limits or Limits(), replay)
            name = None if read_only else branch
            self._attach(Branch(store, name, ledger.head(branch), caller, author or _user()), None)
        except BaseException:
            ledger.close()
            raise

    def _attach(self, branch: Branch, parent: Base | None) -> None:
        self._own = branch
        self._root: Base | None = parent and (parent._root or parent)
        self._children: weakref.WeakSet[Base] = weakref.WeakSet()
        self._subscribers: dict[object, Callable[[Change], object]] = {}
        self._in_place: list[Supposition] = []
        """The suppositions that hold the lock, oldest first."""
        if self._root:
            self._root._children.add(self)

    @property
    def _branch(self) -> Branch:
        """Its own branch, or inside `supposing` perhaps another."""
        return branch_of(self)

    def _child(self, name: str | None, revision: int, limits: Limits | None = None) -> Self:
        branch, child = self._own, object.__new__(type(self))
        mine = branch.caller
        caller = Caller(mine.registry.copy(), mine.record, mine.models, limits or mine.limits, mine.replay)
        child._attach(Branch(branch.store, name, revision, caller, branch.author), self)
        child._branch.start_from(branch)
        return child

    def close(self) -> None:
        """End the worker. Closing the graph that opened the ledger closes its forks and views too."""
        with self._own.store.lock:
            for graph in [*self._children, self]:
                graph._own.closed = True
                graph._own.solver.stop()
            if not self._root:
                self._own.ledger.close()
                self._own.caller.registry.tool_host.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        branch = self._own
        return (
            f"<Graph {branch.ledger.path or 'in memory'}, {branch.name or 'read-only'} at revision {branch.revision}>"
        )

    def _commit(self, plan: Plan, message: str) -> Change:
        with self._branch as branch:
            if transaction := innermost(Transaction, self):
                transaction.plans.append(plan)
                return transaction.change
            return branch.commit(plan, message)

    def _outside_transaction(self) -> Branch:
        if innermost(Transaction, self):
            raise InputError("this cannot be part of a transaction", hint="call it after the `with` block")
        return self._branch
