"""An arm's items on threads, or on the workers of a cluster. Their replies go into the one record, as they arrive."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.accuracy.arms import ARMS
from benchmarks.accuracy.baselines import Setting
from benchmarks.accuracy.datasets import Item
from benchmarks.accuracy.outcomes import Outcome
from benchmarks.accuracy.recording import RecordingModel
from benchmarks.accuracy.running import Tried, attempts
from benchmarks.lanes import side_by_side
from engine import EngineError, ExternalError
from engine.graph.pools import DeskRecord, Lost, Pool, Seat

_WITHOUT_A_MODEL = 16
"""How many items make one task, where no model makes each of them slow."""


def attempts_in_lanes(arm: str, setting: Setting, model: RecordingModel, items: Sequence[Item]) -> Iterator[Tried]:
    """As many items at once as the model takes requests."""

    def lane(own: Iterator[Item]) -> Iterator[Tried]:
        twin = model.twin()
        with ARMS[arm](dataclasses.replace(setting, model=twin)) as solver:
            for item in own:
                yield from attempts(solver, twin, [item])

    return side_by_side(lane, items, model.concurrency)


class _OpenArm:
    def __init__(self, seat: Seat, arm: str, setting: Setting, stock: bytes | None, replay: bool) -> None:
        self._record, model = DeskRecord(seat), seat.models.get("default")
        self._model = RecordingModel(model, self._record, replay=replay) if model else None
        with contextlib.ExitStack() as stack:
            path = None
            if stock is not None:
                path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "named.stock"
                path.write_bytes(stock)
            self._solver = stack.enter_context(ARMS[arm](dataclasses.replace(setting, model=self._model, stock=path)))
            self._stack = stack.pop_all()

    def close(self) -> None:
        self._stack.close()

    def attempt(self, items: Sequence[Item]) -> list[tuple[Outcome, Exception | None]]:
        self._record.seen.clear()
        tried = attempts(self._solver, self._model, items)
        # Another library's error may not survive pickling.
        return [(o, e if e is None or isinstance(e, EngineError) else ExternalError(repr(e))) for _, o, e in tried]


def _work(
    arm: str, setting: Setting, stock: bytes | None, replay: bool, seat: Seat, items: Sequence[Item]
) -> list[tuple[Outcome, Exception | None]]:
    return seat.keep(arm, lambda: _OpenArm(seat, arm, setting, stock, replay)).attempt(items)


def attempts_on(
    pool: Pool, arm: str, setting: Setting, model: RecordingModel | None, replay: bool, items: Sequence[Item]
) -> Iterator[Tried]:
    size = 1 if model else _WITHOUT_A_MODEL
    tasks = [items[start : start + size] for start in range(0, len(items), size)]
    library = setting.stock.read_bytes() if setting.stock else None
    work = functools.partial(_work, arm, dataclasses.replace(setting, model=None), library, replay)
    for place, result in pool.map(work, tasks, model and model.record):
        if isinstance(result, Lost):
            result = [(Outcome(), ExternalError(result.reason)) for _ in tasks[place]]
        yield from ((item, *tried) for item, tried in zip(tasks[place], result, strict=True))
