"""Decide from the data which arithmetic clingo can do itself. Its integers have 32 bits, and it wraps in silence."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from engine.beliefs.strata import Stratum
from engine.language import syntax as s
from engine.language.binding import Scope, is_positive
from engine.language.dependencies import likely_endless
from engine.language.lowering import Aggregation
from engine.language.magnitudes import MOST_ELEMENTS, WIDE, Bounds, Ranges, bound_of, magnitude
from engine.terms.columns import arity_of, columns
from engine.terms.numbers import SMALL
from engine.view.view import Family

_ASSUMED = (10**9, 10**8, 10**7, 10**6, 10**4)
"""The bounds that are tried for a recursion that computes."""


def _operations(rule: s.Rule) -> Iterator[s.Node]:
    """The parts of a rule that a wide number would get wrong."""
    for node in s.find(s.Node, rule):
        if isinstance(node, s.Operation) or (isinstance(node, s.Comparison) and set(node.ops) - {"=", "!="}):
            yield node


def rules_of(aggregation: Aggregation) -> list[s.Rule]:
    """For each element, a rule whose head has the element's tuple."""
    at = aggregation.value.at
    return [
        s.Rule(s.Pred("", each.terms or (), at=at), (*aggregation.context, *each.condition), at=at)
        for each in aggregation.elements
    ]


class Fit:
    """How a stratum is to be compiled."""

    def __init__(self, ranges: Ranges | None, narrow: bool) -> None:
        self.ranges = ranges
        """None if it has nothing to rewrite."""
        self.narrow = narrow
        """Whether all its arithmetic is clingo's own."""
        self.folded = False
        """Whether the host folds its aggregate."""
        self.assumed: float | None = None
        """If set, the ranges hold only while its atoms stay within this bound."""


class Sizes:
    """Bounds for one pass: measured where a table is final, and estimated for what the present stage derives."""

    def __init__(self, tables: Family, told: Family) -> None:
        self._tables, self._told = tables, told
        self._rough: dict[str, float] = {}
        self._columns: dict[tuple[str, int], float] = {}
        self._estimated: dict[str, float] = {}

    def next_stage(self) -> None:
        self._estimated.clear()

    def _whole(self, signature: str, place: int = 0) -> float:
        if signature in self._estimated:
            return self._estimated[signature]
        if signature not in self._rough:
            self._rough[signature] = bound_of(self._tables[signature].atoms())
        return self._rough[signature]

    def _column(self, signature: str, place: int) -> float:
        if signature in self._estimated or arity_of(signature) == 1:
            return self._whole(signature)
        if (signature, place) not in self._columns:
            atoms, arity = self._tables[signature].atoms(), arity_of(signature)
            for index, texts in enumerate(columns(atoms, range(arity))):
                self._columns[signature, index] = bound_of(texts)
        return self._columns[signature, place]

    def fit(self, stratum: Stratum, hopeful: bool) -> Fit | None:
        """None if it should wait for the next stage, where what it reads can be measured."""
        rules = stratum.rules or rules_of(stratum.aggregations[0])
        told = max(bound_of(self._told[head].atoms()) for head in stratum.heads)
        if not stratum.aggregations and not any(any(_operations(r)) or any(s.find(s.Builtin, r)) for r in rules):
            written = [magnitude(number, {}) for number in s.find(s.Num, *rules)]
            if WIDE not in written:
                self._estimated |= dict.fromkeys(stratum.heads, max([told, *written, *map(self._whole, stratum.reads)]))
                return Fit(None, True)
        for bounds in (self._whole, self._column):
            fit = self._fit(stratum, rules, lambda name, place: told if name in stratum.heads else bounds(name, place))  # noqa: B023
            if fit.narrow and not fit.folded:
                break
        else:
            if not self._estimated.keys().isdisjoint(stratum.reads):
                return None
            if hopeful and stratum.recursive and likely_endless(rules, dict.fromkeys(stratum.heads, 0)):
                fit = self._assume(stratum, rules, told) or fit
        assert fit.ranges
        for head in stratum.heads:
            places = range(arity_of(head))
            self._estimated[head] = max([fit.ranges.column(head, place) for place in places], default=0)
        if stratum.aggregations:
            self._estimated[stratum.heads[0]] = self._value_bound(stratum.aggregations[0], rules, fit.ranges, keys=True)
        return fit

    def _fit(self, stratum: Stratum, rules: Sequence[s.Rule], bounds: Bounds) -> Fit:
        ranges = Ranges(rules if stratum.rules else (), bounds)
        fit = Fit(ranges, _is_narrow(rules, ranges))
        if stratum.aggregations:
            fit.folded = self._value_bound(stratum.aggregations[0], rules, ranges) == WIDE
        return fit

    def _assume(self, stratum: Stratum, rules: Sequence[s.Rule], told: float) -> Fit | None:
        for limit in (limit for limit in _ASSUMED if limit > told):
            ranges = Ranges((), lambda name, place: limit if name in stratum.heads else self._column(name, place))  # noqa: B023
            if _is_narrow(rules, ranges) and all(size < WIDE for rule in rules for *_, size in ranges.derived(rule)):
                fit = Fit(ranges, True)
                fit.assumed = limit
                return fit
        return None

    def _value_bound(
        self, aggregation: Aggregation, rules: Sequence[s.Rule], ranges: Ranges, keys: bool = False
    ) -> float:
        function, total = aggregation.function, 0.0
        for rule, element in zip(rules, aggregation.elements, strict=True):
            known = ranges.variables(rule.body, Scope(rule), {})
            weight = magnitude(element.terms[0], known) if element.terms else 0
            if function == "#count":
                total = MOST_ELEMENTS
            elif function in ("#min", "#max"):
                total = max(total, weight)
            elif weight:
                total += weight * self._most_tuples(element, aggregation)
        if keys:
            rule = s.Rule(None, aggregation.context, at=aggregation.value.at)
            known = ranges.variables(rule.body, Scope(rule), {})
            total = max([total, *(magnitude(key, known) for key in aggregation.keys)])
        return total if total < SMALL else WIDE

    def _most_tuples(self, element: s.Element, aggregation: Aggregation) -> float:
        """A bound for one group: no more than an atom has rows, if that atom gives all the variables."""
        needed = set(s.variables(*element.terms or ())) - set(s.variables(*aggregation.keys))
        if any(operation.op == ".." for operation in s.find(s.Operation, element)):
            return math.inf
        sizes = [
            len(self._tables[atom.signature])
            for atom in element.condition
            if isinstance(atom, s.Pred) and is_positive(atom) and atom.signature not in self._estimated
            if needed <= {arg.name for arg in atom.args if isinstance(arg, s.Var)}
        ]
        return max(1, min(sizes, default=math.inf)) if needed else 1


def _is_narrow(rules: Sequence[s.Rule], ranges: Ranges) -> bool:
    for rule in rules:
        known = ranges.variables(rule.body, Scope(rule), {})
        if any(magnitude(node, known) == WIDE for node in _operations(rule)):
            return False
    return True
