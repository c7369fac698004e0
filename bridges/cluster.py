"""A pool on Dask distributed.

Dask schedules the tasks, and runs one again if its worker dies. What a task asks of the desk, and the reply, go through
Dask's queues, so a worker needs no file of the process that handed the work out.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
import logging
import os
import pickle
import queue
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Self, TypeVar

from bridges.extras import needs_extra
from engine.errors import EngineError, InputError, LedgerError, LimitError
from engine.externals.model import Model
from engine.graph.pools import Lost, Seat

with needs_extra("cluster", "--cluster"):
    import cloudpickle
    import dask
    import distributed
    from distributed.comm.core import CommClosedError

T = TypeVar("T")
R = TypeVar("R")
Models = Callable[[], Mapping[str, Model]]

_CONNECT_SECONDS = 20
_NO_WORKER_SECONDS = 60
_POLL_SECONDS = 2
_WINDOW = 1000
"""How many tasks the scheduler has at once."""


class Cluster:
    """`where` is `local`, for `workers` processes on this machine, or the address of a scheduler.

    `models` is a function that opens the models. Each worker calls it once, and keeps what it gives.
    """

    def __init__(self, where: str = "local", *, workers: int | None = None, models: Models = dict) -> None:
        if workers is not None and (where != "local" or workers < 1):
            raise InputError("--workers takes a number from 1, and goes with --cluster local")
        self._models = cloudpickle.dumps(models)
        with contextlib.ExitStack() as stack:
            # A task is as large as its work needs, and the user can do nothing about Dask's warning.
            stack.enter_context(dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}))
            target = self._start(stack, workers) if where == "local" else where
            try:
                client = distributed.Client(target, timeout=_CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError, TypeError) as error:
                hint = "give `local`, or the address that `dask scheduler` prints, such as tcp://host:8786"
                raise InputError(f"no Dask scheduler answers at {where}: {error}", hint=hint) from None
            self.client: Any = stack.enter_context(client)
            self._stack = stack.pop_all()

    @staticmethod
    def _start(stack: contextlib.ExitStack, workers: int | None) -> Any:
        """Dask always opens an HTTP port. Here it is on the loopback, and has no routes."""
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        workers = workers or cores
        settings = {
            "distributed.scheduler.http.routes": [],
            "distributed.worker.http.routes": [],
            "distributed.worker.profile.enabled": False,
            "distributed.logging.distributed": "critical",
        }
        stack.enter_context(dask.config.set(settings))
        threads = os.environ.get("OMP_THREAD_LIMIT") or str(max(1, cores // workers))
        cluster = distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            memory_limit=0,  # A mapped model counts as memory, and Dask would pause the worker for it.
            local_directory=stack.enter_context(
                tempfile.TemporaryDirectory(prefix="tenet-", ignore_cleanup_errors=True)
            ),
            silence_logs=logging.CRITICAL,
            env={"OMP_THREAD_LIMIT": threads},
        )
        return stack.enter_context(cluster)

    def close(self) -> None:
        self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def map(self, work: Callable[[Seat, T], R], tasks: Sequence[T], desk: object) -> Iterator[tuple[int, R | Lost]]:
        try:
            yield from self._map(work, tasks, desk)
        except CommClosedError:
            raise _gone() from None

    def _map(self, work: Callable[[Seat, T], R], tasks: Sequence[T], desk: object) -> Iterator[tuple[int, R | Lost]]:
        client, name = self.client, f"tenet-{uuid.uuid4().hex}"
        events: queue.SimpleQueue[Any] = queue.SimpleQueue()
        inbox = distributed.Queue(name, client)
        listener = threading.Thread(target=_listen, args=(inbox, events), daemon=True)
        listener.start()
        # A task, and not scattered data, so that Dask can make it again when the workers that held it are gone.
        shared = client.submit(bytes, cloudpickle.dumps(work), key=f"work-{name}")
        waiting, running = enumerate(tasks), dict[Any, int]()
        replies = functools.cache(lambda seat: stack.enter_context(contextlib.closing(distributed.Queue(seat, client))))
        with contextlib.ExitStack() as stack:
            stack.callback(self._end, name, inbox, listener, running)
            while True:
                for place, task in itertools.islice(waiting, _WINDOW - len(running)):
                    arguments = name, self._models, shared, cloudpickle.dumps(task)
                    future = client.submit(_perform, *arguments, key=(name, place), priority=-place)
                    running[future] = place
                    future.add_done_callback(events.put)
                if not running:
                    return
                event = self._next(events)
                if isinstance(event, bytes):
                    seat, number, method, args = pickle.loads(event)
                    replies(seat).put(pickle.dumps((number, *_tried(getattr(desk, method), *args))))
                else:
                    yield running.pop(event), _result(event)

    def _next(self, events: queue.SimpleQueue[Any]) -> Any:
        unmanned = 0
        while unmanned < _NO_WORKER_SECONDS:
            with contextlib.suppress(queue.Empty):
                return events.get(timeout=_POLL_SECONDS)
            if self.client.status != "running":
                raise _gone()
            unmanned = 0 if self.client.nthreads() else unmanned + _POLL_SECONDS
        hint = "start some with `dask worker ADDRESS`; the same command then goes on from here"
        raise LimitError(f"the cluster has had no worker for {_NO_WORKER_SECONDS} seconds", hint=hint)

    def _end(self, name: str, inbox: Any, listener: threading.Thread, running: Mapping[Any, int]) -> None:
        if self.client.status == "running":
            with contextlib.suppress(OSError):
                self.client.cancel(list(running))
                inbox.put(None)
                listener.join(_CONNECT_SECONDS)
                inbox.close()


def _gone() -> LimitError:
    return LimitError("the cluster's scheduler is gone", hint="the same command goes on from here")


def _listen(inbox: Any, events: queue.SimpleQueue[Any]) -> None:
    with contextlib.suppress(Exception):  # The scheduler is gone, which `map` finds out for itself.
        while (message := inbox.get()) is not None:
            events.put(bytes(message))


def _tried(function: Callable[..., Any], *args: Any) -> tuple[Any, EngineError | None]:
    """Tenet's errors travel as values, so that no worker logs them as crashes."""
    try:
        return function(*args), None
    except EngineError as error:
        vars(error).pop("explanation", None)
        return None, error


def _result(future: Any) -> Any:
    try:
        value, error = pickle.loads(future.result())
    except distributed.KilledWorker:
        return Lost("every worker that took it has died")
    except ImportError as missing:
        raise EngineError(f"a worker lacks a module: {missing}", hint="install the same Tenet on each") from None
    except distributed.CancelledError:
        raise _gone() from None
    finally:
        future.release()
    if error:
        raise error
    return value


# On a worker


class _Station:
    """What a worker keeps between tasks: its models, and for each thread the seat of the last `map`."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.opener, self.models = b"", dict[str, Model]()
        self.places: dict[int, _Place] = {}


class _Place:
    def __init__(self, name: str, models: Mapping[str, Model], work: bytes) -> None:
        self.name, self.work = name, pickle.loads(work)
        self._worker = distributed.get_worker()
        self.seat = Seat(str(self._worker.address), models, self._ask)
        self._numbers = itertools.count()
        self._queues: tuple[Any, Any] | None = None
        self.task: Any = None

    def close(self) -> None:
        self.seat.close()
        for each in self._queues or ():
            each.close()

    def _ask(self, method: str, *args: Any) -> Any:
        if not self._queues:
            client = self._worker.client
            self._queues = distributed.Queue(self.name, client), distributed.Queue(None, client)
        (inbox, replies), asked = self._queues, next(self._numbers)
        inbox.put(pickle.dumps((replies.name, asked, method, args)))
        # Dask cancels the tasks of a client that has gone, but cannot stop one that is running.
        while getattr(self._worker.state.tasks.get(self.task), "state", "cancelled") != "cancelled":
            with contextlib.suppress(TimeoutError):
                number, value, error = pickle.loads(replies.get(timeout=_POLL_SECONDS))
                if number == asked:
                    if error:
                        raise error
                    return value
        raise LedgerError("the process that has the ledger is gone")


def _perform(name: str, opener: bytes, work: bytes, task: bytes) -> bytes:
    worker = distributed.get_worker()
    station = vars(worker).setdefault("tenet_station", _Station())

    def perform() -> Any:
        with station.lock:
            if station.opener != opener:
                station.models, station.opener = pickle.loads(opener)(), opener
            models = station.models
        place = station.places.get(thread := threading.get_ident())
        if not place or place.name != name:
            if place:
                station.places.pop(thread).close()
            place = station.places[thread] = _Place(name, models, work)
        place.task = worker.get_current_task()
        return place.work(place.seat, pickle.loads(task))

    return bytes(cloudpickle.dumps(_tried(perform)))
