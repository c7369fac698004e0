"""Years, halves, quarters and months, as a question or a heading spells them."""

from __future__ import annotations

import re
from typing import NamedTuple

from engine.terms.english import MONTH_NUMBERS, MONTHS

MARK = "\0"
"""Stands in a text for a period that was taken out of it."""

_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4}
_MONTH = rf"(?:{'|'.join(MONTH_NUMBERS)})\b"
_YEAR = r"(?:(?:fy|fiscal(?: year)?) ?)?(?:19|20)\d\d|fy ?'?\d\d"
_PART = (
    rf"q[1-4]|[1-4]q|h[12]|quarter [1-4]|(?:{'|'.join(_ORDINALS)}|[1-4](?:st|nd|rd|th))[ -](?:quarter|half)|{_MONTH}"
)
_PERIOD = re.compile(
    rf"(?<![\w.,$])(?:(?P<part>{_PART})(?:\.?(?:,? |[-/]| of )?(?P<year>{_YEAR})|(?: ?'|-)(?P<short>\d\d))?"
    rf"|(?P<first>{_YEAR})(?:[ -]?(?P<late>q[1-4]|h[12])|-(?P<month>0[1-9]|1[0-2]))?)(?!\w|[.,]\d)"
)
_DATE = re.compile(
    rf"(?:(?:for the )?(?:fiscal )?years? ?end(?:ed|ing)? ?|as (?:of|at) |at )?"
    rf"(?:(?P<before>{_MONTH}) ?\.? ?\d\d? ?,? ?|\b\d\d? (?P<after>{_MONTH}),? |\b(?P<digits>\d\d?[./]\d\d?)[./])"
    r"(?P<year>(?:19|20)\d\d)\b|\b(?P<iso>(?:19|20)\d\d)-(?P<rest>\d\d-\d\d)\b"
)
_DAY = re.compile(rf"\b({_MONTH}) ?\.? ?(\d\d?)\b")


class Period(NamedTuple):
    year: int | None
    per_year: int = 1
    """How many of its kind a year has: 1, 2, 4 or 12."""
    place: int = 1

    @property
    def name(self) -> str:
        """Without its year."""
        return MONTHS[self.place - 1] if self.per_year == 12 else f"{'q' if self.per_year == 4 else 'h'}{self.place}"

    @property
    def serial(self) -> int:
        """Periods of one kind that follow each other differ by 1."""
        return (self.year or 0) * self.per_year + self.place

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
        return Period(year)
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
