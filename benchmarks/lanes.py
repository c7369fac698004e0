"""Items worked side by side, so that a server has several requests to batch."""

from __future__ import annotations

import itertools
import queue
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Done = TypeVar("Done")

CALL_SECONDS = 1800
"""A server with many requests at once is slow on each."""

# On Windows, Ctrl-C does not end a wait for a lock.
_LONGEST_WAIT = 0.2


def side_by_side(
    work: Callable[[Iterator[Item]], Iterable[Done]], items: Sequence[Item], width: int
) -> Generator[Done]:
    """Results as they come. Each lane calls `work` once, on a thread of its own, with the items that fall to it.

    The threads are daemons, and not an executor's, so that an interrupted run does not wait for their calls.
    """
    waiting, taking, stopped = iter(items), threading.Lock(), threading.Event()
    results: queue.SimpleQueue[tuple[Done] | BaseException | None] = queue.SimpleQueue()

    def share() -> Iterator[Item]:
        while not stopped.is_set():
            with taking:
                taken = list(itertools.islice(waiting, 1))
            if not taken:
                return
            yield from taken

    def lane() -> None:
        try:
            for done in work(share()):
                results.put((done,))
        except BaseException as error:
            results.put(error)
        results.put(None)

    running = min(width, len(items))
    for _ in range(running):
        threading.Thread(target=lane, daemon=True).start()
    try:
        while running:
            try:
                result = results.get(timeout=_LONGEST_WAIT)
            except queue.Empty:
                continue
            if isinstance(result, BaseException):
                raise result
            running -= result is None
            yield from result or ()
    finally:
        stopped.set()
