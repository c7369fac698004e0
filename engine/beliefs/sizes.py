"""Decide from the data which arithmetic clingo can do itself. Its integers have 32 bits, and it wraps in silence."""

from __future__ import annotations

import functools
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


def _rules_of(aggregation: Aggregation) -> list[s.Rule]:
    """For each element, a rule whose head has the element's tuple."""
    at = aggregation.value.at
    return [
        s.Rule(s.Pred("", each.terms or (), at=at), (*aggregation.context, *each.condition), at=at)
        for each in aggregation.elements
    ]


class Fit:
    """How a stratum is to be compiled."""

    def __init__(self, narrow: bool) -> None:
        self.narrow = narrow
        """Whether clingo can do its arithmetic. If not, the host derives it."""
        self.folded = False
        """Whether the host folds its aggregate."""
        self.assumed: float | None = None
        """If set, it is narrow only while its atoms stay within this bound."""


class Sizes:
    """Bounds for one pass: measured where a table is final, and estimated for what the present stage derives."""

    def __init__(self, tables: Family, told: Family) -> None:
        self._tables, self._told = tables, told
        self._rough: dict[str, float] = {}
        self._columns: dict[tuple[str, int], float] = {}
        self._estimated: dict[str, float] = {}

    def next_stage(self) -> None:
        self._estimated.clear()

    def is_wide(self, signature: str) -> bool:
        """A look at some atoms of a final table, for a guess at its cost."""
        return bound_of(self._tables[signature].some(1)) == WIDE

    def _whole(self, signature: str, place: int = 0) -> float:
        if signature in self._estimated:
            return self._estimated[signature]
        if signature not in self._rough:
            self._rough[signature] = bound_of(self._tables[signature].atoms())
        return self._rough[signature]

    def _column(self, signature: str, place: int) -> float:
        if signature in self._estimated:
            return self._whole(signature)
        if (signature, place) not in self._columns:
            atoms, arity = self._tables[signature].atoms(), arity_of(signature)
            for index, texts in enumerate(columns(atoms, range(arity))):
                self._columns[signature, index] = _largest(texts)
        return self._columns[signature, place]

    def fit(self, stratum: Stratum, hopeful: bool) -> Fit | None:
        """None if it should wait for the next stage, where what it reads can be measured."""
        rules = stratum.rules or _rules_of(stratum.aggregations[0])
        told = max(bound_of(self._told[head].atoms()) for head in stratum.heads)
        if not stratum.aggregations and not any(any(_operations(rule)) for rule in rules):
            written = [magnitude(number, {}) for number in s.find(s.Num, *rules)]
            self._estimated |= dict.fromkeys(stratum.heads, max([told, *written, *map(self._whole, stratum.reads)]))
            return Fit(True)
        for bounds in (self._whole, self._column):
            ranges = Ranges(stratum.rules, functools.partial(_bound, stratum, told, bounds))
            fit = Fit(_is_narrow(rules, ranges))
            fit.folded = any(self._value_bound(each, rules, ranges) == WIDE for each in stratum.aggregations)
            if fit.narrow and not fit.folded:
                break
        else:
            if not self._estimated.keys().isdisjoint(stratum.reads):
                return None
            if hopeful and stratum.recursive and likely_endless(rules, dict.fromkeys(stratum.heads, 0)):
                return self._assume(stratum, told)
            return fit
        for head in stratum.heads:
            self._estimated[head] = max([ranges.column(head, place) for place in range(arity_of(head))], default=0)
        for each in stratum.aggregations:
            self._estimated[each.value.signature] = self._value_bound(each, rules, ranges, keys=True)
        return fit

    def _assume(self, stratum: Stratum, told: float) -> Fit:
        """A recursion that computes has no bound in advance. So take one, and see afterwards whether it held."""
        for limit in (limit for limit in _ASSUMED if limit > told):
            ranges = Ranges((), functools.partial(_bound, stratum, limit, self._column))
            if _is_narrow(stratum.rules, ranges):
                fit = Fit(True)
                fit.assumed = limit
                self._estimated |= dict.fromkeys(stratum.heads, limit)
                return fit
        return Fit(False)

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


def _largest(texts: list[str]) -> float:
    try:
        largest = max(map(abs, map(int, set(texts))), default=0)
    except ValueError:
        return bound_of(texts)
    return WIDE if largest > SMALL else largest


def _bound(stratum: Stratum, own: float, others: Bounds, signature: str, place: int) -> float:
    return own if signature in stratum.heads else others(signature, place)


def _is_narrow(rules: Sequence[s.Rule], ranges: Ranges) -> bool:
    for rule in rules:
        known = ranges.variables(rule.body, Scope(rule), {})
        for node in _operations(rule):
            # gringo counts one past the end of an interval, so at its largest integer it wraps and never stops.
            if magnitude(node, known) + (isinstance(node, s.Operation) and node.op == "..") > SMALL:
                return False
    return True
