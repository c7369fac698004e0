"""The three measurements. Each has a server to itself."""

from __future__ import annotations

import contextlib
import http.client
import itertools
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from benchmarks.memory import resident_mb
from benchmarks.serving.client import ITEMS, Client, Server, query, started
from engine import Graph

MOST_RATIO = 3
MOST_GROWTH = 0.05
_WARM_UP = 20
_BLOCK = 20
_SAMPLES = 10
_MEMORY_CLIENTS = 4


class Finding(NamedTuple):
    what: str
    figure: str
    met: bool


def latency(db: Path, reads: int) -> list[Finding]:
    """One client. The kinds take turns in short blocks, so that all meet the same noise."""
    times: dict[str, list[float]] = {"empty": [], "repeated": [], "new": []}
    with started(db) as server, contextlib.closing(Client(server)) as client:
        for start in range(-_WARM_UP, reads, _BLOCK):
            # A revision empties the cache, so that the reads of the last kind are all misses.
            client.tell(f"level(0, {start + _WARM_UP + 2})")
            client.send(query("valid(0)"))
            paths = {
                "empty": ["/empty"] * _BLOCK,
                "repeated": [query("valid(0)")] * _BLOCK,
                "new": [query(f"valid({1 + (start + n) % (ITEMS - 1)})") for n in range(_BLOCK)],
            }
            for kind, block in paths.items():
                for path in block:
                    began = time.perf_counter()
                    client.send(path)
                    times[kind] += [time.perf_counter() - began] * (start >= 0)
    empty, repeated, new = (statistics.median(each) * 1000 for each in times.values())
    return [
        Finding(what, f"{ms:.2f} ms, {ms / empty:.2f}x an empty route's {empty:.2f} ms", ms <= MOST_RATIO * empty)
        for what, ms in (("A read, repeated", repeated), ("A read, for the first time since a revision", new))
    ]


@dataclass
class _Tally:
    requests: int = 0
    errors: list[str] = field(default_factory=list)
    written: dict[tuple[int, int], int] = field(default_factory=dict)
    """The revision of each write that was acknowledged."""


def _work(server: Server, name: int, deadline: float) -> _Tally:
    tally = _Tally()
    with contextlib.closing(Client(server)) as client:
        for n in itertools.takewhile(lambda n: not n or time.monotonic() < deadline, itertools.count()):
            tally.requests += 4
            try:
                tally.written[name, n] = client.tell(f"note({name}, {n})")
                said = f"Client {name} says {n % 10}."
                if not (client.holds(f"noted({name}, {n})") and client.chat(said) == said):
                    tally.errors.append(f"client {name} got a wrong answer in round {n}")
                client.send(f"/api/why?atom=valid({n % ITEMS})")
            except (OSError, http.client.HTTPException) as error:
                tally.errors.append(repr(error))
                client.close()
    return tally


def load(db: Path, clients: int, seconds: float) -> list[Finding]:
    """Each client writes a new fact, reads its consequence, asks for a completion and for a proof, without a pause."""
    with started(db) as server, ThreadPoolExecutor(clients) as threads:
        deadline = time.monotonic() + seconds
        tallies = list(threads.map(lambda name: _work(server, name, deadline), range(clients)))
    written = {note: revision for tally in tallies for note, revision in tally.written.items()}
    errors, requests = [error for tally in tallies for error in tally.errors], sum(each.requests for each in tallies)
    with Graph(db, read_only=True) as graph:
        lost = written.keys() - {(row["C"], row["N"]) for row in graph.query("noted(C, N)")}
    figure = f"{requests:,} requests, {len(errors)} errors; {len(written):,} writes, {len(lost)} lost after a kill"
    sound = not errors and not lost and len(set(written.values())) == len(written) > 0
    return [Finding(f"{clients} clients for {seconds:g} s", "; ".join([figure, *errors[:1]]), sound)]


def _mixed(server: Server, numbers: range) -> None:
    """The beliefs stay as many, while every write, completion and query brings text that was never seen."""
    with contextlib.closing(Client(server)) as client:
        for n in numbers:
            match n // _MEMORY_CLIENTS % 20:
                case 0 | 10:
                    client.tell(f"level({n % ITEMS}, {n + 2})")
                case 5:
                    client.chat(f"Say {n}.")
                case 15:
                    client.send(f"/api/why?atom=valid({n % ITEMS})")
                case _:
                    client.holds(f"level({n % ITEMS}, {n})")


def memory(db: Path, requests: int) -> list[Finding]:
    """The server with its clingo processes. Flat means that the second half peaks at most 5% above the first."""
    sizes, marks = [], [requests * step // _SAMPLES for step in range(_SAMPLES + 1)]
    with started(db) as server, ThreadPoolExecutor(_MEMORY_CLIENTS) as threads:
        for first, last in itertools.pairwise(marks):
            shares = [range(first + place, last, _MEMORY_CLIENTS) for place in range(_MEMORY_CLIENTS)]
            list(threads.map(lambda numbers: _mixed(server, numbers), shares))
            sizes.append(resident_mb(server.pid))
    growth = max(sizes[_SAMPLES // 2 :]) / max(sizes[: _SAMPLES // 2]) - 1
    figure = f"{growth:+.1%}; after each tenth: {' '.join(f'{size:.0f}' for size in sizes)} MB"
    return [Finding(f"Memory over {requests:,} requests", figure, growth <= MOST_GROWTH)]
