"""Tenet, through its public API."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

from benchmarks.cpu import Time, clocked
from benchmarks.updates.facts import Fact, Update
from benchmarks.updates.systems.base import System, named, timed
from engine import Graph, Limits

# The harness has its own time limit, and reports memory instead of bounding it.
_LIMITS = Limits(seconds=86_400, memory_mb=2**20, file_mb=2**12)


class Tenet(System):
    _ledger: Path | None = None
    _sync: Literal["full", "normal"] = "full"

    def use_ledger(self, path: Path, sync: Literal["full", "normal"]) -> None:
        self._ledger, self._sync = path, sync

    def _open(self, path: Path | None = None) -> None:
        self._graph = Graph(self._ledger, limits=_LIMITS, sync=self._sync)
        if path:
            self._graph.load(path)
        # A graph derives nothing until it is read.
        name, arity = next(iter(self.derived.items()))
        self._graph.holds(str(Fact(name, (0,) * arity)))

    def load(self, path: Path) -> None:
        self._open(path)

    def reopen(self, derived: dict[str, int]) -> float:
        self.derived = derived
        return timed(self._open)

    def close(self) -> None:
        self._graph.close()

    def prepare(self, update: Update) -> Callable[[], object]:
        if update.new:  # The key supersedes the old value.
            return functools.partial(self._graph.tell, str(update.new))
        return functools.partial(self._graph.retract, str(update.old))

    def atoms(self) -> Iterator[str]:
        for name, arity in self.derived.items():
            for row in self._graph.query(f"{name}({','.join(f'X{n}' for n in range(arity))})"):
                yield str(Fact(name, tuple(row[f"X{n}"] for n in range(arity))))


class Running:
    """A graph on a ledger file. Each step ends with a read, so that no work can be put off."""

    def _step(self, work: Callable[[], object]) -> Time:
        return clocked(lambda: (work(), self._graph.holds(self._probe)))

    def start(self, ledger: Path, files: list[Path], probe: str) -> Time:
        def load() -> None:
            self._graph = Graph(ledger, limits=_LIMITS, sync="normal")
            self._graph.load(*files)

        self._probe = probe
        return self._step(load)

    def change(self, updates: list[Update]) -> Time:
        old, new = ([str(fact) for fact in side if fact] for side in zip(*updates, strict=True))

        def both() -> None:
            with self._graph.transaction():
                self._graph.retract(old)
                self._graph.tell(new)

        if old and new:
            return self._step(both)
        return self._step(lambda: self._graph.tell(new) if new else self._graph.retract(old))

    def add(self, rule: str) -> Time:
        return self._step(lambda: self._graph.load_text(rule))

    def named(self, names: list[str]) -> list[str]:
        return named(map(str, self._graph.atoms()), names)
