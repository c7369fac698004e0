"""Answers that are read off a table, because the question names each cell in the table's own words."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from engine.reasoning.numeric.answering.days import with_dates
from engine.reasoning.numeric.answering.labelled import Cell, Cells
from engine.reasoning.numeric.answering.periods import DAYS, Period
from engine.reasoning.numeric.answering.phrasing import Request, requests
from engine.reasoning.numeric.quantities import Quantity
from engine.reasoning.numeric.templates import OVER_A_ROW, Template
from engine.terms.english import SCALES

LOOK_UP, CHANGE, GROWTH = Template("a"), Template.read("a - b"), Template.read("(a - b) / b")
_DECLINE, _QUOTIENT = Template.read("(a - b) / a"), Template.read("a / b")
_SUMMARIES = {name: Template("a", name) for name in OVER_A_ROW}
TEMPLATES = (LOOK_UP, CHANGE, GROWTH, _DECLINE, _QUOTIENT, *_SUMMARIES.values())

_CHANGES = {"rise": CHANGE, "relative_rise": GROWTH, "fall": CHANGE, "relative_fall": _DECLINE}
_OF_TWO = {"quotient": _QUOTIENT, "difference": CHANGE}
_LISTED = re.compile(r" ?,? (?:and|plus) | ?, ")
_COUNTING = re.compile(r"\bhow many (?!percentage)|\bnumber of\b")
_MOST = 12


class Match(NamedTuple):
    template: Template
    operands: tuple[Quantity, ...]
    reading: str


_Derivation = tuple[Template, Sequence[Cell]]


def matches(question: str, cells: Cells) -> list[Match]:
    """The ways to read a question in lower case off the labels. The rules decide if they leave no doubt."""
    found = (
        Match(template, tuple(cell.quantity for cell in used), _reading(template, question))
        for request in _requests(question, cells)
        for template, used in itertools.islice(_derivations(request, cells), _MOST)
        if len({cell.place for cell in used}) == len(used)
        and all(_measures(question, request, cell.quantity) for cell in used)
    )
    return list(dict.fromkeys(found))


def _requests(question: str, cells: Cells) -> Iterator[Request]:
    """A calculation over year ends is left to the rankers, which are trained on just those."""
    yield from requests(question) if cells.all else ()
    if (dated := with_dates(question, cells.dates)) != question:
        for request in requests(dated):
            if request.operation == "look_up" or all(each.per_year == DAYS for each in request.periods):
                yield request


def _measures(question: str, request: Request, quantity: Quantity) -> bool:
    """Whether the cell is in the scale that is asked for, and is no amount for a count, or a count for an amount."""
    if request.scale and quantity.scale != SCALES[request.scale]:
        return False
    if _COUNTING.search(f"{quantity.row} {quantity.column}".lower()):
        return "amount" not in question
    return not (quantity.unit and _COUNTING.search(question))


def _reading(template: Template, question: str) -> str:
    """Percentages enter a calculation as fractions, unless points are asked for."""
    return "written" if template == LOOK_UP or "percentage points" in question else "percent"


def _derivations(request: Request, cells: Cells) -> Iterator[_Derivation]:
    operation, thing = request.operation, request.things[0]
    at_one_time = request.joined == "at" and len(request.periods) < 2
    if operation in _CHANGES:
        for start, end in _ends(request, cells.called(thing)):
            yield _CHANGES[operation], (start, end) if operation.endswith("fall") else (end, start)
    elif operation == "look_up" and at_one_time:
        yield from ((LOOK_UP, [cell]) for cell in _at(cells.called(thing), *request.periods))
    elif operation in _OF_TWO and at_one_time:
        yield from ((_OF_TWO[operation], pair) for pair in _pairs(request, cells))
    elif operation in _SUMMARIES or operation == "total":
        template = _SUMMARIES.get(operation, _SUMMARIES["sum"])
        if at_one_time and not request.per_year:
            yield from ((template, used) for used in _listed(thing, request.periods, cells))
        # "Total debt in 2024" is no sum of its quarters.
        if not (at_one_time and operation == "total"):
            yield from ((template, used) for used in _series(request, cells))


def _at(cells: Sequence[Cell], period: Period | None = None) -> list[Cell]:
    return [cell for cell in cells if period is None or period.names(cell.period)]


def _pairs(request: Request, cells: Cells) -> Iterator[tuple[Cell, Cell]]:
    for second in _at(cells.called(request.things[1]), *request.periods):
        for first in cells.beside(second, request.things[0]):
            # A number in brackets may be meant with its sign, or without.
            if min(first.quantity.value, second.quantity.value) >= 0:
                yield first, second


def _by_label(cells: Sequence[Cell]) -> list[list[Cell]]:
    """Apart for each table, section, label and kind of period."""
    groups: dict[object, list[Cell]] = {}
    for cell in cells:
        if cell.period:
            groups.setdefault((cell.table, cell.quantity.section, cell.name, cell.period.per_year), []).append(cell)
    return list(groups.values())


def _ends(request: Request, named: Sequence[Cell]) -> Iterator[tuple[Cell, Cell]]:
    """The start and the end of a change. One in a year is since the year before; one in a quarter is left open."""
    match request.periods, request.joined:
        case (Period(int(year), 1) as last,), _:
            first = last._replace(year=year - 1)
        case ((first, last), "from" | "between") | ((last, first), "against"):
            pass
        case _:
            return
    if request.joined == "between" and first.year and last.year:
        first, last = sorted((first, last))
    for group in _by_label(named):
        yield from itertools.product(_at(group, first), _at(group, last))


def _listed(things: str, periods: Sequence[Period], cells: Cells) -> Iterator[Sequence[Cell]]:
    """The cells of "kettle sales and toaster sales", or of "kettle and toaster sales"."""
    *others, last = _LISTED.split(things)
    for cell in _at(cells.called(last), *periods) if others else ():
        choices = [cells.beside(cell, thing) or cells.beside(cell, f"{thing} {last.split()[-1]}") for thing in others]
        yield from ((*used, cell) for used in itertools.product(*choices))


def _series(request: Request, cells: Cells) -> Iterator[Sequence[Cell]]:
    """One thing's cells in all the periods that are asked for, with none missing."""
    for group in _by_label(cells.called(request.things[0])):
        kind = group[0].period.per_year if group[0].period else 0
        if request.per_year not in (None, kind):
            continue
        match request.periods, request.joined:
            case (), _ if len(group) > 1 and cells.fill_a_line(group):
                yield group
            case (Period(year, 1, 1),), _ if kind > 1:
                yield from itertools.product(*(_at(group, Period(year, kind, n + 1)) for n in range(kind)))
            case (_, _, *_), "at":
                yield from itertools.product(*(_at(group, period) for period in request.periods))
            case (_, _), "from" | "between":
                yield from (used for ends in _ends(request, group) for used in _spanned(group, *ends))


def _spanned(group: Sequence[Cell], start: Cell, end: Cell) -> Iterable[Sequence[Cell]]:
    """Months with no year may run on past December, if the table has them in that order."""
    first, last = start.period, end.period
    assert first and last
    placed = defaultdict(list)
    for cell in group:
        placed[cell.period and cell.period.place].append(cell)
    choices = [_at(placed.get(period.place, []), period) for period in first.until(last)]
    places = [cells[0].place for cells in choices if cells]
    backwards = first.year and last.year and first.per_year > 1 and first > last
    in_order = first.year or places in (sorted(places), sorted(places, reverse=True))
    return itertools.product(*choices) if in_order and not backwards else ()
