"""Open `transaction` and `supposing` blocks. Each belongs to its context: its thread, or its task and what that starts.

A block holds the lock of the store, so that other threads wait for it. It cannot do so across an `await`: the loop
would run other tasks on the same thread, and stop for good if the block waited for a thread that wants the lock.
So a block lets go when its task first waits.
"""

from __future__ import annotations

import contextlib
import contextvars
import sys
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING, TypeVar

from engine.errors import InputError, MovedError
from engine.history.branch import Branch, Plan
from engine.history.change import Change
from engine.history.draft import Draft

if TYPE_CHECKING:
    import asyncio

    from engine.graph.base import Base

_BLOCKS: contextvars.ContextVar[tuple[Block, ...]] = contextvars.ContextVar("blocks", default=())
B = TypeVar("B", bound="Block")


def running_loop() -> asyncio.AbstractEventLoop | None:
    # Importing asyncio takes longer than most commands do, and without it no loop runs.
    with contextlib.suppress(RuntimeError):
        return sys.modules["asyncio"].get_running_loop() if "asyncio" in sys.modules else None
    return None


def open_blocks() -> list[Block]:
    """Those of this context, outermost first."""
    return [block for block in _BLOCKS.get() if not block.ended]


def innermost(kind: type[B], graph: Base) -> B | None:
    for block in reversed(_BLOCKS.get()):
        if block.graph is graph and isinstance(block, kind) and not block.ended:
            return block
    return None


def outside_blocks() -> contextvars.Context:
    """A copy of this context, for work that is no part of its blocks."""
    context = contextvars.copy_context()
    context.run(_BLOCKS.set, ())
    return context


class Block:
    def __init__(self, graph: Base) -> None:
        self.graph = graph
        self.ended = False
        self._held = contextlib.ExitStack()
        self._holder: int | None = None
        """The thread on which it holds the lock."""

    @property
    def held_here(self) -> bool:
        return self._holder == threading.get_ident()

    @contextlib.contextmanager
    def opened(self) -> Iterator[None]:
        """Make it this context's, and so that of the tasks that start meanwhile."""
        _BLOCKS.set((*open_blocks(), self))
        try:
            yield
        finally:
            _BLOCKS.set(tuple(block for block in open_blocks() if block is not self))

    def close(self) -> None:
        """End it for the tasks that it started, too."""
        self.ended = True

    @contextlib.contextmanager
    def holding(self) -> Iterator[None]:
        with self._held as held:
            held.enter_context(self.graph._own.store.lock)
            self._holder = threading.get_ident()
            held.callback(setattr, self, "_holder", None)
            if loop := running_loop():
                held.callback(loop.call_soon(self.let_go).cancel)
            yield

    def let_go(self) -> None:
        if self.held_here:
            self._held.close()


class Transaction(Block):
    def __init__(self, graph: Base, message: str, on: int | None) -> None:
        if innermost(Transaction, graph):
            raise InputError("transactions do not nest")
        super().__init__(graph)
        self._message, self._on = message, on
        self.plans: list[Plan] = []
        self.change = Change({}, [], [], dict)

    def _apply(self, draft: Draft) -> None:
        if self._on not in (None, self.graph._own.revision):
            raise MovedError(f"another change has come since revision {self._on}", hint="look again, and retry")
        for plan in self.plans:
            plan(draft)

    def commit(self) -> None:
        self.close()
        done = self.graph._commit(self._apply, self._message)
        vars(self.change).clear()
        vars(self.change).update(vars(done))


class Supposition(Block):
    """While it holds the lock, it is made on the graph's own branch, which is cheap. After that it needs a view."""

    def __init__(self, graph: Base, plan: Plan) -> None:
        super().__init__(graph)
        self._plan = plan
        self._outer = innermost(Supposition, graph)
        self._revision = 0
        self._branch: Branch | None = None
        self._view: Branch | None = None
        self._ending = contextlib.ExitStack()

    def make_in_place(self) -> Change:
        """To be called while `holding`."""
        held, branch, in_place = self._held, self.graph._branch, self.graph._in_place
        held.enter_context(branch)
        change = held.enter_context(branch.supposing(self._plan))
        self._branch, self._revision = branch, branch.revision
        in_place.append(self)
        held.callback(in_place.remove, self)
        return change

    def make_apart(self) -> Change:
        with self.graph._branch as branch:
            self._revision = branch.revision
            return self._open_view()

    def let_go(self) -> None:
        in_place = self.graph._in_place
        while self.held_here and self in in_place[:-1]:  # Those that were made on top of it go first.
            in_place[-1].let_go()
        super().let_go()

    def branch(self) -> Branch:
        if self._branch and self.held_here:
            return self._branch
        with self.graph._own.store.lock:
            if self.ended:
                return self.graph._own
            if not self._view:
                self._open_view()
            assert self._view
            return self._view

    def _plans(self) -> list[Plan]:
        return [*(self._outer._plans() if self._outer else ()), self._plan]

    def _open_view(self) -> Change:
        with self.graph._own, contextlib.ExitStack() as ending:
            view = ending.enter_context(self.graph._child(None, self._revision))._own
            changes = [ending.enter_context(view.supposing(plan)) for plan in self._plans()]
            self._view, self._ending = view, ending.pop_all()
        return changes[-1]

    def close(self) -> None:
        with self.graph._own.store.lock:
            super().close()
            self._ending.close()


def branch_of(graph: Base) -> Branch:
    """The branch that shows the graph as this context should see it."""
    mine = innermost(Supposition, graph)
    # Another task can run before the loop gets to the call that makes a block let go.
    for other in reversed(graph._in_place[:]):
        if other is mine:
            break
        other.let_go()
    return mine.branch() if mine else graph._own
