"""Whether a text states a number or a date, in any of the ways that people write one."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from fractions import Fraction

from engine.terms.english import MONTH_NUMBERS, MONTHS, SCALES, WORDS, read_words
from engine.terms.numbers import Number
from engine.terms.numerals import read_amount

_CENT = Fraction(1, 100)
_NAMED_SCALES: dict[str, Number] = {
    **SCALES,
    **dict.fromkeys(("%", "percent", "per cent"), _CENT),
    **{"'000": 10**3, "lakh": 10**5, "crore": 10**7},
}
_SUFFIXES: dict[str, Number] = {
    **_NAMED_SCALES,
    **dict.fromkeys(("p", "pence", "c", "cent"), _CENT),
    **dict.fromkeys(("m", "mn", "mio"), 10**6),
    **dict.fromkeys(("b", "bn", "mrd"), 10**9),
    **{"k": 10**3, "dozen": 12},
}
_DIGITS = r"(?:\d{1,30}(?:[.,]\d{1,30}|['\u2019 \u00a0\u202f]\d{3}(?!\d)){0,12}|(?<![\w.])\.\d{1,30})"
_PART = r"[\u00bc-\u00be\u2150-\u215e]|\d\d?/[1-9]\d?(?![\d/])"
_NUMBER = re.compile(
    rf"(?P<words>{WORDS})|(?P<lone>{_PART})|(?P<point>(?<![a-z])[£$] ?)?(?P<digits>{_DIGITS})(?: ?(?P<part>{_PART}))?"
)
# The scale of "3 to 5 million" holds for the 3 too.
_SUFFIX = re.compile(
    rf"(?: ?(?:-|\u2013|to|and|or) ?\W?{_DIGITS})?[\s-]*(?:of )?(?:a )?({'|'.join(_SUFFIXES)})(?:s|en|e)?(?![a-z])"
)
_IN_A_HEADING = re.compile(rf"(?:\bin ?\W?|[(|,$€£] ?|^)({'|'.join(_NAMED_SCALES)})|[$€£] ?(k|m|bn)\b", re.MULTILINE)
_IMPLIED: dict[str, Number] = {"a": 1, "an": 1, "once": 1, "single": 1, "pair": 2, "quarter": Fraction(1, 4)}
_IMPLIED |= dict.fromkeys(("no", "none", "nil", "nothing", "free"), 0)

_GAP = r"(?:[\W\u5e74\u6708]{0,3}|(?:st|nd|rd|th)\W{1,3}(?:of )?| of )"
_OTHER_DAYS = r"(?:(?:st|nd|rd|th)? ?(?:-|\u2013|,|to|and|or|&) ?\d\d?){0,6}"
_MONTH_NAME = re.compile(rf"(?<![a-z])(?:{'|'.join(MONTH_NUMBERS)})\b")
_NUMERIC_DATE = re.compile(r"\d[-/.\u5e74]\d\d?[-/.\u6708]\d")


def _fraction(text: str) -> Fraction:
    return Fraction(unicodedata.normalize("NFKC", text).replace("\u2044", "/"))


def _readings(found: re.Match[str]) -> Iterator[Number]:
    if found["words"]:
        yield read_words(found)
        return
    if part := found["lone"] or found["part"]:
        yield from map(int, re.findall(r"[0-9]+", part))
        yield _fraction(part)
    if not (digits := found["digits"]):
        return
    readings = amount.readings if (amount := read_amount(digits)) else {}
    for mark, written in readings.items():
        if mark == "." or not found["point"] or len(readings) == 1:
            yield from {Fraction(written), Fraction(written) + (_fraction(part) if part else 0)}
    # "5 100 kg bags", a list such as "12,14,16", and the fields of "acme,40,200" are several numbers.
    before = found.string[max(found.start() - 1, 0) : found.start()]
    if not readings or " " in digits or before == ",":
        yield from map(Fraction, re.findall(r"\d+(?:\.\d+)?(?![.\d])|\d+", digits))


def _numbers(text: str) -> Iterator[Number]:
    scales = {1, *(_SUFFIXES[named or short] for named, short in _IN_A_HEADING.findall(text))}
    for found in _NUMBER.finditer(text):
        own = {_SUFFIXES[suffix[1]]} if (suffix := _SUFFIX.match(text, found.end())) else set()
        yield from (number * scale for number in _readings(found) for scale in scales | own)


def states_number(number: Number, quotation: str, text: str) -> bool:
    """At the scale that follows it or that a heading names. "A" for 1, or "no" for 0, must be in the quotation."""
    implied = (_IMPLIED.get(word) for word in re.findall(r"[a-z]+", quotation.lower()))
    return not {number, -number}.isdisjoint((*implied, *_numbers(text.lower().replace("-\n", "-"))))


def states_date(date: str, text: str) -> bool:
    """Its parts must stand together, though the year may be given apart. A model makes up one that is left out."""
    year, month, day = map(int, date.split("-"))
    text, name = " ".join(text.lower().split()), MONTHS[month - 1]
    d, m, y = rf"(?<!\d)0?{day}(?!\d)", rf"(?<!\d)0?{month}(?!\d)", rf"(?<!\d){year}(?!\d)"
    word = rf"(?<![a-z]){name[:3]}(?:{name[3:]}|t)?(?![a-z])"
    either, short = f"(?:{m}|{word})", rf"(?<!\d)(?:{year // 100})?{year % 100:02}(?!\d)"
    # A month in another language is not checked.
    foreign = rf"(?:de )?(?!{_MONTH_NAME.pattern})[^\W\d]{{3,10}}\.?(?: de)?"
    whole = (
        date.replace("-", ""),
        f"{y}{_GAP}{either}{_GAP}{d}",
        f"(?<!{year}.)(?:{d}{_GAP}{either}|{either}{_GAP}{d}){_GAP}{short}",
        rf"{d}\.? {foreign} {y}",
    )
    if re.search("|".join(whole), text):
        return True
    if not re.search(y, text):
        return False
    if not _MONTH_NAME.search(text) and not _NUMERIC_DATE.search(text):
        return bool(re.search(d, text))
    in_another_year = rf"{_OTHER_DAYS}{_GAP}(?!{year})(?:19|20)\d\d"
    apart = (
        f"{d}{_OTHER_DAYS}{_GAP}{word}",
        rf"{word}{_GAP}(?:the )?(?:\d\d?{_OTHER_DAYS} ?(?:-|\u2013|,|to|and|or|&) ?)?{d}",
        rf"(?<![\d./-])(?:{d}[./]{m}|{m}/{d})(?![./]\d)",
    )
    ordinal = re.search(rf"the {d}(?:st|nd|rd|th)(?!{_GAP}{_MONTH_NAME.pattern})", text) and re.search(word, text)
    return bool(ordinal or re.search(f"(?:{'|'.join(apart)})(?!{in_another_year})", text))
