"""One arm over all items, with progress on standard error."""

from __future__ import annotations

import contextlib
import dataclasses
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from benchmarks.accuracy.datasets import Item, ItemId
from benchmarks.accuracy.outcomes import Journal, Outcome
from benchmarks.accuracy.recording import Cost, RecordingModel
from engine import EngineError, ExternalError

_PATIENCE = 3
"""How many items in a row may find the model out of reach before the run stops."""
_SECONDS_BETWEEN_LINES = 10


@contextlib.contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yields a way to say how many are done: a bar on a terminal, and elsewhere a line now and then."""
    if sys.stderr.isatty():
        with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True)) as bar:
            task = bar.add_task(label, total=total)
            yield lambda done: bar.update(task, completed=done)
        return
    due = 0.0

    def report(done: int) -> None:
        nonlocal due
        if done == total or time.monotonic() >= due:
            print(f"{label}: {done}/{total}", file=sys.stderr, flush=True)
            due = time.monotonic() + _SECONDS_BETWEEN_LINES

    yield report


class Solver(NamedTuple):
    """An open arm."""

    solve: Callable[[Sequence[Item]], Iterable[Outcome]]
    batch: int = 1
    """How many items it takes at once. An arm that calls a model takes one, so that each item has its own cost."""


def singly(solve: Callable[[Item], Outcome]) -> Solver:
    return Solver(lambda items: map(solve, items))


def _attempt(solver: Solver, items: Sequence[Item]) -> list[Outcome]:
    started = time.perf_counter()
    try:
        outcomes = list(solver.solve(items))
    except EngineError as error:
        if len(items) == 1:
            outcomes = [Outcome(failure=error.message)]
        else:
            outcomes = [outcome for item in items for outcome in _attempt(solver, [item])]
    seconds = (time.perf_counter() - started) / len(items)
    return [dataclasses.replace(outcome, seconds=seconds) for outcome in outcomes]


Tried = tuple[Item, Outcome, Exception | None]
"""The last is why the model could not be asked."""


def attempts(solver: Solver, model: RecordingModel | None, items: Sequence[Item]) -> Iterator[Tried]:
    for start in range(0, len(items), solver.batch):
        batch = items[start : start + solver.batch]
        for item, outcome in zip(batch, _attempt(solver, batch), strict=True):
            outcome.cost, cause = model.take() if model else (Cost(), None)
            yield item, outcome, cause


class Runner:
    def __init__(self, items: Sequence[Item], model: RecordingModel | None, journal: Journal | None) -> None:
        self._items, self._model, self._journal = items, model, journal
        self._in_a_row = 0
        self.troubles: list[ExternalError] = []
        """One for each item on which the model could not be asked. The next run tries those again."""

    def run(self, arm: str, solver: Solver | Callable[[Sequence[Item]], Iterable[Tried]]) -> dict[ItemId, Outcome]:
        """In place of an open arm, `solver` may be a function that has the items tried elsewhere."""
        done = (
            {id: outcome for (name, id), outcome in self._journal.done.items() if name == arm} if self._journal else {}
        )
        for cost in (outcome.cost for outcome in done.values()):
            cost.live, cost.recorded = 0, cost.live + cost.recorded
        waiting = [item for item in self._items if item.id not in done]
        with progress(arm, len(self._items)) as report:
            report(len(done))
            tried = attempts(solver, self._model, waiting) if isinstance(solver, Solver) else solver(waiting)
            for item, outcome, cause in tried:
                done[item.id] = self._settle(arm, item, outcome, cause)
                report(len(done))
        return {item.id: done[item.id] for item in self._items}

    def _settle(self, arm: str, item: Item, outcome: Outcome, cause: Exception | None) -> Outcome:
        self._in_a_row = self._in_a_row + 1 if cause else 0
        if cause is None:
            if self._journal:
                self._journal.add(arm, item.id, outcome)
            return outcome
        message, hint = (cause.message, cause.hint) if isinstance(cause, EngineError) else (repr(cause), None)
        self.troubles.append(ExternalError(f"{arm}, item {item.id}: {message}", hint=hint))
        if self._in_a_row == min(_PATIENCE, len(self._items)):
            raise self.troubles[-1]
        return Outcome(failure=message, cost=outcome.cost, seconds=outcome.seconds)
