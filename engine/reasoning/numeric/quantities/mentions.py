"""Finding the numbers in running text, each with its sign, scale and unit."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache

from engine.reasoning.numeric.quantities.groups import join_groups
from engine.reasoning.numeric.quantities.quantity import Quantity
from engine.terms.english import AND_A_PART, MONTH_NAME, SCALES, WORDS, read_fraction, read_words
from engine.terms.numbers import Number, read_number, whole_if_possible
from engine.terms.numerals import read_amount

CURRENCY = r"(?:(?:\b(?:US|[ACR]|HK|NZ))?\$|[€£¥₹₩₽₺₪]|\b(?:USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR|SEK|NOK|DKK|PLN))"
MONTH = rf"\b{MONTH_NAME}"
YEAR = re.compile(r"(?:19|20)[0-9][0-9]")
SHORT_SCALES = {"k": 10**3, "m": 10**6, "mm": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9, "tn": 10**12}

_FLAGS = re.IGNORECASE | re.ASCII
_SPACES = str.maketrans("\u00a0\u2009\u202f\u2212\u2044\uff05", "   -/%")
_VULGAR = "¼½¾⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
_BEFORE = re.compile(rf"(?P<sign>(?<![\w)%.-])[-\u2013])?(?:(?P<currency>{CURRENCY}) ?(?P<inner>-|\( ?)?)?$", _FLAGS)
_BRACKET = re.compile(r"(?P<verb>^|\b(?:of|was|were|is|to|from) )?(?P<open>\( ?)$", _FLAGS)
_CLOSE = re.compile(r"(?P<percent> ?%)? ?\)")
# FinQA writes a number twice: `-23 ( 23 )`, `12.5% ( 12.5 % )`.
_ECHO = re.compile(r" \( (?P<digits>[0-9.,]*) ?%? \)")
_SCALE = re.compile(rf"[ -]?(?P<long>{'|'.join(SCALES)})s?\b|(?P<gap> ?)(?P<short>{'|'.join(SHORT_SCALES)})\b", _FLAGS)
_UNITS = {
    "%": r"%|per ?cent\b|percentage points?\b|pct\b",
    "bp": r"basis[ -]points?\b|bps?\b",
    "$": r"dollars?\b|\$(?! ?[-(.0-9])",
    "€": r"euros?\b|€(?! ?[-(.0-9])",
    "cent": r"cents?\b|¢",
    **{unit: rf"{unit}s?\b" for unit in ("second", "minute", "hour", "day", "week", "month", "year", "share")},
    **{unit: rf"{unit}s?\b" for unit in ("mile", "meter", "metre", "gallon", "liter", "litre", "pound", "ounce")},
    **{unit: rf"{unit}s?\b" for unit in ("ton", "tonne", "acre", "barrel", "gram", "kg", "km", "cm", "ml", "lb")},
}
_UNIT = re.compile(rf"[ -]?(?:{'|'.join(f'({pattern})' for pattern in _UNITS.values())})", _FLAGS)
_NAMED = re.compile(rf"(?:{MONTH} ?\.?|\b(?:note|item|page|table|figure|section|level|tier|form|no ?\.)) $", _FLAGS)
_NAMING = re.compile(rf"(?:st|nd|rd|th)\b| {MONTH}(?<!may)|-[kq]\b", _FLAGS)
_RANGE = re.compile(r" ?(?:-|\u2013|to|and|or) ?", _FLAGS)


@cache
def _pattern(decimal: str) -> re.Pattern[str]:
    point, comma = re.escape(decimal), re.escape("," if decimal == "." else ".")
    grouped = rf"[1-9]\d{{0,2}}(?:[{comma}'\u2019]\d{{3}})+(?!\d)|[1-9]\d?(?:,\d\d)+,\d{{3}}(?!\d)"
    return re.compile(
        r"(?P<date>\b\d{4}[-/]\d\d?[-/]\d\d?(?:[T ]\d\d:[\d:.]*\d)?(?!\d)|\b\d\d?/\d\d?/\d{2,4}\b|\b\d\d?-\d\d?-\d{4}\b"
        r"|(?<![.\d])\d++(?:\.\d++){2,}+(?<!\.\d{3}))"
        r"|(?:(?<![\w])|(?<=\bFY)|(?<=\dx)|(?<=USD)|(?<=EUR)|(?<=GBP))(?:"
        r"(?:(?P<units>\d{1,3})(?: and |[ -]))?(?P<over>\d{1,3})/(?P<under>[1-9]\d{0,2})(?![.,]?\d)(?:(?:th|rd)s?\b)?"
        rf"|(?:(?P<count>\d+) ?)?(?P<vulgar>[{_VULGAR}])"
        rf"|(?P<digits>(?:{grouped}|\d+)(?:{point}\d+)?(?:e[-+]\d\d?\b)?|(?<![.,)])\.\d+)(?P<part>{AND_A_PART})?"
        rf")|{WORDS}",
        _FLAGS,
    )


def _value(found: re.Match[str], decimal: str) -> Number | None:
    if found["over"]:
        return int(found["units"] or 0) + Fraction(int(found["over"]), int(found["under"]))
    if found["vulgar"]:
        over, under = unicodedata.normalize("NFKD", found["vulgar"]).split("\u2044")
        return read_number(found["count"] or "0") + Fraction(int(over), int(under))
    if not found["digits"]:
        return read_words(found)
    amount = read_amount(found["digits"])
    if not amount or decimal not in amount.readings:
        return None
    return read_number(amount.readings[decimal]) + (read_fraction(found["part"]) if found["part"] else 0)


def _past_echo(text: str, end: int, digits: str | None) -> int:
    echo = _ECHO.match(text, end)
    return echo.end() if echo and digits and echo["digits"] in ("", digits) else end


def _dress(text: str, found: re.Match[str], value: Number, floor: int) -> Quantity:
    """Take in what stands around the digits or words. Nothing before `floor` is free to take."""
    start, end = found.span()
    floor = max(floor, start - 12)
    is_word = not (found["digits"] or found["over"] or found["vulgar"])
    unit, scale, negative = "", 1, False
    closed = _CLOSE.match(text, end)
    if not is_word and (before := _BEFORE.search(text, floor, start)):
        unit = (before["currency"] or "").upper()
        bracket = (before["inner"] or "").startswith("(")
        negative = bool(before["sign"] or before["inner"] == "-" or (bracket and closed))
        start = before.start()
        if not bracket and closed and (opened := _BRACKET.search(text, floor, start)):
            # Brackets in prose are mostly an aside. They are a sign where the sentence needs the number.
            needed = opened["verb"] or (opened["verb"] == "" and closed.end() == len(text))
            if needed or _SCALE.match(text, closed.end()) or text[closed.end() :].lstrip(" ").startswith("%"):
                start, bracket, negative = opened.start("open"), True, True
        if bracket and closed:
            end, unit = closed.end(), "%" if closed["percent"] else unit
    end = _past_echo(text, end, found["digits"] if negative else None)
    # Without a currency, `5m` is as likely a length.
    if (scaled := _SCALE.match(text, end)) and (
        scaled["long"] or scaled[0].lower() in ("k", "bn", " bn") or (unit and (scaled[0][1:] or not scaled["gap"]))
    ):
        end, scale = scaled.end(), (SCALES | SHORT_SCALES)[(scaled["long"] or scaled["short"]).lower()]
    if not unit and (measured := _UNIT.match(text, end)):
        end, unit = measured.end(), list(_UNITS)[(measured.lastindex or 1) - 1]
    end = _past_echo(text, end, found["digits"] if unit == "%" else None)
    bare = (start, end) == found.span() and not is_word
    # Not every unit is known, but "2000 shares" and "$2000" are no years.
    is_year = bare and bool(YEAR.fullmatch(found[0]))
    is_label = bare and not is_year and bool(_NAMED.search(text, floor, start) or _NAMING.match(text, end))
    value = whole_if_possible(-value if negative else value)
    return Quantity("", value, "", unit, scale, span=(start, end), is_year=is_year, is_word=is_word, is_label=is_label)


def _mentions(text: str, decimal: str) -> Iterator[Quantity]:
    position = 0
    while found := _pattern(decimal).search(text, position):
        floor, position = position, found.end()
        if found["date"]:
            if year := YEAR.search(text, *found.span()):
                yield Quantity("", int(year[0]), "", span=year.span(), is_year=True)
        elif (value := _value(found, decimal)) is not None:
            quantity = _dress(text, found, value, floor)
            position = quantity.span[1]
            yield quantity


def find_mentions(text: str, decimal: str) -> list[Quantity]:
    """The numbers of a text in order, without ids or places."""
    plain = join_groups(text, "'").translate(_SPACES)
    quantities = [replace(quantity, text=text[slice(*quantity.span)]) for quantity in _mentions(plain, decimal)]
    for index in range(len(quantities) - 1):
        low, high = quantities[index : index + 2]
        joint = _RANGE.fullmatch(plain, low.span[1], high.span[0])
        # In "5 to 7 million" and "5-7%" the second number speaks for both.
        if joint and not (low.is_year or low.is_label) and low.scale == 1 and 0 < low.value < high.value:
            if not low.unit and not high.text.startswith(high.unit or "\0"):
                quantities[index] = replace(low, unit=high.unit, scale=high.scale)
            elif low.unit and not high.unit:
                quantities[index : index + 2] = replace(low, scale=high.scale), replace(high, unit=low.unit)
            elif low.unit == high.unit and joint[0].strip().lower() not in ("and", "or"):
                quantities[index] = replace(low, scale=high.scale)
    return quantities
