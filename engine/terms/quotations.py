"""A text's passages, and the checks that a quotation, a number or a date is in one."""

from __future__ import annotations

import contextlib
import re
import unicodedata
import zlib
from collections.abc import Iterator
from fractions import Fraction

from engine.terms.numbers import Number

PASSAGE_LENGTH = 1200
"""The most characters in a passage, apart from the heading above it."""
_HEADING_LENGTH = 100
_PARAGRAPHS = re.compile(r"\n[^\S\n]*\n\s*")
_BREAKS = [re.compile(pattern) for pattern in (r"(?<=[.!?])\n", r"(?<=[a-z)\"][.!?])\s(?=[^a-z])", r"\n", r"\s")]
_PLAIN = str.maketrans('\u2018\u2019\u201c\u201d"\u2010\u2011\u2013\u2014\u2212', "'''''-----")
_NUMERAL_GOES_ON = re.compile(r"\d[.,]\d")
_NUMERAL = re.compile(r"\d+(?:[.,' \u00a0\u202f]\d{3}(?!\d))*(?:[.,]\d+)?")
_SCALES = (1, Fraction(1, 100), 10**3, 10**6, 10**9)
_IN_WORDS = re.compile(
    r"\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|(?:thir|for|fif|six|seven|eigh|nine)ty"
    r"|hundred|thousand|[mb]illion|dozen|half|quarter|third|pair|couple|once|twice|single)s?\b",
    re.IGNORECASE,
)
_NONE = re.compile(r"\b(?:no|none|nil|zero|nothing|free)\b", re.IGNORECASE)


def _cut(paragraph: str) -> Iterator[str]:
    """At the breaks whose next words have the least hash, so that an edit does not move the cuts elsewhere."""
    waiting = [paragraph]
    while waiting:
        if len(part := waiting.pop()) <= PASSAGE_LENGTH:
            yield part
            continue
        places = next(filter(None, ([found.start() for found in each.finditer(part)] for each in _BREAKS)), None)
        middle = len(part) // 2
        ranks = ((zlib.crc32(part[at : at + 40].encode()), abs(at - middle), at) for at in places or [middle])
        cut = min(ranks)[-1]
        waiting += [part[cut:].strip(), part[:cut].strip()]


def passages(text: str) -> list[str]:
    """The distinct paragraphs. A heading stays with the one below it, and a long one is cut between sentences."""
    text = unicodedata.normalize("NFC", "\n".join(line.rstrip() for line in text.removeprefix("\ufeff").splitlines()))
    found, heading = list[str](), ""
    for paragraph in filter(None, map(str.strip, _PARAGRAPHS.split(text))):
        if len(heading) + len(paragraph) <= _HEADING_LENGTH and "\n" not in paragraph and paragraph[-1] not in ".!?":
            heading += f"{paragraph}\n"
            continue
        first, *rest = _cut(paragraph)
        found += [heading + first, *rest]
        heading = ""
    return list(dict.fromkeys(filter(None, [*found, heading.strip()])))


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
    """The text's own spelling of a run of whole words. Case, spacing and the form of quotes and dashes may differ."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    whole, wanted = _folded(text), _folded(" ".join(unicodedata.normalize("NFC", quotation).split()))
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
        plain = re.sub(r"[^\d.,]", "", written)
        readings = [plain.replace(",", ""), plain.replace(".", "").replace(",", "."), *re.findall(r"\d+", written)]
        for reading in readings:
            with contextlib.suppress(ValueError):
                yield Fraction(reading[:100])


def states_number(number: Number, quotation: str, text: str) -> bool:
    """In digits anywhere in the text, also as a percentage or in millions. Any number passes for one in English words."""
    in_words = _IN_WORDS if number else _NONE
    return bool(in_words.search(quotation)) or any(abs(number) == x * by for x in _numerals(text) for by in _SCALES)


def states_date(date: str, text: str) -> bool:
    """Whether its year and its day are there. A model makes up a year that a text leaves out."""
    year, _, day = map(int, date.split("-"))
    numerals = {int(digits) for digits in re.findall(r"(?<!\d)\d{1,4}(?!\d)", text)}
    short = re.search(rf"\d[-/.]\w+[-/.]{year % 100:02}\b", text)
    return date.replace("-", "") in text or (day in numerals and (year in numerals or bool(short)))
