"""&date: the Gregorian calendar, on ISO strings."""

import calendar
from datetime import date, timedelta
from typing import Literal

from engine.terms.dates import read_day
from engine.terms.replies import read_date

_EPOCH = date(1970, 1, 1)


def make(year: int, month: int, day: int) -> date | None:
    """The date of a year, month and day; no row if the calendar has no such day."""
    try:
        return date(year, month, day)
    except (ValueError, OverflowError):
        return None


def parse(text: str, order: Literal["dmy", "mdy"] | None = None) -> date | None:
    """The date that a text such as "2025-03-05", "5 March 2025" or "25.03.2024" spells; no row if it may be two."""
    text = " ".join(text.split())
    if not (day := read_day(f"{text[:4]}-{text[4:6]}-{text[6:]}" if len(text) == 8 and text.isdigit() else text)):
        return read_date(text)
    readings = {day.readings.get(order)} if order else set() if day.short_year else set(day.readings.values())
    return date.fromisoformat(only) if len(readings) == 1 and not day.timed and (only := readings.pop()) else None


def year(when: date) -> int:
    """The year."""
    return when.year


def month(when: date) -> int:
    """The month, from 1 to 12."""
    return when.month


def day(when: date) -> int:
    """The day of the month."""
    return when.day


def weekday(when: date) -> int:
    """The day of the week, from 1 for Monday to 7 for Sunday."""
    return when.isoweekday()


def add_days(when: date, days: int) -> date:
    """The date some days later."""
    return when + timedelta(days)


def add_months(when: date, months: int) -> date:
    """The date some months later; the month's last day if it is too short."""
    years, months = divmod(when.month - 1 + months, 12)
    first = date(when.year + years, months + 1, 1)
    return first.replace(day=min(when.day, calendar.monthrange(first.year, first.month)[1]))


def days_between(start: date, end: date) -> int:
    """The days from one date to another; negative if the second is earlier."""
    return (end - start).days


def years_between(start: date, end: date) -> int:
    """The completed years from one date to another, as in an age."""
    if end < start:
        return -years_between(end, start)
    return end.year - start.year - ((end.month, end.day) < (start.month, start.day))


def to_days(when: date) -> int:
    """The day's number, counted from 1970-01-01."""
    return (when - _EPOCH).days


def from_days(days: int) -> date:
    """The date of a day's number."""
    return _EPOCH + timedelta(days)
