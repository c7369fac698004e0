"""Questions that name their cells by row and column: a look-up, or a change between quarters or months."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engine.reasoning.numeric.quantities import Quantity
from engine.reasoning.numeric.ranking.wording import tokens, years
from engine.reasoning.numeric.templates import Template

LOOK_UP, CHANGE, GROWTH = TEMPLATES = Template("a"), Template.read("a - b"), Template.read("(a - b) / b")

_WHAT = r"(?:what|how much) (?:was|were|is|are)"
_SPAN = r"(?:from|between) (?P<start>.+?) (?:to|and) (?P<end>.+)"
_FORMS = [
    re.compile(pattern)
    for pattern in (
        rf"{_WHAT} the (?P<relative>percent(?:age)? |% )?(?:change|increase) (?:in|of) (?P<thing>.+) {_SPAN}",
        rf"{_WHAT} the (?P<relative>(?:percent(?:age)? |% )?growth(?: rate)? )(?:in|of) (?P<thing>.+) {_SPAN}",
        rf"(?:by )?(?:how(?: much)?|(?P<relative>what percent(?:age)?)) did (?P<thing>.+) (?:change|increase) {_SPAN}",
        rf"{_WHAT} (?P<thing>.+?) (?:in|for|at|during) (?P<end>(?:(?! (?:in|for|at|during) ).)+)",
    )
]
_MONTHS = "january february march april may june july august september october november december"
_ORDINALS = {"first": "1", "second": "2", "third": "3", "fourth": "4"}
_SAME = {month[:3]: month for month in _MONTHS.split()} | _ORDINALS | {"sept": "september", "q": "quarter"}
_FILLERS = frozenset(("the", "of", "fy", "fiscal", "year", "st", "nd", "rd", "th", "$"))
_UNITS = re.compile(r"\([^()]*\b(?:thousands|millions|billions)\b[^()]*\)", re.IGNORECASE)
_MOST = 12


class Match(NamedTuple):
    template: Template
    operands: tuple[Quantity, ...]


def _name(text: str) -> list[str]:
    """One for "Q1 2024" and "the first quarter". No word that could change the meaning is left out."""
    found = (token for token in tokens(_UNITS.sub("", text)) if token not in _FILLERS and not years(token))
    return sorted(_SAME.get(token, token) for token in found)


def _fits(asked: str, label: str) -> bool:
    return _name(asked) == _name(label) and set(years(asked)) <= set(years(label.lower())) and bool(label)


def _cells(quantities: Sequence[Quantity], thing: str, period: str) -> Iterator[Quantity]:
    """Periods may head the columns or the rows."""
    for each in quantities:
        labels = (each.row, each.column), (each.column, each.row)
        if any(_fits(thing, one) and _fits(period, other) for one, other in labels):
            yield each


def matches(question: str, quantities: Sequence[Quantity]) -> list[Match]:
    """Every way to read the question off the labels. A change between whole years is left to the rankers."""
    found = next(filter(None, (form.fullmatch(question.rstrip("?. ")) for form in _FORMS)), None)
    if not found or not _name(found["thing"]):
        return []
    # A number among the words of a cell, with an id that ends in its place there, is not the cell's value.
    cells = [each for each in quantities if each.cell and not each.is_label and "_n" not in each.id]
    thing, end, start = found["thing"], found["end"], found.groupdict().get("start")
    if not start:
        return [Match(LOOK_UP, (cell,)) for cell in itertools.islice(_cells(cells, thing, end), _MOST)]
    if not (_name(start) and _name(end)):
        return []
    if not years(start):
        start = " ".join([start, *map(str, years(end))])
    pairs = itertools.product(_cells(cells, thing, end), _cells(cells, thing, start))
    return [Match(GROWTH if found["relative"] else CHANGE, pair) for pair in itertools.islice(pairs, _MOST)]
