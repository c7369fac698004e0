"""The plain ways to ask for a cell, a change, a share or a summary. A form must account for every word."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from engine.reasoning.numeric.answering.periods import MARK, Period, join_days, take_periods

_IN = r"(?:(?:in|for|at|on|as of|as at|during|of|over) )?(?:the )?(?:years? )?"
_AT = _IN + MARK
_THE = rf"(?:the )?{MARK}"
_TIMES = {
    kind: re.compile(rf"(?<!\S){pattern}(?!\S)")
    for kind, pattern in {
        "from": rf"(?:from {_THE} (?:to|through|until) {_THE}|(?:from |{_IN}){MARK} ?(?:-|\u2013|to) ?{MARK})",
        "between": rf"between {_THE} and {_THE}",
        "against": rf"{_AT} (?:than|(?:as )?compared (?:to|with)|versus|vs|from|over) {_AT}",
        "at": rf"{_AT}(?:(?: and)? {_AT})*",
    }.items()
}

_WAS = r"(?:was|were|is|are)"
_WHAT = rf"(?:(?:what|how much) {_WAS} |what's |(?:give|show|tell) me |calculate |find )?(?:the )?"
_PERCENT = r"(?:percent(?:age|ual)?|per cent|%)"
_SHARE = rf"(?:{_PERCENT}|share|portion|proportion|fraction)"
_A, _B = r"(?P<a>.+?)", r"(?P<b>.+)"
_OF = r"(?:in|of|for)"
_RISE, _ROSE = r"(?:change|increase|rise)", r"(?:change|increase|rise|grow|go up)(?: by)?"
_FALL, _FELL = r"(?:decrease|decline|fall|drop|reduction)", r"(?:decrease|decline|fall|drop|shrink|go down)(?: by)?"
_MORE, _LESS = r"(?:higher|more|greater|larger)", r"(?:lower|less|fewer|smaller)"
_HOW_MUCH, _WHAT_PERCENT = r"(?:by )?how(?: much| many(?: percentage points)?)?", rf"(?:by )?what {_PERCENT}"
_IS_IN = rf"(?:{_WAS}(?: (?:from|due to|made up of|attributable to))?|(?:came|comes?) from)"
_THERE = rf"(?:{_WAS} there|did (?:we|i|they|the company) have)"
_EACH = r"(?P<each>year|annual|month|quarter)(?:ly)?"
_PER_YEAR = {"year": 1, "annual": 1, "quarter": 4, "month": 12}
_FORMS = [
    (operation, re.compile(pattern))
    for operation, patterns in {
        "look_up": (
            rf"{_WHAT}{_A}",
            rf"how (?:much|many) {_A} {_THERE}",
            r"how much (?P<a>.*(?:revenue|profit|income)) did (?:we|i|they|the company) (?:make|earn)",
        ),
        "rise": (
            rf"{_WHAT}(?:net |absolute )?(?:{_RISE}|difference) {_OF} {_A}",
            rf"{_HOW_MUCH} did {_A} {_ROSE}",
            rf"{_HOW_MUCH} {_MORE} {_WAS} {_A}",
            rf"how (?:much|many) more {_A} {_THERE}",
        ),
        "fall": (
            rf"{_WHAT}(?:net |absolute )?{_FALL} {_OF} {_A}",
            rf"{_HOW_MUCH} did {_A} {_FELL}",
            rf"{_HOW_MUCH} {_LESS} {_WAS} {_A}",
            rf"how (?:much|many) {_LESS} {_A} {_THERE}",
        ),
        "relative_rise": (
            rf"{_WHAT}(?:(?:{_PERCENT}|relative) {_RISE}|(?:{_PERCENT} )?growth(?: rate)?) {_OF} {_A}",
            rf"{_WHAT}{_A} growth(?: rate)?",
            rf"{_WHAT_PERCENT} did {_A} {_ROSE}",
        ),
        "relative_fall": (
            rf"{_WHAT}(?:{_PERCENT}|relative) {_FALL} {_OF} {_A}",
            rf"{_WHAT_PERCENT} did {_A} {_FELL}",
        ),
        "quotient": (
            rf"what {_SHARE} of (?P<b>.+?) {_IS_IN} {_A}",
            rf"what {_SHARE} of (?P<b>.+?) (?:did|do|does) {_A} (?:make up|account for|represent)",
            rf"{_WHAT}{_A} (?:as an?|{_WAS} what) {_SHARE} of {_B}",
            rf"{_WHAT}ratio of {_A} to {_B}",
        ),
        "difference": (
            rf"{_WHAT}difference between {_A} and {_B}",
            rf"{_HOW_MUCH} {_MORE} {_WAS} {_A} than {_B}",
            rf"{_WHAT}{_A} minus {_B}",
        ),
        "sum": (
            rf"{_WHAT}(?:sum of|combined) {_A}",
            rf"{_WHAT}{_A} (?:combined|together)",
            rf"how (?:much|many) {_A} {_THERE} combined",
        ),
        "total": (
            rf"{_WHAT}total (?:of |for )?{_A}",
            rf"{_WHAT}{_A} (?:altogether|in total)",
            rf"how (?:much|many) {_A} {_THERE} (?:altogether|in total)",
        ),
        "average": (rf"{_WHAT}(?:average|mean) (?:{_EACH} )?{_A}", rf"{_WHAT}(?:average|mean) {_A} per {_EACH}"),
        "max": (rf"{_WHAT}(?:highest|largest|greatest|maximum) (?:{_EACH} )?{_A}",),
        "min": (rf"{_WHAT}(?:lowest|smallest|minimum) (?:{_EACH} )?{_A}",),
    }.items()
    for pattern in patterns
]
_BY_HOW_MUCH = re.compile(r"by how much did .* (?:in|de)crease$")
_SCALE = re.compile(r" \(? ?in (?:\$ ?)?(thousand|million|billion)s?(?: of dollars)?(?: ?\))?$")


class Request(NamedTuple):
    operation: str
    things: tuple[str, ...]
    periods: tuple[Period, ...]
    joined: str
    """`at` each of the periods, `from` the first to the second, `between` them, or one `against` the other."""
    per_year: int | None
    """The kind of period that a summary is asked over, as in "per month"."""
    scale: str
    """The word of "in millions"."""


def _times(text: str) -> tuple[str, str] | None:
    """The text without its periods, and how they are joined. None if they stand apart from each other."""
    for kind, pattern in _TIMES.items():
        if MARK not in (rest := pattern.sub("", text, count=1)) and (kind == "at" or rest != text):
            return " ".join(rest.split()), kind
    return None


def _dated(periods: list[Period]) -> tuple[Period, ...]:
    """In "January and February 2024", the year holds for both."""
    last = periods[-1] if periods else Period(None)
    return tuple(
        each._replace(year=last.year)
        if not each.year and each.per_year == last.per_year and each.place < last.place
        else each
        for each in periods
    )


def requests(question: str) -> Iterator[Request]:
    """Every reading of a question in lower case. The labels of the document choose among them."""
    text, periods = take_periods(join_days(question.rstrip("?. ")))
    text = " ".join(re.sub(rf"(?<={MARK}) ?,|,(?= in )", " ", text).split())
    scale = _SCALE.search(text)
    text = _SCALE.sub("", text)
    if len(periods) == 2 and periods[0] == periods[1]:
        text, periods = _TIMES["at"].sub("", text, count=1), periods[:1]
    # Of whole years, readers of reports mean a percentage by this as often as an amount.
    if not (timed := _times(text)) or (_BY_HOW_MUCH.match(timed[0]) and all(each.per_year == 1 for each in periods)):
        return
    for operation, form in _FORMS:
        if found := form.fullmatch(timed[0]):
            parts = found.groupdict()
            things = tuple(parts[name] for name in "ab" if name in parts)
            per_year = _PER_YEAR.get(parts.get("each") or "")
            yield Request(operation, things, _dated(periods), timed[1], per_year, scale[1] if scale else "")
