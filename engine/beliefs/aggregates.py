"""The values of an aggregate, moved by the tuples that came and went. The tuples themselves are not kept."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from engine.beliefs.clauses import HostClause, Join, checks_of
from engine.language import syntax as s
from engine.language.lowering import Aggregation
from engine.terms.numbers import write_number
from engine.view.evaluation import compound, fold, number, order
from engine.view.steps import Meter, Tables
from engine.view.table import Row
from engine.view.view import Changed

Key = tuple[str, ...]
Tuple = tuple[str, ...]


class Aggregator(HostClause):
    def __init__(self, aggregation: Aggregation, ranked: Collection[str]) -> None:
        function, value, context, elements = aggregation
        keys = aggregation.keys
        super().__init__(value, context, keys, value.args[-1], self._value, ranked)
        self._function, self._name, self._keys = function, value.name, tuple(map(str, keys))
        self._elements = [Join(each.condition, "", (*keys, *(each.terms or ())), given=self._keys) for each in elements]
        self._in_groups = [Join((*each.condition, value), "", (*keys, *(each.terms or ()))) for each in elements]
        """As `_elements`, for the groups that have a value."""
        for join in self._in_groups:
            del join.uses[-1]
        for each in elements:
            self.checks += checks_of(
                s.Rule(s.Fun("", each.terms or (), at=each.at), each.condition, at=each.at), context
            )
        self._known: dict[Key, str] = {}
        self._anew = False
        self._now: Tables = {}
        self._meter: Meter | None = None

    def joins(self) -> list[Join]:
        return [*super().joins(), *self._elements, *self._in_groups]

    def begin(self, now: Tables, meter: Meter, anew: bool) -> None:
        self._known, self._now, self._meter, self._anew = {}, now, meter, anew

    def prepare(self, changed: Mapping[str, Changed], now: Tables, before: Tables) -> tuple[list[str], list[str]]:
        gained, lost = self._moved(changed, now, before, True), self._moved(changed, before, now, False)
        stale, fresh = [], []
        for key in gained | lost:
            old = self._stored(key)
            assert old is not None
            if (new := self._adjusted(key, old, gained.get(key, ()), lost.get(key, ()))) != old:
                self._known[key] = new
                stale.append(compound(self._name, (*key, old)))
                fresh.append(compound(self._name, (*key, new)))
        return stale, fresh

    def finish(self) -> None:
        self._known, self._now, self._meter = {}, {}, None

    def _moved(
        self, changed: Mapping[str, Changed], here: Tables, there: Tables, gained: bool
    ) -> dict[Key, list[Tuple]]:
        """By group, the tuples that it has in one state and not in the other."""
        meter, width = self._meter, len(self._keys)
        assert meter
        found: dict[Row, None] = {}
        for join in self._in_groups:
            for position, seeds in join.seeds(changed, gained):
                found |= dict.fromkeys(_outputs(join, position, seeds, here, meter))
        meter.faults = None  # Only what has come is news, and that is looked at first.
        moved = defaultdict(list)
        for row in found:
            meter.spend(5)
            alike = (join for join in self._elements if len(join.body.outputs) == len(row))
            if all(join.support((*row, 0), there, meter) is None for join in alike):
                moved[row[:width]].append(row[width:])
        return moved

    def _adjusted(self, key: Key, old: str, gained: Collection[Tuple], lost: Collection[Tuple]) -> str:
        function = self._function
        if function not in ("#min", "#max"):
            before, more, less = (number(text) or 0 for text in (old, fold(function, gained), fold(function, lost)))
            return write_number(before + more - less)
        if any(terms[:1] == (old,) for terms in lost):
            return self._computed(key)
        return (min if function == "#min" else max)(old, fold(function, gained), key=order)

    def _stored(self, key: Key) -> str | None:
        index = self._now[self.signature].index(tuple(range(len(key))))
        return next((row[-2] for row in index[key[0] if len(key) == 1 else key].values()), None)

    def _computed(self, key: Key) -> str:
        assert self._meter
        seeds, width = [(*key, 0)], len(key)
        rows = (_outputs(join, self._keys, seeds, self._now, self._meter) for join in self._elements)
        return fold(self._function, {row[width:] for each in rows for row in each})

    def _value(self, *key: str) -> list[str]:
        if key not in self._known:
            self._known[key] = (not self._anew and self._stored(key)) or self._computed(key)
        return [self._known[key]]


def _outputs(join: Join, entry: int | tuple[str, ...], seeds: list[Row], tables: Tables, meter: Meter) -> Iterable[Row]:
    plan = join.plan(entry, tables)[0]
    slots = [plan.slots[name] for name in join.body.outputs]
    return (tuple([row[slot] for slot in slots]) for row in plan.run(seeds, tables, meter))
