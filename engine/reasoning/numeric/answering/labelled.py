"""The cells of a document's tables by their periods, and by the words that name them."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from engine.reasoning.numeric.answering.periods import Period, dates_as_years, days_in, join_days, take_periods
from engine.reasoning.numeric.quantities import Quantity

Words = frozenset[str]

_ROW, _COLUMN = 1, 2
_TOTAL = frozenset(("total",))
_WORD = re.compile(r"[^\W_]+(?:[.,]\d+)*|[<>+&/]")
_ASIDES = re.compile(
    r"\([^()]*\b(?:thousands|millions|billions)\b[^()]*\)|\( ?(?:[a-z1-9]|[$€£] ?(?:k|m|bn|'?000)?|usd|eur|gbp) ?\)"
    r"|['\u2019]s\b|\b(?:number|amount) of\b"
)
_FILLERS = frozenset(("the", "of", "in", "for", "on", "our", "my", "amount"))
_IN_TITLES = frozenset(("report", "table", "summary", "figure"))
_ORDERING = frozenset(("to", "per", "/", "before", "after", "less", "excluding", "without", "non"))
"""Each is joined to the word after it, so that "debt to equity" is not "equity to debt"."""
_PHRASE_END = re.compile(r"\b(?:by|for|in)\b|[():]| [-\u2013] ")


@functools.lru_cache(maxsize=4096)
def words_of(text: str) -> Words:
    """In the singular, and in any order. No word that could change the meaning is left out."""
    words, joined = set(), ""
    for word in _WORD.findall(_ASIDES.sub(" ", text.lower())):
        if word in _ORDERING:
            joined += f"{word} "
        elif word not in _FILLERS:
            words.add(joined + re.sub(r"(?<=\w{3})(?:ies|(?<!s)s|y)$", "", "and" if word == "&" else word))
            joined = ""
    return frozenset(words | {joined} - {""})


class Cell(NamedTuple):
    quantity: Quantity
    place: tuple[int, int, int]
    period: Period | None
    row: Words
    column: Words
    around: tuple[Words, ...]
    """The phrases of its section and its titles. A question may repeat one, but only whole."""

    @property
    def name(self) -> Words:
        return self.row | self.column

    def in_line(self, other: Cell, axis: int) -> bool:
        return self.place[0] == other.place[0] and self.place[axis] == other.place[axis]

    def shares_with(self, other: Cell) -> Words:
        return self.row if self.in_line(other, _ROW) else self.column if self.in_line(other, _COLUMN) else frozenset()

    def is_called(self, words: Words, understood: Words = frozenset()) -> bool:
        """`understood` need not be said."""
        said = self.name.union(*(phrase for phrase in self.around if phrase <= words))
        return bool(words) and self.name - understood <= words <= said


@functools.lru_cache(maxsize=256)
def _titles(titles: tuple[str, ...]) -> tuple[tuple[Words, ...], int | None]:
    """Their phrases, and their year if they name one alone. A sentence that merely stands above a table is no title."""
    texts = [take_periods(title.lower()) for title in titles if not title.rstrip().endswith(".")]
    phrases = (words_of(phrase) - _IN_TITLES for text, _ in texts for phrase in _PHRASE_END.split(text))
    years = {period.year for _, periods in texts for period in periods}
    return tuple(filter(None, phrases)), years.pop() if len(years) == 1 else None


def _cells(table: Sequence[Quantity]) -> Iterator[Cell]:
    labels = {label for each in table for label in (each.row, each.column)}
    # Dates that all fall at one time of the year are the ends of years.
    yearly = len({day for label in labels for day in days_in(label.lower())}) == 1
    read = {
        label: take_periods(join_days(dates_as_years(label.lower()) if yearly else label.lower())) for label in labels
    }
    for each in table:
        (row, down), (column, across) = read[each.row], read[each.column]
        phrases, year = _titles(each.titles)
        # A year may head the columns while months head the rows.
        years, parts = {p.year for p in (*down, *across) if p.year}, {p[1:] for p in (*down, *across) if p.per_year > 1}
        if each.cell and len(years) < 2 and len(parts) < 2:
            period = Period(next(iter(years), year), *next(iter(parts), ())) if years or parts else None
            yield Cell(each, each.cell, period, words_of(row), words_of(column), (words_of(each.section), *phrases))


class Cells:
    def __init__(self, quantities: Iterable[Quantity]) -> None:
        tables = defaultdict(list)
        for each in quantities:
            # A number among the words of a cell, with an id that ends in its place there, is not the cell's value.
            if each.cell and not each.is_label and "_n" not in each.id:
                tables[each.cell[0]].append(each)
        self.all = [cell for table in tables.values() for cell in _cells(table)]
        self._called: dict[Words, list[Cell]] = {}
        self._held: dict[Words, dict[Period | None, list[Cell]]] = {}

    def called(self, thing: str) -> list[Cell]:
        """In every period. "Total" may be said or left out, where that leaves no doubt which label is meant."""
        if (words := words_of(thing)) not in self._called:
            bare = words - _TOTAL
            rivals = any(bare < cell.name for cell in self.all)
            self._called[words] = (
                [cell for cell in self.all if cell.is_called(words)]
                or [cell for cell in self.all if cell.is_called(words, _TOTAL)]
                or [cell for cell in self.all if not rivals and cell.is_called(bare)]
            )
        return self._called[words]

    def beside(self, cell: Cell, thing: str) -> list[Cell]:
        """Those of its period. A label that they share with it goes without saying."""
        words = words_of(thing)
        near = self._holding(words).get(cell.period, [])
        named = [other for other in near if other.is_called(words, other.shares_with(cell))]
        named = named or [other for other in self.called(thing) if other.period == cell.period]
        return [other for other in named if other is not cell]

    def _holding(self, words: Words) -> dict[Period | None, list[Cell]]:
        if words not in self._held:
            found = self._held[words] = {}
            for cell in self.all:
                if cell.is_called(words, cell.name):
                    found.setdefault(cell.period, []).append(cell)
        return self._held[words]

    def fill_a_line(self, cells: Sequence[Cell]) -> bool:
        """Whether they are a whole row or a whole column, but for its total."""
        first = cells[0]
        for axis in _ROW, _COLUMN:
            line = [other for other in self.all if other.in_line(first, axis) and other.name - first.name != _TOTAL]
            if line == list(cells):
                return True
        return False
