"""Fit exact weights into clasp's small integers.

The weights are known only once the program is grounded. So grounding starts with a scale of 1 and notes each weight;
if some did not fit, the scales are fitted to what was seen and the program is grounded again.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from clingo import Number, Symbol

from engine.solver.symbols import from_number, to_number
from engine.terms import numbers

_BEYOND = numbers.SMALL - 1
"""No scaled weight or sum reaches this, so it can stand for any guard that is out of reach."""


@dataclass
class _Scale:
    site: int
    factor: numbers.Number = 1
    sums: dict[object, set[tuple[numbers.Number, object]]] = field(default_factory=lambda: defaultdict(set))
    """The weighted tuples that may be added together, by group."""

    def apply(self, weight: Symbol, group: object = None, rest: object = None) -> Symbol:
        if (number := to_number(weight)) is None:
            return weight
        self.sums[number if group is None else group].add((number, rest))
        scaled = number * self.factor
        return Number(0 if numbers.is_wide(scaled) else int(scaled))

    def weights(self) -> set[numbers.Number]:
        return {weight for tuples in self.sums.values() for weight, _ in tuples}

    def fits(self) -> bool:
        largest = max(
            (sum(numbers.magnitude_of(weight) for weight, _ in tuples) for tuples in self.sums.values()), default=0
        )
        return largest * self.factor < _BEYOND and all((w * self.factor).denominator == 1 for w in self.weights())

    def best_factor(self) -> numbers.Number:
        denominator = math.lcm(*(weight.denominator for weight in self.weights()))
        return Fraction(denominator, math.gcd(*(int(weight * denominator) for weight in self.weights())) or 1)


class Scales:
    """One scale for each aggregate, and one for each priority of the costs."""

    def __init__(self) -> None:
        self._scales: dict[object, _Scale] = {}

    def _scale(self, site: int, key: object = None) -> _Scale:
        key = site if key is None else key
        return self._scales.get(key) or self._scales.setdefault(key, _Scale(site))

    def weight(self, site: int, weight: Symbol, group: Symbol | None = None, rest: Symbol | None = None) -> Symbol:
        return self._scale(site).apply(weight, group, rest)

    def cost(self, site: int, weight: Symbol, priority: Symbol) -> Symbol:
        return self._scale(site, ("priority", to_number(priority))).apply(weight)

    def limit(self, site: int, op: Symbol, guard: Symbol) -> Symbol:
        """The integer guard that decides as the exact one does."""
        if (number := to_number(guard)) is None:
            return guard
        scaled = number * self._scale(site).factor
        if op.string in ("=", "!=") and scaled.denominator != 1:
            return Number(_BEYOND)
        rounded = math.floor(scaled) if op.string in ("<=", ">") else math.ceil(scaled)
        return Number(max(-_BEYOND, min(_BEYOND, rounded)))

    def unscale(self, site: int, value: Symbol) -> Symbol:
        number = to_number(value)
        return value if number is None else from_number(Fraction(number) / self._scale(site).factor)

    def true_cost(self, priority: int, cost: int) -> str:
        scale = self._scales.get(("priority", priority))
        return numbers.write_number(Fraction(cost) / scale.factor if scale else cost)

    def bounds(self, written: Sequence[str], priorities: Iterable[int]) -> list[int]:
        """Bounds on the true costs, from the highest priority down, as bounds on the scaled ones."""
        bounds = []
        for text, priority in zip(written, sorted(priorities, reverse=True), strict=False):
            scale = self._scales.get(("priority", priority))
            scaled = Fraction(text) * (scale.factor if scale else 1)
            bounds.append(max(-(2**62), min(2**62, math.floor(scaled))))
            if bounds[-1] != scaled:  # No cost equals this bound, so the next never decides.
                break
        return bounds

    def misfits(self) -> list[int]:
        return [scale.site for scale in self._scales.values() if not scale.fits()]

    def refit(self) -> bool:
        """Fit the scales to the weights seen, and forget those. False if that changes nothing."""
        changed = False
        for scale in self._scales.values():
            if not scale.fits():
                factor = scale.best_factor()
                changed |= factor != scale.factor
                scale.factor = factor
            scale.sums.clear()
        return changed
