"""What subscribers are given, and how it reaches those that are coroutines."""

from __future__ import annotations

import contextlib
import logging
from collections.abc import Awaitable, Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from engine.graph.blocks import outside_blocks, running_loop
from engine.history.change import Change

if TYPE_CHECKING:
    import asyncio

    from engine.graph.reading import Reading

Row: TypeAlias = dict[str, Any]


class Matches(NamedTuple):
    """The rows of a query that came and went with a revision."""

    revision: int
    added: list[Row]
    removed: list[Row]


@contextlib.contextmanager
def logged(revision: int | None) -> Iterator[None]:
    try:
        yield
    except Exception:
        logging.getLogger("engine").exception("a subscriber failed on revision %s", revision)


class Delivery:
    """Calls a subscriber. What that gives to await is awaited in order, on the loop where it subscribed."""

    def __init__(self, callback: Callable[[Any], object]) -> None:
        self._callback = callback
        self._loop = running_loop()
        self._context = outside_blocks()
        self._last: asyncio.Task[None] | None = None

    def __call__(self, news: Change | Matches) -> None:
        if not isinstance(work := self._callback(news), Awaitable):
            return
        if loop := self._loop if self._loop and not self._loop.is_closed() else running_loop():
            loop.call_soon_threadsafe(self._start, loop, work, news.revision, context=self._context.copy())
        else:
            import asyncio

            asyncio.run(_after(None, work, news.revision))

    def _start(self, loop: asyncio.AbstractEventLoop, work: Awaitable[object], revision: int | None) -> None:
        earlier = self._last if self._last and self._last.get_loop() is loop else None
        self._last = loop.create_task(_after(earlier, work, revision))


async def _after(earlier: asyncio.Task[None] | None, work: Awaitable[object], revision: int | None) -> None:
    import asyncio

    if earlier and not earlier.done():
        await asyncio.wait([earlier])
    del earlier  # Or each task of a busy subscriber would keep all those before it.
    with logged(revision):
        await work


def _key(value: object) -> object:
    """With the types, since `Id("a") == "a"`."""
    return tuple(map(_key, value)) if type(value) is tuple else (type(value), str(value))


def following(graph: Reading, pattern: str, deliver: Callable[[Matches], None]) -> Callable[[Change], None]:
    """Deliver the rows of a query now, and return a subscriber that delivers how they change."""

    def read() -> tuple[int, dict[object, Row]]:
        with graph._branch as branch:
            return branch.revision, {_key(tuple(row.values())): row for row in graph.query(pattern)}

    first, known = outside_blocks().run(read)

    def compare(_: Change) -> None:
        nonlocal known
        before, (revision, known) = known, read()
        added = [dict(row) for key, row in known.items() if key not in before]
        removed = [row for key, row in before.items() if key not in known]
        if added or removed:
            deliver(Matches(revision, added, removed))

    with logged(first):
        deliver(Matches(first, list(map(dict, known.values())), []))
    return compare
