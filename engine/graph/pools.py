"""Where independent pieces of work run: in this process, or on the workers of a cluster."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from engine import Call, EngineError, Graph, InputError, Limits, Model
from engine.externals.calls import NOTE, Request
from engine.externals.registry import Registry
from engine.graph import internals
from engine.history.snapshots import Snapshot
from engine.ledger.branches import check_name

T = TypeVar("T")
R = TypeVar("R")


class Closing(Protocol):
    def close(self) -> None: ...


C = TypeVar("C", bound=Closing)


class Seat:
    """What a piece of work has around it, wherever it runs. One piece uses it at a time."""

    def __init__(self, name: str, models: Mapping[str, Model], ask: Callable[..., Any]) -> None:
        self.name = name
        self.models = models
        self.ask = ask
        """`ask(method, *args)` calls a method of the desk, in the process that handed the work out."""
        self._kept: dict[object, Any] = {}

    def keep(self, key: object, make: Callable[[], C]) -> C:
        """Something costly, made once for all the pieces of one `map` that come to this seat."""
        if key not in self._kept:
            self._kept[key] = make()
        kept: C = self._kept[key]
        return kept

    def close(self) -> None:
        while self._kept:
            self._kept.popitem()[1].close()


class Lost(NamedTuple):
    """In place of a result, if the piece has ended every worker that it was given to."""

    reason: str


class Pool(Protocol):
    def map(self, work: Callable[[Seat, T], R], tasks: Sequence[T], desk: object) -> Iterator[tuple[int, R | Lost]]:
        """Each task's place and result, as they finish. A task may run again if its worker dies."""


class OneProcess:
    def __init__(self, models: Mapping[str, Model] | None = None) -> None:
        self._models = models or {}

    def map(self, work: Callable[[Seat, T], R], tasks: Sequence[T], desk: object) -> Iterator[tuple[int, R | Lost]]:
        seat = Seat("this process", self._models, lambda method, *args: getattr(desk, method)(*args))
        try:
            for place, task in enumerate(tasks):
                yield place, work(seat, task)
        finally:
            seat.close()


def in_order(pool: Pool, work: Callable[[Seat, T], R], tasks: Sequence[T], desk: object = None) -> list[R]:
    """All the results, in the order of the tasks."""
    results: dict[int, R] = {}
    for place, result in pool.map(work, tasks, desk):
        if isinstance(result, Lost):
            raise EngineError(f"task {place + 1} of {len(tasks)} was lost: {result.reason}")
        results[place] = result
    return [results[place] for place in range(len(tasks))]


class DeskRecord:
    """A graph's record that lies on the desk, so that a call is in the one ledger as soon as it is answered.

    Built-in functions cost less to run again than to look up, and stay out of it.
    """

    def __init__(self, seat: Seat) -> None:
        self._seat = seat
        self._registry = Registry()
        self.seen: list[Call] = []
        """The calls that were found or made, since the user of this last cleared it."""

    def is_costly(self, name: str) -> bool:
        return not getattr(self._registry.get(name), "builtin", False)

    def find_calls(self, request: Request) -> list[Call]:
        found: list[Call] = self._seat.ask("find_calls", request) if self.is_costly(request.name) else []
        self._see(found)
        return found

    def record_calls(self, calls: Sequence[Call]) -> None:
        if costly := [call for call in calls if self.is_costly(call.name)]:
            self._seat.ask("record_calls", costly)
            self._see(costly)

    def _see(self, calls: Sequence[Call]) -> None:
        self.seen += [call for call in calls if not call.name.startswith(NOTE)]


def portable(limits: Limits) -> Limits:
    """Without the deadline, which is a reading of this machine's clock."""
    return Limits(**{name: value for name, value in vars(limits).items() if name != "deadline"})


def call_on(pool: Pool, function: Callable[..., R], *args: Any) -> R:
    """One call of a function, wherever the pool has room."""
    return in_order(pool, lambda seat, given: function(*given), [args])[0]


def map_forks(
    graph: Graph, work: Callable[[Graph, T], R], tasks: Mapping[str, T], pool: Pool
) -> dict[str, R | EngineError]:
    """Run `work(fork, task)` on a fork for each task, with the pool's models, and return what each gave or raised.

    Each fork whose work ends well comes back as a branch with its task's name, ready for `graph.merge(name)`.
    """
    for name in tasks:
        check_name(name)
    if taken := tasks.keys() & graph.branches().keys():
        raise InputError(f"there is already a branch `{min(taken)}`", hint="choose another name")
    limits, replay = portable(graph.limits), graph.replay

    def on_fork(seat: Seat, task: T) -> tuple[R | EngineError, Snapshot | None]:
        with Graph(model=seat.models, limits=limits, replay=replay, record=DeskRecord(seat)) as fork:
            try:
                internals.adopt(fork, start, check=False)
                return work(fork, task), internals.snapshot(fork)
            except EngineError as error:
                vars(error).pop("explanation", None)  # It belongs to the fork.
                return error, None

    with graph.at(graph.revision) as view:
        start = internals.snapshot(view)
        finished = dict(zip(tasks, in_order(pool, on_fork, list(tasks.values()), internals.record(graph)), strict=True))
        for name, (_, snapshot) in finished.items():
            if snapshot:
                with view.fork(name) as fork:
                    internals.adopt(fork, snapshot, check=False, message=f"the work on {name}")
    return {name: result for name, (result, _) in finished.items()}
