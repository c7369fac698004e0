"""A graph for asyncio programs."""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, overload

from engine.errors import InputError
from engine.graph import Graph
from engine.graph.arguments import Facts, telling
from engine.graph.blocks import Supposition, Transaction, open_blocks, outside_blocks
from engine.graph.subscribers import Matches
from engine.history.change import Change

P = ParamSpec("P")
T = TypeVar("T")


def _awaited(
    method: Callable[Concatenate[Graph, P], T],
) -> Callable[Concatenate[AsyncGraph, P], Coroutine[Any, Any, T]]:
    async def call(self: AsyncGraph, /, *args: P.args, **options: P.kwargs) -> T:
        return await self.run(method, *args, **options)

    call.__name__, call.__doc__ = method.__name__, method.__doc__
    return call


class AsyncGraph:
    """The methods of a `Graph` as coroutines. They run on one thread, in the order in which they were awaited.

    Cancelling a call that has begun does not stop it: a change is still made whole, or refused.
    """

    def __init__(self, graph: Graph) -> None:
        if not isinstance(graph, Graph):
            raise InputError(f"{graph!r} is not a Graph", hint="write AsyncGraph(Graph(...))")
        self.graph = graph
        self._thread = ThreadPoolExecutor(1, "tenet")
        self._closed = False

    async def run(self, function: Callable[Concatenate[Graph, P], T], /, *args: P.args, **options: P.kwargs) -> T:
        """Call `function(graph, ...)` on the graph's thread, as a part of this task's blocks."""
        if self._closed:
            raise InputError("this graph is closed", hint="open it again with Graph(...)")
        for block in reversed(open_blocks()):  # One that was opened outside the loop would keep the thread waiting.
            block.let_go()

        def call() -> T:
            with self.graph._own.store.lock:
                return function(self.graph, *args, **options)

        return await asyncio.wrap_future(self._thread.submit(contextvars.copy_context().run, call))

    tell = _awaited(Graph.tell)
    tell_rows = _awaited(Graph.tell_rows)
    retract = _awaited(Graph.retract)
    load = _awaited(Graph.load)
    refresh = _awaited(Graph.refresh)
    load_text = _awaited(Graph.load_text)
    unload = _awaited(Graph.unload)
    solve = _awaited(Graph.solve)
    what_if = _awaited(Graph.what_if)
    holds = _awaited(Graph.holds)
    query = _awaited(Graph.query)
    atoms = _awaited(Graph.atoms)
    export = _awaited(Graph.export)
    why = _awaited(Graph.why)
    why_not = _awaited(Graph.why_not)
    why_fell = _awaited(Graph.why_fell)
    repairs = _awaited(Graph.repairs)
    log = _awaited(Graph.log)
    diff = _awaited(Graph.diff)
    rollback = _awaited(Graph.rollback)
    merge = _awaited(Graph.merge)

    async def revision(self) -> int:
        return await self.run(lambda graph: graph.revision)

    @contextlib.asynccontextmanager
    async def transaction(self, message: str = "", *, on: int | None = None) -> AsyncIterator[Change]:
        """As `Graph.transaction`. Other tasks may commit meanwhile; `on` refuses the block if one has."""
        transaction = Transaction(self.graph, message, on)
        try:
            with transaction.opened():
                yield transaction.change
            await self.run(lambda _: transaction.commit())
        finally:
            self._afterwards(transaction.close)

    @contextlib.asynccontextmanager
    async def supposing(self, tell: Facts = (), retract: Facts = ()) -> AsyncIterator[Change]:
        """As `Graph.supposing`. Other tasks see and change the graph as it really is."""
        supposition = Supposition(self.graph, telling(tell, retract))
        try:
            change = await self.run(lambda _: supposition.make_apart())
            with supposition.opened():
                yield change
        finally:
            self._afterwards(supposition.close)

    def _afterwards(self, tidy: Callable[[], object]) -> None:
        """After the calls that were made before it. Not awaited, so that it happens in a cancelled task too."""
        if not self._closed:
            self._thread.submit(tidy)

    @overload
    def changes(self, *, poll: float = 1) -> contextlib.AbstractAsyncContextManager[AsyncIterator[Change]]: ...
    @overload
    def changes(
        self, pattern: str, *, poll: float = 1
    ) -> contextlib.AbstractAsyncContextManager[AsyncIterator[Matches]]: ...
    @contextlib.asynccontextmanager
    async def changes(self, pattern: str | None = None, *, poll: float = 1) -> AsyncIterator[AsyncIterator[Any]]:
        """What `Graph.subscribe` would deliver during the block, as an iterator that ends when the graph is closed.

        While it waits, it looks for other processes' revisions every `poll` seconds.
        """
        if not poll > 0:
            raise InputError(f"`poll` must be above zero, not {poll}")
        queue: asyncio.Queue[Change | Matches] = asyncio.Queue()
        loop, stops = asyncio.get_running_loop(), list[Callable[[], None]]()

        def put(news: Change | Matches) -> None:
            loop.call_soon_threadsafe(queue.put_nowait, news)

        async def take() -> AsyncIterator[Change | Matches]:
            while not (self._closed and queue.empty()):
                try:
                    async with asyncio.timeout(poll):
                        news = await queue.get()
                except TimeoutError:
                    if not self._closed:
                        await loop.create_task(self.revision(), context=outside_blocks())
                else:
                    yield news

        try:
            await self.run(
                lambda graph: stops.append(graph.subscribe(put) if pattern is None else graph.subscribe(put, pattern))
            )
            yield take()
        finally:
            self._afterwards(lambda: [stop() for stop in stops])

    async def close(self) -> None:
        """Close the graph, once the calls that were made before have finished."""
        if not self._closed:
            self._closed = True
            closing = self._thread.submit(self.graph.close)
            self._thread.shutdown(wait=False)
            await asyncio.shield(asyncio.wrap_future(closing))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()
