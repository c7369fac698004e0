"""The arms that answer as `tenet ask` does. Without a model, a long run shares its questions among the cores."""

from __future__ import annotations

import contextlib
import functools
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.accuracy.baselines import Setting
from benchmarks.accuracy.datasets import Item
from benchmarks.accuracy.outcomes import Outcome
from benchmarks.accuracy.running import Solver, singly
from benchmarks.accuracy.scoring import as_answer
from engine import EngineError
from engine.reasoning.numeric.answering.asking import Asker

_BATCH = 48
"""A run with fewer questions is not worth starting processes for."""
_MOST_PROCESSES = 4


def _answer(asker: Asker, item: Item) -> Outcome:
    assert item.document is not None
    try:
        found = asker.ask(item.question, item.document)
    except EngineError as error:
        return Outcome(failure=error.message)
    return Outcome(as_answer(found.value), found.decided, found.confidence)


@contextlib.contextmanager
def with_model(setting: Setting) -> Iterator[Solver]:
    with Asker(setting.stock, setting.model, limits=setting.limits) as asker:
        yield singly(functools.partial(_answer, asker))


def _follow_parent() -> None:
    """Ctrl-C is the parent's to handle, and a process of the pool ends when the parent does, however it ends."""

    def wait() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


_own_asker = functools.cache(Asker)


def _answer_in_pool(stock: Path | None, item: Item) -> Outcome:
    return _answer(_own_asker(stock), item)


@contextlib.contextmanager
def stock(setting: Setting) -> Iterator[Solver]:
    # A daemon, such as a worker of a cluster, may have no children.
    cores = 1 if multiprocessing.current_process().daemon else min(os.cpu_count() or 1, _MOST_PROCESSES)
    pool: ProcessPoolExecutor | None = None

    def solve(items: Sequence[Item]) -> Iterable[Outcome]:
        nonlocal pool
        if not pool and cores > 1 and len(items) == _BATCH:
            pool = ProcessPoolExecutor(cores, multiprocessing.get_context("spawn"), _follow_parent)
            stack.callback(pool.shutdown, cancel_futures=True)
        if pool:
            return pool.map(functools.partial(_answer_in_pool, setting.stock), items)
        return map(functools.partial(_answer, asker), items)

    with Asker(setting.stock) as asker, contextlib.ExitStack() as stack:
        yield Solver(solve, _BATCH)
