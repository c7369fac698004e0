"""&datetime: dates with a time of day, on ISO strings. One that has a zone is in UTC."""

from datetime import UTC, datetime, time, timedelta
from datetime import date as Date
from fractions import Fraction
from typing import Literal

from engine.externals.library import date as dates
from engine.terms.dates import split_clock
from engine.terms.numbers import Number
from engine.terms.schema import write_datetime

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def _span(seconds: Number) -> timedelta:
    if (microseconds := Fraction(seconds) * 10**6).denominator != 1:
        raise ValueError("a time is exact to the microsecond; round the seconds to 6 places")
    return timedelta(microseconds=int(microseconds))


def make(day: Date, hour: int, minute: int = 0, second: Number = 0) -> datetime | None:
    """A time of day on a date, without a zone; no row if the clock has no such time."""
    if not (0 <= hour < 24 and 0 <= minute < 60 and 0 <= second < 60):
        return None
    return datetime.combine(day, time(hour, minute)) + _span(second)


def parse(text: str, order: Literal["dmy", "mdy"] | None = None) -> datetime | None:
    """The time that a text such as "25.03.2024 9:30" or "2024-03-25T09:30Z" spells; no row if it may be two."""
    if not (parts := split_clock(" ".join(text.split()))) or not (day := dates.parse(parts[0], order)):
        return None
    try:
        return datetime.fromisoformat(write_datetime(datetime.fromisoformat(f"{day}T{parts[1]}")))
    except (ValueError, OverflowError):
        return None


def date(when: datetime) -> Date:
    """The date."""
    return when.date()


def hour(when: datetime) -> int:
    """The hour, from 0 to 23."""
    return when.hour


def minute(when: datetime) -> int:
    """The minute, from 0 to 59."""
    return when.minute


def second(when: datetime) -> Number:
    """The second, with its fraction."""
    return when.second + Fraction(when.microsecond, 10**6)


def add_seconds(when: datetime, seconds: Number) -> datetime:
    """The time some seconds later."""
    return when + _span(seconds)


def seconds_between(start: datetime, end: datetime) -> Number:
    """The seconds from one time to another; negative if the second is earlier."""
    if (start.tzinfo is None) != (end.tzinfo is None):
        raise ValueError("one of the times has a zone, and the other has none")
    return Fraction((end - start) // _MICROSECOND, 10**6)


def to_seconds(when: datetime) -> Number:
    """The seconds since 1970 began in UTC. A time without a zone counts as UTC."""
    return seconds_between(_EPOCH, when if when.tzinfo else when.replace(tzinfo=UTC))


def from_seconds(seconds: Number) -> datetime:
    """The time in UTC, some seconds after 1970 began."""
    return _EPOCH + _span(seconds)
