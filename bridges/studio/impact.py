"""What a change would do, row by row, with the spread of the differences."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from bridges.api.frame import PAGE, Result, page
from bridges.api.refusals import Remark
from engine import Change
from engine.history.impact import Changes
from engine.terms.values import write_prose, write_value

_ROWS = 10
_RELATIONS = 30
_BARS = 12


class Bar(Result):
    low: str
    high: str
    rows: int
    gain: bool


class Sum(Result):
    """Of one column, over the rows that differ."""

    column: str
    old: str
    new: str
    difference: str
    bars: list[Bar]
    """A histogram of the rows' differences, without those of 0."""


class Rows(Result):
    relation: str
    counts: dict[str, int]
    sums: list[Sum]
    columns: list[str]
    rows: list[list[str | None]]
    """The first few."""


class Effect(Result):
    relations: list[Rows]
    """Those that pair old and new values come first."""
    total: int
    warnings: list[Remark]

    @classmethod
    def of(cls, change: Change) -> Effect:
        found = sorted(change.impact(), key=lambda each: not each.counts["changed"])
        warnings = list(map(Remark.about, page(change.warnings, PAGE)))
        return cls(relations=list(map(_rows, found[:_RELATIONS])), total=len(found), warnings=warnings)


def histogram(differences: Sequence[int | Fraction]) -> list[Bar]:
    """Bars of a round width that start at 0, so that none has both gains and losses. Each includes its far end."""
    if not differences:
        return []
    low, high = min(0, *differences), max(0, *differences)
    least = Fraction(high - low) / _BARS
    unit = Fraction(10) ** math.floor(math.log10(least.numerator) - math.log10(least.denominator))
    width = next(unit * step for step in (1, 2, 5, 10, 20) if unit * step >= least)
    counts = Counter(math.ceil(each / width) - 1 if each > 0 else math.floor(each / width) for each in differences)
    return [
        Bar(low=write_prose(at * width), high=write_prose((at + 1) * width), rows=counts[at], gain=at >= 0)
        for at in range(min(0, *counts), max(-1, *counts) + 1)
    ]


def _sums(changes: Changes) -> list[Sum]:
    def amount(row: Sequence[object] | None, place: int) -> int | Fraction:
        return value if row and isinstance(value := row[place], int | Fraction) else 0

    places = {column.name: place for place, column in enumerate(changes.relation.columns)}
    sums = []
    for name, total in changes.totals.items():
        steps = [step for old, new in changes.pairs if (step := amount(new, places[name]) - amount(old, places[name]))]
        if steps:
            figures = {field: write_prose(value) for field, value in total._asdict().items()}
            sums.append(Sum(column=name, bars=histogram(steps), **figures))
    return sums


def _rows(changes: Changes) -> Rows:
    columns, rows = changes.table(narrow=True)
    return Rows(
        relation=changes.relation.name,
        counts={str(kind): count for kind, count in changes.counts.items()},
        sums=_sums(changes),
        columns=[column.name for column in columns],
        rows=[[None if cell is None else write_value(cell) for cell in row] for row in rows[:_ROWS]],
    )
