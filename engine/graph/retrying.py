"""Deciding on one revision and writing on the same, while other processes write too."""

import contextlib
from collections.abc import Callable
from typing import TypeVar

from engine import Graph
from engine.errors import MovedError

T = TypeVar("T")

_ATTEMPTS = 20


def on_newest(graph: Graph, work: Callable[[int], T]) -> T:
    """Run `work(revision)`, which commits with `transaction(on=revision)`; and again if another writer came first."""
    for _ in range(_ATTEMPTS - 1):
        with contextlib.suppress(MovedError):
            return work(graph.revision)
    return work(graph.revision)
