"""clingo, solving afresh and in multi-shot mode. No model is read while the clock runs."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import clingo

from benchmarks.cpu import Time, clocked
from benchmarks.updates.facts import Fact, Update
from benchmarks.updates.systems.base import System, named


class _Clingo(System):
    _control: clingo.Control

    def load(self, path: Path) -> None:
        self._path = path
        self._control = clingo.Control(["--warn=none"])
        self._control.load(str(path))
        self._control.ground([("base", [])])
        self._control.solve()

    def atoms(self) -> list[str]:
        with self._control.solve(yield_=True) as models:
            return [str(symbol) for symbol in next(iter(models)).symbols(shown=True)]


class Resolve(_Clingo):
    """Edits its file, which has one statement a line, and solves it again. The edit is not timed."""

    def __init__(self) -> None:
        self._edits: dict[str, bool] = {}

    def defer(self, update: Update) -> None:
        for fact, present in ((update.old, False), (update.new, True)):
            if fact:
                self._edits[f"{fact}.\n"] = present

    def prepare(self, update: Update) -> Callable[[], object]:
        self.defer(update)
        return self._rewrite()

    def _rewrite(self) -> Callable[[], object]:
        del self._control
        edited = self._path.with_suffix(".edited")
        with self._path.open() as old, edited.open("w") as new:
            new.writelines(line for line in old if line not in self._edits)
            new.writelines(line for line, present in self._edits.items() if present)
        edited.replace(self._path)
        self._edits.clear()
        return lambda: self.load(self._path)

    def atoms(self) -> list[str]:
        if self._edits:
            self._rewrite()()
        return super().atoms()


class FromScratch(Resolve):
    def solve(self, path: Path) -> Time:
        return clocked(lambda: self.load(path))

    def named(self, names: list[str]) -> list[str]:
        return named(self.atoms(), names)


class MultiShot(_Clingo):
    """Toggles `#external` atoms, and solves again without grounding."""

    def _toggles(self, update: Update) -> list[tuple[int, bool]]:
        sides = ((update.old, False), (update.new, True))
        return [(self._literal(fact), truth) for fact, truth in sides if fact]

    def _literal(self, fact: Fact) -> int:
        atom = self._control.symbolic_atoms[clingo.parse_term(str(fact))]
        if atom is None or not atom.is_external:
            raise ValueError(f"{fact} was not declared as an external")  # clingo would ignore it.
        return atom.literal

    def defer(self, update: Update) -> None:
        for literal, truth in self._toggles(update):
            self._control.assign_external(literal, truth)

    def prepare(self, update: Update) -> Callable[[], object]:
        toggles = self._toggles(update)

        def work() -> None:
            for literal, truth in toggles:
                self._control.assign_external(literal, truth)
            self._control.solve()

        return work
