"""Years, halves, quarters and months, as a question or a heading spells them."""

from __future__ import annotations

import itertools
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from engine.terms.dates import read_day
from engine.terms.english import MONTH_NAME, MONTH_NUMBERS, MONTHS

MARK = "\0"
"""Stands in a text for a period that was taken out of it."""

SOME_MONTHS = re.compile(r"\b(?:three|six|nine|[369]) months end|\bytd\b|year.to.date")

_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4}
_YEAR = r"(?:(?:fy|fiscal(?: year)?) ?)?(?:19|20)\d\d|fy ?'?\d\d"
_PART = (
    r"q[1-4]|[1-4]q|h[12]|quarter [1-4]|"
    rf"(?:{'|'.join(_ORDINALS)}|[1-4](?:st|nd|rd|th))[ -](?:quarter|half)|{MONTH_NAME}"
)
_PERIOD = re.compile(
    rf"(?<![\w.,$])(?:(?P<part>{_PART})(?:\.?(?:,? |[-/]| of )?(?P<year>{_YEAR})|(?: ?'|-)(?P<short>\d\d))?"
    rf"|(?P<first>{_YEAR})(?:[ -]?(?P<late>q[1-4]|h[12])|-(?P<month>0[1-9]|1[0-2])|(?P<on>/(?:20)?\d\d|-[1-9]\d))?)"
    r"(?!\w|[.,]\d)"
)
_DATE = re.compile(
    rf"(?:(?:for the )?(?:fiscal )?years? ?end(?:ed|ing)? ?|as (?:of|at) |at )?"
    rf"(?:(?P<before>{MONTH_NAME}) ?\.? ?\d\d? ?,? ?"
    rf"|\b\d\d? (?P<after>{MONTH_NAME}),? |\b(?P<digits>\d\d?[./]\d\d?)[./])"
    r"(?P<year>(?:19|20)\d\d)\b|\b(?P<iso>(?:19|20)\d\d)-(?P<rest>\d\d-\d\d)\b"
)
_SPELT_DAY = re.compile(
    rf"\b(?:\d{{1,4}}[-/.]\d\d?[-/.]|\d\d?(?:st|nd|rd|th)?[- ]{MONTH_NAME}[-., ]{{1,2}}|{MONTH_NAME}\.? \d\d?, )"
    r"\d{1,4}(?:[t ]00:00(?::00)?)?\b"
)
_DASHED = re.compile(r"\b(\d{4})-(\d\d)\b(?!-)")
_DAY = re.compile(rf"\b({MONTH_NAME}) ?\.? ?(\d\d?)\b")


class Period(NamedTuple):
    year: int | None
    per_year: int = 1
    """How many of its kind a year has: 1, 2, 4 or 12."""
    place: int = 1
    """From 1. A year that runs on into the next, as 2023/24 does, has 2. Months that are not named have 0."""

    @property
    def is_year(self) -> bool:
        return self[1:] == (1, 1)

    @property
    def name(self) -> str:
        """Of a part of a year, without that year."""
        if self.per_year == 1:
            return f"{self.year}/{((self.year or 0) + self.place - 1) % 100:02}"
        return MONTHS[self.place - 1] if self.per_year == 12 else f"{'q' if self.per_year == 4 else 'h'}{self.place}"

    def until(self, last: Period) -> list[Period]:
        """It and those that follow, up to one of its kind. With years, either may be the earlier."""
        kind = self.per_year
        if not (self.year and last.year):
            count = (last.place - self.place) % kind + 1
            return [Period(None, kind, (self.place - 1 + n) % kind + 1) for n in range(count)]
        start, end = sorted((self, last))
        places = range(1, kind + 1) if kind > 1 else [self.place]
        years = range(min(self.year, last.year), max(self.year, last.year) + 1)
        return [each for year in years for place in places if start <= (each := Period(year, kind, place)) <= end]

    def names(self, other: Period | None) -> bool:
        """Without a year, it names that part of any year."""
        return other is not None and self[1:] == other[1:] and self.year in (None, other.year)


def _year(text: str) -> int | None:
    digits = re.sub(r"\D", "", text)
    return None if not digits else int(digits) + (0 if len(digits) == 4 else 2000 if digits < "69" else 1900)


def _period(found: re.Match[str]) -> Period:
    year = _year(found["year"] or found["short"] or found["first"] or "")
    part = found["part"] or found["late"]
    if found["month"] or part in MONTH_NUMBERS:
        return Period(year, 12, int(found["month"] or MONTH_NUMBERS[part]))
    if not part:
        return Period(year, 1, 1 + (int(found["on"][-2:]) - (year or 0)) % 100 if found["on"] else 1)
    place = _ORDINALS.get(re.split("[ -]", part)[0]) or int(re.sub(r"\D", "", part))
    return Period(year, 4 if "q" in part else 2, place)


def take_periods(text: str) -> tuple[str, list[Period]]:
    """The text, which is in lower case, with `MARK` for each period; and those periods."""
    text = text.replace(MARK, " ")
    return _PERIOD.sub(MARK, text), [_period(found) for found in _PERIOD.finditer(text)]


def days_in(text: str) -> set[str]:
    """Where in its year each full date lies. A fiscal year ends in the same month, though not on the same day."""
    return {
        (found["before"] or found["after"] or "")[:3] or found["digits"] or found["rest"]
        for found in _DATE.finditer(text)
    }


def join_days(text: str) -> str:
    """So that "december 31" is one word, and no month."""
    return _DAY.sub(r"\1\2", text)


def dates_as_years(text: str) -> str:
    return _DATE.sub(lambda found: f" {found['year'] or found['iso']} ", text)


def _are_months(dates: Collection[str], said: bool) -> bool:
    """A spreadsheet keeps a month as its first day. So it does a quarter, but then no month follows another."""
    months = sorted({int(date[:4]) * 12 + int(date[5:7]) for date in dates})
    adjacent = any(later - earlier == 1 for earlier, later in itertools.pairwise(months))
    return len(months) == len(dates) and (said or (adjacent and all(date.endswith("-01") for date in dates)))


def _months(texts: Sequence[str], heading: str) -> tuple[dict[str, str], str]:
    """The month that each date stands for, if they all do; or else a date whose order leaves that open."""
    spelt = (found[0] for text in texts for found in _SPELT_DAY.finditer(text))
    days = {each: day.readings for each in dict.fromkeys(spelt) if (day := read_day(each))}
    orders = [order for order in ("dmy", "mdy") if all(order in each for each in days.values())]
    readings = {tuple(each[order] for each in days.values()) for order in orders}
    said = bool(re.search(r"(?<!of )\bmonth(?: end\w*| start\w*)?$", heading.lower()))
    monthly = [dates for dates in readings if _are_months(set(dates), said)]
    if len(monthly) == 1 and (said or len(readings) == 1):
        return {each: date[:7] for each, date in zip(days, monthly[0], strict=True)}, ""
    return {}, next((each for each, day in days.items() if len(readings) > 1 and len(set(day.values())) > 1), "")


def in_labels(labels: Sequence[str], heading: str = "") -> tuple[list[tuple[str, list[Period]]], str]:
    """`take_periods` for each of a table's labels, and a date among them that can be read in two ways.

    Dates that come once a year, at one time, are years, and those that come once a month may be months. "2010-11"
    beside "2011-12" is no November.
    """
    texts = [label.lower() for label in labels]
    months, ambiguous = _months(texts, heading)
    days = {day for text in texts for day in days_in(text)}
    dates = {
        (found["year"] or found["iso"], re.sub(r"\D", "", found[0])) for text in texts for found in _DATE.finditer(text)
    }
    dashed = [found for text in texts for found in _DASHED.finditer(text)]
    if len(dashed) > 1 and all((int(found[1]) + 1) % 100 == int(found[2]) for found in dashed):
        texts = [_DASHED.sub(r"\1/\2", text) for text in texts]
    elif months:
        texts = [_SPELT_DAY.sub(lambda found: months.get(found[0], found[0]), text) for text in texts]
    elif len(days) == 1 and len(dates) == len(dict(dates)):
        texts, ambiguous = list(map(dates_as_years, texts)), ""
    return [take_periods(join_days(text)) for text in texts], ambiguous
