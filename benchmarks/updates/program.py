"""A program at real size: its facts, the changes to make, and its files for Tenet and for clingo."""

from __future__ import annotations

import itertools
import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.updates.facts import Fact, Update
from benchmarks.updates.systems.base import named
from benchmarks.updates.workloads import Rules

CHANGES = 60
BATCH = 200
_TRIES = 100


def statements(facts: Iterable[Fact]) -> str:
    return "".join(f"{fact}.\n" for fact in facts)


@dataclass(frozen=True)
class Program:
    rules: Rules
    facts: list[Fact]
    changes: list[Update]
    """Single changes, to be made in order. The first is an insert."""
    batch: list[Update]
    """One change, to be made after those. It touches no fact twice."""
    asked: Fact
    """A derived relation with its first argument alone."""

    @property
    def variables(self) -> list[str]:
        return [f"X{n}" for n in range(1, self.rules.derived[self.asked.name])]

    @property
    def query(self) -> str:
        return str(Fact(self.asked.name, (*self.asked.args, *self.variables)))

    @property
    def added_rule(self) -> str:
        """It derives one atom for each answer to the query."""
        return f"{Fact('watched', (*self.asked.args, *self.variables))} :- {self.query}.\n"

    def files(self, folder: Path) -> list[Path]:
        """Write what Tenet loads."""
        path = folder / "program.lp"
        path.write_text(self.rules.keys + self.rules.asp + statements(self.facts), encoding="utf-8")
        return [path]

    def plain(self, facts: list[Fact]) -> str:
        """The program for clingo."""
        return self.rules.asp + statements(facts)

    def derived(self, atoms: Iterable[str]) -> list[str]:
        """Those of the atoms that the systems must agree on."""
        return named(atoms, self.rules.derived)

    def restate(self, atom: str) -> str:
        """One of clingo's derived atoms, as Tenet writes it."""
        return atom


def evolve(rng: random.Random, size: int, row: Callable[[int], Fact]) -> tuple[list[Fact], list[Update], list[Update]]:
    """Distinct facts, then single changes and a batch, which insert, retract and correct in turn.

    `row` draws the fact with a given number. A correction draws its last argument again.
    """
    numbers, seen = itertools.count(), set[Fact]()

    def fresh() -> tuple[int, Fact]:
        while (new := row(number := next(numbers))) in seen:
            pass
        seen.add(new)
        return number, new

    rows = [fresh() for _ in range(size)]
    untouched = rng.sample(rows, size)

    def correction() -> Update:
        for _ in range(_TRIES):
            number, old = untouched[at := rng.randrange(len(untouched))]
            if (new := Fact(old.name, (*old.args[:-1], row(number).args[-1]))) not in seen:
                seen.add(new)
                del untouched[at]
                return Update(old, new)
        return Update(untouched.pop()[1], None)  # Among few facts, none may be left that can take another value.

    kinds = itertools.cycle([lambda: Update(None, fresh()[1]), lambda: Update(untouched.pop()[1], None), correction])
    changes, batch = ([next(kinds)() for _ in range(min(most, size // 3))] for most in (CHANGES, BATCH))
    return [fact for _, fact in rows], changes, batch
