"""Rules that compare many rows with a few single values, such as deadlines with a clock, or amounts with their total.

When such a value changes, every instance of the rule is another, but only the rows between the old threshold and the
new one give another result. An ordered index finds those.
"""

from __future__ import annotations

import bisect
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sortedcontainers import SortedList

from engine.beliefs.clauses import Join
from engine.language import syntax as s
from engine.language.binding import is_positive
from engine.terms.columns import columns
from engine.view.evaluation import ORDERS, NoValue, as_test, is_negation, order
from engine.view.steps import Meter, Tables
from engine.view.table import Table
from engine.view.view import Changed, Family

_FEW_ROWS = 32


class _Ordered:
    """The values that a column has had, in order."""

    def __init__(self, table: Table, place: int) -> None:
        self._place, self._seen = place, set(columns(table.atoms(), [place])[0])
        self._most = 1000 + 2 * len(table)
        self.values: SortedList[tuple[Any, str]] = SortedList((order(text), text) for text in self._seen)

    def change(self, atom: str, args: list[str], rank: int | None) -> bool:
        if (text := args[self._place]) not in self._seen:
            self._seen.add(text)
            self.values.add((order(text), text))
        return len(self._seen) <= self._most


def _is_monotone(term: s.Node, name: str) -> bool:
    """Whether a term never turns round as a variable grows, given that the variable is in it once."""
    if isinstance(term, s.Var) or name not in s.variables(term):
        return True
    if not isinstance(term, s.Operation) or not (
        term.op in "+-*" or (term.op == "/" and name in s.variables(term.args[0]))
    ):
        return False
    return all(_is_monotone(arg, name) for arg in term.args)


class Threshold:
    """A test whose variables come from atoms that serve nothing else, but for one, which is a column of the rows."""

    def __init__(self, test: s.Comparison, rows: s.Pred, name: str, singles: Sequence[s.Pred]) -> None:
        self._test, self._name = test, name
        self._rows, self._place = rows.signature, list(map(str, rows.args)).index(name)
        self._singles = {atom.signature for atom in singles}
        self._others = [other for other in s.variables(test) if other != name]
        self._values = Join(singles, "", s.as_vars(self._others, test.at))
        self._computes = not any(isinstance(term, s.Var) and term.name == name for term in test.terms)

    @classmethod
    def of(cls, rule: s.Rule, own: Collection[str]) -> Threshold | None:
        tests = [
            part
            for part in rule.body
            if isinstance(part, s.Comparison) and len(part.ops) == 1 and part.ops[0] in ORDERS
        ]
        uses = Counter(var.name for var in s.find(s.Var, rule)) if tests else Counter()
        read = Counter(atom.signature for atom in s.find(s.Pred, *rule.body)) if tests else Counter()
        atoms = [
            atom for atom in rule.body if isinstance(atom, s.Pred) and is_positive(atom) and atom.signature not in own
        ]
        for test in tests:
            inside = Counter(var.name for var in s.find(s.Var, test))
            singles = [
                atom
                for atom in atoms
                if (names := s.variables(atom)) and read[atom.signature] == 1 and not any(s.find(s.Operation, atom))
                if all(inside[name] and uses[name] == inside[name] + 1 for name in names)
            ]
            rest = inside.keys() - set(s.variables(*singles))
            if (
                not singles
                or len(rest) != 1
                or any(is_negation(op) or op.op == ".." for op in s.find(s.Operation, test))
            ):
                continue
            [name] = rest
            rows = next(
                (atom for atom in atoms if any(isinstance(a, s.Var) and a.name == name for a in atom.args)), None
            )
            if rows and inside[name] == 1 and all(_is_monotone(term, name) for term in test.terms):
                return cls(test, rows, name, singles)
        return None

    def narrow(
        self, changed: Mapping[str, Changed], now: Family, before: Tables, meter: Meter
    ) -> dict[str, Changed] | None:
        """The changes, with the rows that the threshold has passed in place of the single values. None if it cannot."""
        table = now[self._rows]
        if self._singles.isdisjoint(changed) or len(table) < _FEW_ROWS:
            return None
        if not (ordered := table.watchers.get(self._place)):
            ordered = table.watchers[self._place] = _Ordered(table, self._place)
        values, start, end = ordered.values, 0, len(ordered.values)
        if self._computes:
            start, end = values.bisect_left(((1,), "")), values.bisect_left(((2,), ""))
        try:
            old, new = (self._turn(values, start, end, tables, meter) for tables in (before, now))
        except (NoValue, LookupError):
            return None
        if old[0] != new[0]:  # One holds from the first value on, and the other does not.
            if end not in (old[1], new[1]):
                return None
            passed = [*values.islice(start, min(old[1], new[1]))]
        else:
            passed = [*values.islice(min(old[1], new[1]), max(old[1], new[1]))]
        meter.spend(len(passed))
        atoms = [atom for _, text in passed for atom in table.index((self._place,))[text]]
        added, removed = changed.get(self._rows, ((), ()))
        others = {name: each for name, each in changed.items() if name not in self._singles}
        return others | {self._rows: Changed([*added, *atoms], [*removed, *atoms])}

    def _turn(self, values: Any, start: int, end: int, tables: Tables, meter: Meter) -> tuple[bool, int]:
        """Whether the test holds for the first value, and the position of the first for which that is otherwise."""
        plan = self._values.plan((), tables)[0]
        rows = plan.run([(0,)], tables, meter)
        if start == end or (row := next(rows, None)) is None or next(rows, None) is not None:
            raise LookupError
        test = as_test(self._test, {**plan.slots, self._name: len(row)})
        first = test((*row, values[start][1]))
        return first, bisect.bisect_left(values, True, start, end, key=lambda value: test((*row, value[1])) != first)
