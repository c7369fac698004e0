"""Compare the answer sets of a grounded program with a former one, and find the nearest that costs no more."""

from __future__ import annotations

import time
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from clingo import Control, Model

from engine.solver.symbols import to_lines

_STRATEGIES = [("usc", False), ("usc", True), ("bb", True), ("bb", False)]
"""Cores find a few moves at once, and nothing until they are done; descent always has something to show.

With True, the search stays between the best so far and the former answer set: what they share does not move.
"""
_CONFLICTS = 20_000
"""For each strategy. Counting conflicts, where one might count seconds, gives the same answer on every machine."""
_WORK = 200_000_000
"""Conflicts cost more in a larger program, so there their number times that of the atoms stays below this."""
_LARGEST_SUM = 2**31 - 2


class Nearest(NamedTuple):
    atoms: list[str]
    costs: dict[int, int]
    proved: bool


class Former:
    """`guessed` are the signatures whose atoms the solver decides. The rest follow, and do not count as moves."""

    def __init__(self, control: Control, atoms: list[str], signatures: Sequence[str], guessed: Collection[str]) -> None:
        self._control = control
        self._atoms = set(atoms)
        self.literals: dict[str, int] = {}
        self._guessed: list[str] = []
        for signature in signatures:
            name, _, arity = signature.partition("/")
            found = control.symbolic_atoms.by_signature(name.lstrip("-"), int(arity), not name.startswith("-"))
            pairs = [(atom.symbol, literal) for atom in found if (literal := atom.literal)]
            texts = to_lines([symbol for symbol, _ in pairs])
            self.literals.update(zip(texts, (literal for _, literal in pairs), strict=True))
            self._guessed += texts if signature in guessed else ()

    def _kept(self, atom: str) -> int:
        return self.literals[atom] if atom in self._atoms else -self.literals[atom]

    def assumptions(self) -> list[int] | None:
        """Those that admit the former answer set alone. None if one of its atoms can no longer be derived."""
        return list(map(self._kept, self.literals)) if self._atoms <= self.literals.keys() else None

    def _distance(self, atoms: list[str]) -> int:
        true = set(atoms)
        return sum((atom in true) != (atom in self._atoms) for atom in self._guessed)

    def nearest(
        self,
        atoms: list[str],
        costs: dict[int, int],
        levels: Mapping[int, list[tuple[int, int]]],
        assumed: list[int],
        deadline: float,
    ) -> Nearest:
        """Improve on an answer set. The program's own objective is spent afterwards."""
        control, distance = self._control, self._distance(atoms)
        best = Nearest(atoms, costs, proved=not distance)
        if best.proved:
            return best
        above = self._aim_at_distance(costs, levels)

        def take(model: Model) -> None:
            nonlocal best, distance
            found = {p: sum(weight for one, weight in levels.get(p, ()) if model.is_true(one)) for p in costs}
            best, distance = Nearest(to_lines(model.symbols(shown=True)), found, False), model.cost[-1]

        configuration: Any = control.configuration
        configuration.solve.models = 0
        configuration.solve.solve_limit = max(100, min(_CONFLICTS, _WORK // len(self.literals)))
        configuration.solver.opt_heuristic = "sign"
        for strategy, between in _STRATEGIES:
            if (left := deadline - time.monotonic()) <= 0:
                break
            true = set(best.atoms)
            shared = [self._kept(a) for a in self._guessed if between and (a in true) == (a in self._atoms)]
            configuration.solver.opt_strategy = strategy
            configuration.solve.opt_mode = ",".join(map(str, ["opt", *above, distance - 1]))
            with control.solve(assumed + shared, async_=True) as handle:
                if not handle.wait(left):
                    handle.cancel()
                result = handle.get()
                if result.satisfiable and (model := handle.last()):
                    take(model)
            if result.exhausted and not result.interrupted and not between:
                return best._replace(proved=True)
        return best

    def _aim_at_distance(self, costs: dict[int, int], levels: Mapping[int, list[tuple[int, int]]]) -> list[int]:
        """Turn the costs into constraints, so that they need no second proof. Returns those that stay as costs."""
        fits = all(sum(abs(weight) for _, weight in terms) < _LARGEST_SUM for terms in levels.values())
        if fits:
            self._control.remove_minimize()
        with self._control.backend() as backend:
            for priority, cost in costs.items() if fits else ():
                terms = levels.get(priority, [])
                least = sum(weight for _, weight in terms if weight < 0)
                positive = [(one if weight > 0 else -one, abs(weight)) for one, weight in terms if weight]
                backend.add_weight_rule([], cost - least + 1, positive)
            moves = [(-self._kept(atom), 1) for atom in self._guessed]
            backend.add_minimize(0 if fits else min(costs, default=0) - 1, moves)
        return [] if fits else list(costs.values())
