"""Whether a text has a quotation, a number or a date."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from fractions import Fraction

from engine.terms.numbers import Number

_PLAIN = str.maketrans('\u2018\u2019\u201c\u201d"\u2010\u2011\u2013\u2014\u2212', "'''''-----")
_NUMERAL_GOES_ON = re.compile(r"\d[.,]\d")
_NUMERAL = re.compile(r"\d+(?:[.,' \u00a0\u202f]\d{3}(?!\d))*(?:[.,]\d+)?")
_SCALES: dict[re.Pattern[str], Number] = {
    re.compile(r"%|per ?cent", re.IGNORECASE): Fraction(1, 100),
    re.compile(r"thousand|\dk\b|'000", re.IGNORECASE): 10**3,
    re.compile(r"million|\d ?m(?:n|io)?\b", re.IGNORECASE): 10**6,
    re.compile(r"billion|\d ?bn?\b", re.IGNORECASE): 10**9,
}
_UNITS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ADDED = {word: n for n, word in enumerate(_UNITS.split(), 1)} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), 2)
}
_MULTIPLIED = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_ALONE: dict[str, Number] = dict.fromkeys(("no", "none", "nil", "zero", "nothing", "free"), 0)
_ALONE |= {
    "a": 1,
    "an": 1,
    "once": 1,
    "single": 1,
    "twice": 2,
    "pair": 2,
    "half": Fraction(1, 2),
    "quarter": Fraction(1, 4),
}
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_MONTH = re.compile(rf"\b({_MONTHS.replace(' ', '|')})[a-z]*\b\.?,? *(?=\d)", re.IGNORECASE)
_MARKUP = str.maketrans("", "", "*`")


def _folded(text: str) -> str:
    """Of the same length, so that a place in it is a place in the text."""
    return "".join(lower if len(lower := each.lower()) == 1 else each for each in text.translate(_PLAIN))


def _splits_a_word(text: str, at: int) -> bool:
    inside = text[at - 1 : at + 1] if at else ""
    # Scripts that write no spaces have no case either.
    if len(inside) == 2 and all(each.isdigit() or each.lower() != each.upper() for each in inside):
        return True
    return any(start >= 0 and _NUMERAL_GOES_ON.match(text, start) for start in (at - 2, at - 1))


def find_quotation(quotation: str, text: str) -> str | None:
    """The text's own spelling of a run of whole words. Case, spacing, emphasis, quotes and dashes may differ."""
    text, quotation = (" ".join(unicodedata.normalize("NFC", x).translate(_MARKUP).split()) for x in (text, quotation))
    whole, wanted = _folded(text), _folded(quotation)
    for part in (wanted, wanted.strip("'.\u2026 ")):
        start = whole.find(part) if any(map(str.isalnum, part)) else -1
        while start >= 0:
            if not (_splits_a_word(text, start) or _splits_a_word(text, start + len(part))):
                return text[start : start + len(part)]
            start = whole.find(part, start + 1)
    return None


def _numerals(text: str) -> Iterator[Number]:
    """Every reading, with either decimal mark."""
    for written in _NUMERAL.findall(text):
        written = written[:100]
        yield from map(int, re.findall(r"\d+", written)) if " " in written else ()
        for mark, grouping in (".", ","), (",", "."):
            plain = re.sub(rf"[{grouping}' \u00a0\u202f](?=\d{{3}}(?!\d))", "", written)
            if re.fullmatch(rf"\d+(?:[{mark}]\d+)?", plain):
                yield Fraction(plain.replace(",", "."))


def _in_words(text: str) -> Iterator[Number]:
    """Each number in English words, and each start of one."""
    done = group = 0
    for word in re.findall(r"[a-z]+|[.,;]", text.lower()):
        if word in _ADDED:
            yield _ADDED[word]
            group += _ADDED[word]
        elif (by := _MULTIPLIED.get(word, 0)) >= 1000:
            done, group = min(done + (group or 1) * by, 10**15), 0
        elif by:
            group = min((group or 1) * by, 10**15)
        elif word != "and":
            done = group = 0
        if word in _ALONE or done + group:
            yield _ALONE.get(word, done + group)


def states_number(number: Number, quotation: str, text: str) -> bool:
    """In words in the quotation, or in digits anywhere in the text, at a scale that the text names."""
    scales: list[Number] = [1, *(scale for cue, scale in _SCALES.items() if cue.search(text))]
    return abs(number) in {x * by for x in (*_numerals(text), *_in_words(quotation)) for by in scales}


def states_date(date: str, text: str) -> bool:
    """A model makes up a year that a text leaves out. The month is checked where the text names some in English."""
    year, month, day = map(int, date.split("-"))
    numerals = {int(digits) for digits in re.findall(r"(?<!\d)\d{1,4}(?!\d)", text)}
    short = re.search(rf"\d[-/.]\w+[-/.]{year % 100:02}\b", text)
    name = _MONTHS.split()[month - 1]
    has_month = month in numerals or not _MONTH.search(text) or bool(re.search(rf"\b{name}", text, re.IGNORECASE))
    return date.replace("-", "") in text or (day in numerals and has_month and (year in numerals or bool(short)))
