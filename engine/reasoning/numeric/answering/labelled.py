"""The cells of a document's tables by their periods, and by the words that name them."""

from __future__ import annotations

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from engine.reasoning.numeric.answering.days import Labels, in_labels
from engine.reasoning.numeric.answering.periods import DAYS, MARK, SOME_MONTHS, Period, join_days, take_periods
from engine.reasoning.numeric.quantities import Quantity

Words = frozenset[str]

_TABLE, _ROW, _COLUMN = range(3)
_TOTAL = frozenset(("total",))
_WORD = re.compile(r"[^\W_]+(?:[.,]\d+)*|[<>+&/%$€£]")
_UNSAID = re.compile(r"['\u2019]s\b|\b(?:number|amount) of\b")
_ASIDE = re.compile(
    r"\([^()]*\b(?:thousands|millions|billions)\b[^()]*\)"
    r"|\( ?(?:[a-z1-9]|[$€£] ?(?:k|m|bn|'?000)|usd|eur|gbp) ?\)|[%$€£]"
)
"""A unit or a footnote mark in a label, which a question may leave out."""
_FILLERS = frozenset(("the", "of", "in", "for", "our", "my", "amount"))
_IN_TITLES = frozenset(("report", "table", "summar", "figure", "result"))
_OVER_ANY = frozenset(("value", "figure", "year", "period", "data", "result", "metric"))
"""A heading above all of a table's columns that says nothing of them."""
_ORDERING = frozenset(("to", "on", "per", "/", "before", "after", "less", "excluding", "without", "non"))
"""Each is joined to the word after it, so that "debt to equity" is not "equity to debt"."""
_PHRASE_END = re.compile(r"\b(?:by|for|in)\b|[():]| [-\u2013] ")
_NUMBERED = {"half": 2, "quarter": 4, "month": 12, "week": 0, "day": 0, "period": 0}
"""Columns whose numbers place a row within its year, and how many of them a year has if that is sure."""
_FISCAL = re.compile(r"\b(?:fy|fiscal|financial year)")


@functools.lru_cache(maxsize=4096)
def words_of(text: str) -> Words:
    """In the singular, and in any order. No word that could change the meaning is left out."""
    words, joined = set(), ""
    for word in _WORD.findall(_UNSAID.sub(" ", text.lower())):
        if word in _ORDERING:
            joined += f"{word} "
        elif word not in _FILLERS:
            words.add(joined + re.sub(r"(?<=\w{3})(?:ies|(?<!s)s|y)$", "", "and" if word == "&" else word))
            joined = ""
    return frozenset(words | {joined} - {""})


class _Label(NamedTuple):
    words: Words
    asides: tuple[Words, ...]
    periods: list[Period]

    @staticmethod
    def read(text: str, periods: list[Period]) -> _Label:
        bare = _ASIDE.sub(" ", text)
        # It is a filler, but for that of "cash in".
        words = words_of(bare) | ({"in"} if not periods and bare.split()[-1:] == ["in"] else set())
        return _Label(words, tuple(map(words_of, _ASIDE.findall(text))), periods)


class Cell(NamedTuple):
    quantity: Quantity
    place: tuple[int, int, int]
    period: Period | None
    row: Words
    column: Words
    around: tuple[Words, ...]
    """Its section, its unit and the phrases of its titles. A question may repeat one, but only whole."""

    @property
    def name(self) -> Words:
        return self.row | self.column

    @property
    def table(self) -> int:
        return self.place[_TABLE]

    def in_line(self, other: Cell, axis: int) -> bool:
        return self.table == other.table and self.place[axis] == other.place[axis]

    def shares_with(self, other: Cell) -> Words:
        return self.row if self.in_line(other, _ROW) else self.column if self.in_line(other, _COLUMN) else frozenset()

    def is_called(self, words: Words, understood: Words = frozenset()) -> bool:
        """`understood` need not be said."""
        if not words or not self.name - understood <= words:
            return False
        return words <= self.name.union(*(phrase for phrase in self.around if phrase <= words))


class _Titles(NamedTuple):
    phrases: tuple[Words, ...]
    period: Period | None
    """If they name one alone."""
    fiscal: bool
    some_months: bool


@functools.lru_cache(maxsize=256)
def _titles(titles: tuple[str, ...]) -> _Titles:
    """A sentence that merely stands above a table is no title."""
    whole = " : ".join(title.lower() for title in titles if not title.rstrip().endswith("."))
    text, periods = take_periods(join_days(whole))
    phrases = (words_of(phrase) - _IN_TITLES for phrase in _PHRASE_END.split(text))
    only = periods[0] if len(set(periods)) == 1 else None
    # A month that stands alone may be that of the report's date.
    in_month = only and only.per_year == 12 and re.search(f"(?:in|for) {MARK}", text)
    some_months = bool(in_month or SOME_MONTHS.search(whole))
    return _Titles(tuple(filter(None, phrases)), only, bool(_FISCAL.search(whole)), some_months)


def _period(own: Sequence[Period], titles: _Titles, one_year: bool) -> Period | None:
    """A year may head the columns while months head the rows, and the title may give either."""
    year, title = next((each.year for each in own if each.year), None), titles.period or Period(None)
    if part := next((each for each in own if not each.is_year), None):
        if part.per_year == DAYS:
            return part
        return part._replace(year=year or (title.year if one_year and not titles.fiscal else None))
    if not year:
        return None
    if title.per_year in (2, 4):
        return title._replace(year=year)
    return Period(year, 12, 0) if titles.some_months else Period(year)


def _labels(table: Sequence[Quantity]) -> tuple[dict[str, _Label], Labels]:
    """By their text; and what their dates stand for."""
    texts = list(dict.fromkeys(label for each in table for label in (each.row, each.column)))
    dated = in_labels(texts, table[0].titles)
    labels = {text: _Label.read(*found) for text, found in zip(texts, dated.read, strict=True)}
    for text, label in labels.items():
        if any(period.per_year == DAYS for period in label.periods):
            labels[text] = label._replace(words=label.words | words_of(dated.span))
    columns = {each.column: labels[each.column] for each in table}
    if len(columns) > 1 and (idle := _OVER_ANY.intersection(*(label.words for label in columns.values()))):
        for text, label in columns.items():
            labels[text] = label._replace(words=label.words - idle, asides=(*label.asides, idle))
    return labels, dated


def _numbered(table: Sequence[Quantity]) -> dict[int, list[Period]]:
    """By row, the part of the year that a column of numbers such as "Month" gives."""
    columns = {each.column for each in table}
    kinds = {column: _NUMBERED.get(re.sub(r" (?:no\.?|number|#)$", "", column.lower())) for column in columns}
    found: dict[int, list[Period]] = {}
    for each in table:
        if each.cell and (kind := kinds[each.column]) is not None:
            known = each.value in range(1, kind + 1)
            found.setdefault(each.cell[_ROW], []).append(Period(None, *((kind, int(each.value)) if known else (12, 0))))
    return found


def _cells(table: Sequence[Quantity], labels: Mapping[str, _Label]) -> Iterator[Cell]:
    places = [period.place for label in labels.values() for period in label.periods if period.per_year == 12]
    one_year = places in (sorted(places), sorted(places, reverse=True))
    numbered = _numbered(table)
    for each in table:
        row, column, titles = labels[each.row], labels[each.column], _titles(each.titles)
        own = row.periods + column.periods + (numbered.get(each.cell[_ROW], []) if each.cell else [])
        if each.cell and len({p.year for p in own if p.year}) < 2 and len({p[1:] for p in own if not p.is_year}) < 2:
            around = words_of(each.section), words_of(each.unit), *row.asides, *column.asides, *titles.phrases
            yield Cell(each, each.cell, _period(own, titles, one_year), row.words, column.words, around)


class Cells:
    def __init__(self, quantities: Iterable[Quantity]) -> None:
        tables = defaultdict(list)
        for each in quantities:
            # A number among the words of a cell, with an id that ends in its place there, is not the cell's value.
            if each.cell and not each.is_label and "_n" not in each.id:
                tables[each.cell[_TABLE]].append(each)
        read = [(table, *_labels(table)) for table in tables.values()]
        self.all = [cell for table, labels, _ in read for cell in _cells(table, labels)]
        self.ambiguous_date = next((dated.ambiguous for _, _, dated in read if dated.ambiguous), "")
        meanings = {each for _, _, dated in read for each in dated.dates.items()}
        count = Counter(date for date, _ in meanings)
        self.dates = {date: meaning for date, meaning in meanings if count[date] == 1}
        """As in `Labels`, but for a date that stands for one thing in one table and another in the next."""
        self._called: dict[Words, list[Cell]] = {}
        self._held: dict[Words, dict[Period | None, list[Cell]]] = {}

    def called(self, thing: str) -> list[Cell]:
        """In every period."""
        if (words := words_of(thing)) not in self._called:
            self._called[words] = self._find(words)
        return self._called[words]

    def _find(self, words: Words) -> list[Cell]:
        """The word "total" may be said or left out, where a table has no label that fits better."""
        exact = [cell for cell in self.all if cell.is_called(words)]
        if exact and words == _TOTAL:
            totals = (cell for cell in self.all if cell.row & {"total", "subtotal"} and cell.column == exact[0].column)
            return [*exact, *(cell for cell in totals if cell.row != _TOTAL)]
        fitting = {cell.table for cell in exact}
        found = exact + [cell for cell in self.all if cell.table not in fitting and cell.is_called(words, _TOTAL)]
        bare = words - _TOTAL
        if found or any(bare < cell.name for cell in self.all):
            return found
        return [cell for cell in self.all if cell.is_called(bare)]

    def beside(self, cell: Cell, thing: str) -> list[Cell]:
        """Those of its period. A label that they share with it goes without saying."""
        words = words_of(thing)
        near = self._holding(words).get(cell.period, [])
        called = {other.place for other in self.called(thing) if other.period == cell.period}
        named = [each for each in near if each.place in called or each.is_called(words, each.shares_with(cell))]
        return [other for other in named if other is not cell]

    def _holding(self, words: Words) -> dict[Period | None, list[Cell]]:
        if words not in self._held:
            found = self._held[words] = {}
            for cell in self.all:
                if cell.is_called(words, cell.name):
                    found.setdefault(cell.period, []).append(cell)
        return self._held[words]

    def fill_a_line(self, cells: Sequence[Cell]) -> bool:
        """Whether they are a whole row or a whole column, but for its total, with no period left empty."""
        first = cells[0]
        others = [cell for cell in self.all if cell.table == first.table and cell.name - first.name != _TOTAL]
        lines = ([other for other in others if other.in_line(first, axis)] for axis in (_ROW, _COLUMN))
        periods = {other.period for other in others if other.period}
        return list(cells) in lines and periods == {cell.period for cell in cells}
