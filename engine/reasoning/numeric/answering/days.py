"""Full dates in a table's labels, which may stand for years, for months or for themselves; and those of a question."""

from __future__ import annotations

import calendar
import datetime
import itertools
import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from engine.reasoning.numeric.answering.periods import (
    DATE,
    SOME_MONTHS,
    Period,
    dates_as_years,
    days_in,
    join_days,
    take_periods,
    write_day,
)
from engine.terms.dates import read_day
from engine.terms.english import MONTH_NAME

_SPELT = re.compile(
    rf"\b(?:\d{{1,4}}[-/.]\d\d?[-/.]|\d\d?(?:st|nd|rd|th)?[- ]{MONTH_NAME}[-., ]{{1,2}}"
    rf"|{MONTH_NAME}\.? \d\d?(?:st|nd|rd|th)?, )\d{{1,4}}(?:[t ]00:00(?::00)?)?\b"
)
_DASHED = re.compile(r"\b(\d{4})-(\d\d)\b(?!-)")
_MONTH_FIRST = re.compile(r"(?<![\d./-])(0?[1-9]|1[0-2])[-/.](\d{4})\b")
_MONTH_AND_DAY = re.compile(rf"\b({MONTH_NAME})-(\d\d)\b")
_OF_MONTHS = re.compile(r"(?<!of )\bmonth(?: end\w*| start\w*)?$")
_STARTS = r"(?:begin|commenc|start)\w*"
_OF_LESS = re.compile(rf"\b(?:(quarter|half|(?<!5[23].)week)(?:.year)?|day)(?: end\w*| {_STARTS})?(?: :|$)")
"""Over dates, a bare "Quarter" or "Day" says as much as `SOME_MONTHS` does over years."""
_DRIFT = 7
"""By how many days the end of a fiscal year may move."""

_Readings = Mapping[str, str]
"""A date in ISO form, under each order that its spelling allows."""


class Labels(NamedTuple):
    read: list[tuple[str, list[Period]]]
    """`take_periods` for each."""
    dates: dict[str, str]
    """The period that each date stands for, by its spelling and, if that is sure, by its ISO form."""
    ambiguous: str
    """A date that may have its day or its month first."""
    span: str
    """The word of "Week ending", if each day stands for more than itself."""


def _days(texts: Sequence[str]) -> dict[str, _Readings]:
    spelt = dict.fromkeys(found[0] for text in texts for found in _SPELT.finditer(text))
    return {each: day.readings for each in spelt if (day := read_day(each))}


def heads_months(heading: str) -> bool:
    return bool(_OF_MONTHS.search(heading.lower()))


def _are_months(dates: Collection[str], said: bool) -> bool:
    """A spreadsheet keeps a month as its first or its last day. So it does a quarter, but those are not adjacent."""
    days = list(map(datetime.date.fromisoformat, dates))
    months = sorted({day.year * 12 + day.month for day in days})
    adjacent = any(later - earlier == 1 for earlier, later in itertools.pairwise(months))
    ends = all(day.day == calendar.monthrange(day.year, day.month)[1] for day in days)
    return len(months) == len(days) and (said or (adjacent and (ends or all(day.day == 1 for day in days))))


def _are_years(dates: Collection[str], heading: str) -> bool:
    """They lie a year apart, though the first year may be short. One alone must lie near the turn of a month."""
    days = sorted(map(datetime.date.fromisoformat, dates))
    # A balance on 1 January is that of the year before, and a year that begins in April lies in two.
    new_year = all((day.month, day.day) == (1, 1) for day in days)
    if days and ("year" not in heading if new_year else re.search(rf"year {_STARTS}", heading)):
        return False
    gaps = [(later - earlier).days for earlier, later in itertools.pairwise(days)]
    lone = len(days) == 1 and _DRIFT < days[0].day < 31 - _DRIFT
    return not lone and all(gap >= 365 - _DRIFT for gap in gaps[1:] or gaps)


def _respelt(texts: Sequence[str], heading: str) -> list[str]:
    """The spellings that only the other labels or the heading explain. "2010-11" beside "2011-12" is no November."""
    dashed = [found for text in texts for found in _DASHED.finditer(text)]
    if len(dashed) > 1 and all((int(found[1]) + 1) % 100 == int(found[2]) for found in dashed):
        return [_DASHED.sub(r"\1/\2", text) for text in texts]
    if heads_months(heading):
        return [_MONTH_FIRST.sub(lambda found: f"{found[2]}-{found[1]:0>2}", text) for text in texts]
    if re.search(r"\bday$", heading):
        return [text if _SPELT.search(text) else _MONTH_AND_DAY.sub(r"\1 \2", text) for text in texts]
    return list(texts)


def _yearly(texts: Sequence[str]) -> bool:
    """Whether their dates come once a year, at one time."""
    dates = {
        (each["year"] or each["iso"], re.sub(r"\D", "", each[0])) for text in texts for each in DATE.finditer(text)
    }
    return len({day for text in texts for day in days_in(text)}) == 1 and len(dates) == len(dict(dates))


def in_labels(labels: Sequence[str], titles: Sequence[str]) -> Labels:
    """The first title heads the rows. Dates that come once a year are years, unless a title speaks of less."""
    heading, whole = "".join(titles[:1]).lower(), " : ".join(titles).lower()
    texts = _respelt([label.lower() for label in labels], heading)
    days = _days(texts)
    orders = [order for order in ("dmy", "mdy") if all(order in each for each in days.values())]
    readings = [{spelt: each[order] for spelt, each in days.items()} for order in orders]
    readings = readings[:1] if readings[:1] == readings[1:] else readings
    dates, said = next(iter(readings), {}), heads_months(heading)
    monthly = [each for each in readings if _are_months(set(each.values()), said)]
    less, some_months = _OF_LESS.search(whole), SOME_MONTHS.search(whole)
    span = (some_months["span"] or "month") if some_months else (less and less[1]) or ""
    in_years = _are_years(set(dates.values()), heading) and not (days and (less or some_months))
    if days and len(monthly) == 1 and (said or len(readings) == 1):
        written = {spelt: date[:7] for spelt, date in monthly[0].items()}
        meant, readings = {} if said else written, monthly
    elif in_years:
        yearly = _yearly(texts)
        written, meant = {}, {spelt: date[:4] for spelt, date in dates.items() if yearly}
        texts = list(map(dates_as_years, texts)) if yearly else texts
    else:
        written = meant = {spelt: write_day(date) for spelt, date in dates.items()}
    texts = [_SPELT.sub(lambda found: written.get(found[0], found[0]), text) for text in texts]
    unsure = [spelt for spelt in dates if len({each[spelt] for each in readings}) > 1]
    known = meant | {dates[spelt]: period for spelt, period in meant.items() if spelt not in unsure}
    ambiguous = "" if in_years else "".join(unsure[:1])
    return Labels([take_periods(join_days(text)) for text in texts], known, ambiguous, span)


def with_dates(question: str, dates: Mapping[str, str]) -> str:
    """With each date that the labels have, in their spelling or in one that is sure, written as what it stands for."""
    sure = {spelt: min(each.values()) for spelt, each in _days([question]).items() if len(set(each.values())) == 1}
    return _SPELT.sub(lambda found: dates.get(found[0]) or dates.get(sure.get(found[0], ""), found[0]), question)


def foreign_dates(question: str, document: str) -> list[str]:
    """Those that lie, in their year, far from the end of December and from every date of the document."""

    def places(days: Collection[_Readings]) -> set[int]:
        return {datetime.date.fromisoformat(f"2000{date[4:]}").toordinal() for each in days for date in each.values()}

    if not (asked := _days([question])):
        return []
    known = places([{"dmy": "2000-12-31"}, *_days([document.replace(" ,", ",")]).values()])
    return [
        spelt
        for spelt, readings in asked.items()
        if all(abs(own - other) > _DRIFT for own in places([readings]) for other in known)
    ]
