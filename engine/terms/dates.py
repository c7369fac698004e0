"""Dates as people write them. `strptime` reads them: it neither fills in a missing field nor swaps two."""

from __future__ import annotations

import datetime
import re
from contextlib import suppress
from typing import NamedTuple

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? )?"
_FIELD = r"([0-9]{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?"
_GAP = r"(?:[-/]|[.,] ?|\.?,? (?:of )?)"
_TIME = r"(?:(?:T|,? )([0-9]{1,2}:[0-9:.]{2,15}(?: ?[ap]m)?) ?(Z|UTC|[-+][0-9:]{2,5})?)?"
_DATE = re.compile(rf"{_WEEKDAY}{_FIELD}{_GAP}{_FIELD}{_GAP}{_FIELD}{_TIME}", re.IGNORECASE | re.ASCII)
_MIDNIGHT = re.compile(r"(?:0?0:00(?::00(?:\.0+)?)?|12:00(?::00)? ?am)", re.IGNORECASE)
_CLOCK = re.compile(
    r"(.+?)(?:T|,? )([0-9]{1,2})(:[0-9:.]{2,15}) ?([ap]m)? ?(Z|UTC|[-+][0-9:]{2,5})?", re.IGNORECASE | re.ASCII
)


class Day(NamedTuple):
    readings: dict[str, str]
    """The ISO date under each order, `dmy` and `mdy`, that the spelling allows."""
    short_year: bool
    timed: bool
    """Whether a time other than midnight follows."""
    zoned: bool


def _parse(fields: str, *formats: str) -> str | None:
    for spelling in formats:
        with suppress(ValueError):
            return datetime.datetime.strptime(fields, spelling).date().isoformat()
    return None


def split_clock(text: str) -> tuple[str, str] | None:
    """The text of the day, and the time that follows it as ISO writes one: midnight if there is none."""
    if not (found := _CLOCK.fullmatch(text)):
        return text, "00:00"
    day, hours, rest, half, zone = found.groups("")
    if half and not 1 <= int(hours) <= 12:
        return None
    hour = int(hours) % 12 + 12 * (half.lower() == "pm") if half else int(hours)
    return day, f"{hour:02}{rest}{zone.upper().replace('UTC', 'Z')}"


def read_day(text: str) -> Day | None:
    """None if the text is not a date in either order."""
    if len(text) == 10 and text[4] == text[7] == "-":
        with suppress(ValueError):
            iso = datetime.date.fromisoformat(text).isoformat()
            return Day({"dmy": iso, "mdy": iso}, False, False, False)
    if not (found := _DATE.fullmatch(text)):
        return None
    first, second, third, time, zone = found.groups("")
    fields = " ".join("sep" if field.lower() == "sept" else field for field in (first, second, third))
    year_first = len(first) == 4 and first.isdigit()
    short_year = not year_first and len(third) == 2
    year = "%y" if short_year else "%Y"
    if year_first:
        day_first = month_first = _parse(fields, "%Y %m %d", "%Y %b %d", "%Y %B %d")
    elif first.isdigit() and second.isdigit():
        day_first, month_first = _parse(fields, f"%d %m {year}"), _parse(fields, f"%m %d {year}")
    else:
        day_first = month_first = _parse(fields, *(f"{start} {year}" for start in ("%d %b", "%d %B", "%b %d", "%B %d")))
    readings = {order: date for order, date in (("dmy", day_first), ("mdy", month_first)) if date}
    return Day(readings, short_year, bool(time) and not _MIDNIGHT.fullmatch(time), bool(zone)) if readings else None
