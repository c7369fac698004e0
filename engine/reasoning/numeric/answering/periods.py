"""Years, halves, quarters, months and days, as a question or a heading spells them."""

from __future__ import annotations

import datetime
import re
from typing import NamedTuple

from engine.terms.english import MONTH_NAME, MONTH_NUMBERS, MONTHS

MARK = "\0"
"""Stands in a text for a period that was taken out of it."""

DAYS = 366
"""The kind of period that is one day."""

SOME_MONTHS = re.compile(
    r"\b(?:three|six|nine|[369]) months end|\bytd\b|year.to.date"
    r"|\b(?P<span>half(?=.year)|(?:quarter|half|(?<!5[23].)week)(?= (?:end|begin|commenc|start)))"
)
"""A heading for less than a year. Without a `span`, that is in months."""

_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4}
_YEAR = r"(?:(?:fy|fiscal(?: year)?) ?)?(?:19|20)\d\d|fy ?'?\d\d"
_PART = (
    r"q[1-4]|[1-4]q|h[12]|quarter [1-4]|"
    rf"(?:{'|'.join(_ORDINALS)}|[1-4](?:st|nd|rd|th))[ -](?:quarter|half)|{MONTH_NAME}"
)
_PERIOD = re.compile(
    rf"(?<![\w.,$])(?:day(?P<day>\d{{6}})"
    rf"|(?P<part>{_PART})(?:\.?(?:,? |[-/]| of )?(?P<year>{_YEAR})|(?: ?'|-)(?P<short>\d\d))?"
    rf"|(?P<first>{_YEAR})(?:[ -]?(?P<late>q[1-4]|h[12])|-(?P<month>0[1-9]|1[0-2])|(?P<on>/(?:20)?\d\d|-[1-9]\d))?)"
    r"(?!\w|[.,]\d)"
)
DATE = re.compile(
    rf"(?:(?:for the )?(?:fiscal )?years? ?end(?:ed|ing)? ?|as (?:of|at) |at )?"
    rf"(?:(?P<before>{MONTH_NAME}) ?\.? ?\d\d? ?,? ?"
    rf"|\b\d\d? (?P<after>{MONTH_NAME}),? |\b(?P<digits>\d\d?[./]\d\d?)[./])"
    r"(?P<year>(?:19|20)\d\d)\b|\b(?P<iso>(?:19|20)\d\d)-(?P<rest>\d\d-\d\d)\b"
)
_DAY = re.compile(rf"\b({MONTH_NAME}) ?\.? ?(\d\d?)\b")


class Period(NamedTuple):
    year: int | None
    per_year: int = 1
    """How many of its kind a year has: 1, 2, 4, 12 or `DAYS`."""
    place: int = 1
    """From 1. A year that runs on into the next, as 2023/24 does, has 2. Months that are not named have 0.

    A day has no year, and its place is its ordinal in the calendar.
    """

    @property
    def is_year(self) -> bool:
        return self[1:] == (1, 1)

    @property
    def name(self) -> str:
        """Of a part of a year, without that year."""
        if self.per_year == DAYS:
            return f"day{self.place:06}"
        if self.per_year == 1:
            return f"{self.year}/{((self.year or 0) + self.place - 1) % 100:02}"
        return MONTHS[self.place - 1] if self.per_year == 12 else f"{'q' if self.per_year == 4 else 'h'}{self.place}"

    def until(self, last: Period) -> list[Period]:
        """It and those that follow, up to one of its kind. With years, either may be the earlier."""
        if (kind := self.per_year) == DAYS:
            return [Period(None, DAYS, place) for place in range(self.place, last.place + 1)]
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


def write_day(date: str) -> str:
    """An ISO date as the word that `take_periods` reads as that day. Only a table's other dates show that it is one."""
    return Period(None, DAYS, datetime.date.fromisoformat(date).toordinal()).name


def _period(found: re.Match[str]) -> Period:
    if found["day"]:
        return Period(None, DAYS, int(found["day"]))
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
        for found in DATE.finditer(text)
    }


def join_days(text: str) -> str:
    """So that "december 31" is one word, and no month."""
    return _DAY.sub(r"\1\2", text)


def dates_as_years(text: str) -> str:
    return DATE.sub(lambda found: f" {found['year'] or found['iso']} ", text)
