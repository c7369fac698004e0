"""The cost of recall in a ledger of made-up deliberations, at two sizes."""

from __future__ import annotations

import contextlib
import itertools
import random
import statistics
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from engine import Atom, Graph, Id, Limits
from engine.reasoning.council import Council

_WORDS = [f"w{number}" for number in range(20_000)]
_ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))
_BATCH = 500


class Cost(NamedTuple):
    size: int
    warm_ms: float
    """The median CPU time of one recall."""
    cold_ms: float
    """The same, with opening the ledger and the index, as a command does."""
    found: float
    """How often a question with two words left out recalls its own deliberation among the first five."""


def _sentence(generator: random.Random) -> list[str]:
    return generator.choices(_WORDS, cum_weights=_ZIPF, k=8)


def _question(words: Sequence[str]) -> str:
    """Two words are in every question, and the rest follow Zipf's law."""
    return f"Should the company approve {' '.join(words)}?"


def _deliberation(number: int, words: Sequence[str], claim: Sequence[str]) -> list[Atom]:
    d, seat, yes = Id(f"d{number}"), Id("analyst"), Id("yes")
    rows: list[tuple[object, ...]] = [
        ("question", _question(words), "2025-01-01"),
        ("position", yes, "yes"),
        ("seat", seat, 0.5),
        ("given", 1, "A fact."),
        ("stance", seat, yes),
        ("claim", seat, yes, " ".join(claim)),
        ("cites", seat, Id("claim"), Atom("given", d, 1)),
        ("confidence", seat, 0.7),
        ("consulted",),
        ("closed",),
    ]
    return [Atom(f"council_{name}", d, *args) for name, *args in rows]


def _fill(path: Path, size: int, queries: int) -> list[tuple[str, str]]:
    """Returns questions to ask, each with the deliberation that it is taken from."""
    generator = random.Random(0)
    asked = [_sentence(generator) for _ in range(size)]
    with (
        Graph(path, sync="normal", limits=Limits(seconds=600, memory_mb=8192)) as graph,
        Council(graph, path) as council,
    ):
        council.found()
        council.tick("2025-01-01")
        for start in range(0, size, _BATCH):
            batch = enumerate(asked[start : start + _BATCH], start + 1)
            graph.tell([fact for n, words in batch for fact in _deliberation(n, words, _sentence(generator))])
            council.deliberations(0)
    return [(_question(generator.sample(asked[n], 6)), f"d{n + 1}") for n in generator.choices(range(size), k=queries)]


def measure(folder: Path, sizes: Sequence[int], queries: int) -> list[Cost]:
    """The sizes take turns, so that a busy machine slows all alike."""
    paths = [folder / f"{place}.db" for place in range(len(sizes))]
    questions = [_fill(path, size, queries) for path, size in zip(paths, sizes, strict=True)]
    samples: list[list[tuple[float, float, bool]]] = [[] for _ in sizes]
    with contextlib.ExitStack() as stack:
        councils = [stack.enter_context(Council(stack.enter_context(Graph(path)), path)) for path in paths]
        for turn, place in itertools.product(range(queries), range(len(sizes))):
            question, wanted = questions[place][turn]
            start = time.process_time()
            found = councils[place].recall(question)
            middle = time.process_time()
            with Graph(paths[place]) as graph, Council(graph, paths[place]) as council:
                council.recall(question)
            hit = wanted in [each.id for each in found]
            samples[place].append((1000 * (middle - start), 1000 * (time.process_time() - middle), hit))
    columns = [list(zip(*rows, strict=True)) for rows in samples]
    return [
        Cost(size, statistics.median(warm), statistics.median(cold), statistics.fmean(hits))
        for size, (warm, cold, hits) in zip(sizes, columns, strict=True)
    ]
