"""Open graphs of one ledger, lent so that quick work shares one and slow work holds nobody up.

Quick work takes turns: threads would gain nothing from running it side by side, and writers would undo each other's
work. A loan that outlasts the patience stops counting, and the next client gets another graph.
"""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from bridges.api.refusals import BusyError
from engine.errors import InputError
from engine.graph import Graph

_PATIENCE = 0.1
_MOST_LENT = 16
"""For one branch. Each graph holds the branch's beliefs and a clingo process."""
_MOST_IDLE = 6
_SPARE_SECONDS = 5
"""How long a branch's second graph is kept unused. It costs memory, and falls ever further behind."""
_LONGEST_WAIT = 60


@dataclass
class _Line:
    """The clients of one branch."""

    front: threading.Lock = field(default_factory=threading.Lock)
    """Held by the client that is next, so that a returned graph wakes one thread and not all."""
    loans: dict[object, float] = field(default_factory=dict)
    """When each loan began."""
    opening: bool = False
    clients: int = 0


class Pool:
    def __init__(self, open_graph: Callable[[str], Graph]) -> None:
        self._open = open_graph
        self._changed = threading.Condition()
        self._lines: dict[str, _Line] = {}
        self._idle: dict[Graph, float] = {}
        """When each came back, oldest first."""
        self._closed = False

    @contextlib.contextmanager
    def lend(self, branch: str) -> Iterator[Graph]:
        loan, graph = object(), None
        with self._changed:
            line = self._lines.setdefault(branch, _Line())
            line.clients += 1
        try:
            deadline = time.monotonic() + _LONGEST_WAIT
            with line.front, self._changed:
                graph = self._await_turn(line, branch, deadline)
                line.opening |= graph is None
                line.loans[loan] = time.monotonic()
            if graph is None:
                try:
                    graph = self._open(branch)
                finally:
                    with self._changed:
                        line.opening, line.loans[loan] = False, time.monotonic()
                        self._changed.notify_all()
            yield graph
        finally:
            with self._changed:
                line.loans.pop(loan, None)
                line.clients -= 1
                if not line.clients:
                    del self._lines[branch]
                surplus = self._take_back(graph) if graph else []
                self._changed.notify_all()
            for each in surplus:
                each.close()

    def _take_back(self, graph: Graph) -> list[Graph]:
        """Returns the graphs that are no longer worth keeping."""
        now = self._idle[graph] = time.monotonic()
        spare = [
            each for each, back in self._idle.items() if each.branch == graph.branch and now - back > _SPARE_SECONDS
        ]
        kept = [each for each in self._idle if each not in spare]
        surplus = spare + (kept if self._closed else kept[:-_MOST_IDLE])
        for each in surplus:
            del self._idle[each]
        return surplus

    def _await_turn(self, line: _Line, branch: str, deadline: float) -> Graph | None:
        """The branch's most recently used graph, or None if one is to be opened."""
        while not self._closed:
            now = time.monotonic()
            if (wait := max(line.loans.values(), default=now - 2 * _PATIENCE) + _PATIENCE - now) <= 0:
                if graph := next((each for each in reversed(self._idle) if each.branch == branch), None):
                    del self._idle[graph]
                    return graph
                # A large ledger is slow to open, which is no reason to open it again.
                if not line.opening and len(line.loans) < _MOST_LENT:
                    return None
                if now >= deadline:
                    raise BusyError(f"slow work has kept {branch} busy for {_LONGEST_WAIT} s", hint="try again later")
                wait = deadline - now
            self._changed.wait(wait)
        raise InputError("this session is closed")

    def close(self) -> None:
        """Graphs that are out are closed when they come back."""
        with self._changed:
            self._closed, idle, self._idle = True, self._idle, {}
            self._changed.notify_all()
        for graph in idle:
            graph.close()
