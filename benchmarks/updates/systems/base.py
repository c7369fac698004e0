"""What the harness asks of a system."""

from __future__ import annotations

import abc
import hashlib
import math
import time
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from benchmarks.updates.facts import Update


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def digest(atoms: Iterable[str]) -> str:
    listed = sorted(atoms)
    return f"{len(listed):,} atoms, {hashlib.sha256(' '.join(listed).encode()).hexdigest()[:12]}"


def named(atoms: Iterable[str], names: Collection[str]) -> list[str]:
    wanted = set(names)
    return [atom for atom in atoms if atom.partition("(")[0] in wanted]


class System(abc.ABC):
    @abc.abstractmethod
    def load(self, path: Path) -> None:
        """Read rules and facts, and derive all that follows."""

    @abc.abstractmethod
    def prepare(self, update: Update) -> Callable[[], object]:
        """The work to time: make the update, and bring the derived atoms up to date."""

    @abc.abstractmethod
    def atoms(self) -> Iterable[str]:
        """The derived atoms, as clingo writes them."""

    def defer(self, update: Update) -> None:
        """Make an update that is not timed, as cheaply as possible."""
        self.prepare(update)()

    def start(self, path: Path, derived: dict[str, int]) -> float:
        self.derived = derived
        return timed(lambda: self.load(path))

    def apply(self, updates: list[Update], allowance: float = math.inf) -> list[float]:
        """Make all the updates, and time them until `allowance` seconds are spent."""
        seconds = []
        for update in updates:
            if allowance > 0:
                seconds.append(timed(self.prepare(update)))
                allowance -= seconds[-1]
            else:
                self.defer(update)
        return seconds

    def digest(self) -> str:
        return digest(self.atoms())
