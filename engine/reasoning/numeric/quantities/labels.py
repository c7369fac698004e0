"""What a heading says about the numbers under it: their scale, their unit and their year."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from engine.reasoning.numeric.quantities.mentions import CURRENCY, MONTH, SHORT_SCALES
from engine.terms.english import SCALES

_SCALE = re.compile(
    rf"(?:in ?|\( ?|, |{CURRENCY} ?|^|_)(?P<long>{'|'.join(SCALES)})s?(?![a-z]{{3}})"
    rf"|(?:{CURRENCY} ?|\(in )(?P<short>{'|'.join(SHORT_SCALES)})\b"
    rf"|(?:{CURRENCY} ?|\( ?|in |^|['\u2019])(?P<zeros>000)(?:['\u2019]? ?s)?\b",
    re.IGNORECASE,
)
_CURRENCY = re.compile(rf"(?P<sign>{CURRENCY})(?! ?\.?[1-9])|(?P<dollars>\bdollars\b)|\beuros\b", re.IGNORECASE)
_PERCENT = re.compile(r"(?<![0-9] )(?<![0-9])%|\bpercent(?:age)?\b", re.IGNORECASE)
_EXCEPTION = re.compile(r"except[^)]*", re.IGNORECASE)
_EACH = re.compile(r"per[ -]?(?:\w+ )?(?:share|unit)\b|\beps\b", re.IGNORECASE)
# A day may be glued to its year, as in "dec 282013".
_YEAR = re.compile(
    rf"(?:(?<![0-9$])(?<![0-9][.,])|{MONTH} ?\.? ?[0-3]?[0-9],?|\b[0-9][0-9]?\.[0-9][0-9]?\.)"
    r"(?P<long>(?:19|20)[0-9][0-9])(?![0-9]|[.,](?!0\b)[0-9])"
    r"|(?:\bFY ?'?|\b[0-9][0-9]?/[0-9][0-9]?/|\bQ[1-4] ?')(?P<short>[0-9][0-9])\b",
    re.IGNORECASE,
)


class Label(NamedTuple):
    scale: int | None
    unit: str
    years: tuple[int, ...]
    per_share: bool


def _year(found: re.Match[str]) -> int:
    if found["long"]:
        return int(found["long"])
    return int(found["short"]) + (1900 if found["short"] >= "69" else 2000)


@lru_cache(maxsize=4096)
def read_label(text: str) -> Label:
    text = _EXCEPTION.sub("", text)
    scale = None
    if found := _SCALE.search(text):
        scale = 1000 if found["zeros"] else (SCALES | SHORT_SCALES)[(found["long"] or found["short"]).casefold()]
    unit = "%" if _PERCENT.search(text) else ""
    if not unit and (found := _CURRENCY.search(text)):
        unit = (found["sign"] or ("$" if found["dollars"] else "€")).upper()
    return Label(scale, unit, tuple(dict.fromkeys(map(_year, _YEAR.finditer(text)))), bool(_EACH.search(text)))
