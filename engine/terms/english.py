"""English words for months and numbers."""

from __future__ import annotations

import re
from fractions import Fraction

from engine.terms.numbers import Number

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
"""Spelt out, because the names in `calendar` and `strptime` follow the machine's locale."""
MONTH_NUMBERS = {name: n for n, month in enumerate(MONTHS, 1) for name in (month, month[:3])} | {"sept": 9}
MONTH_NAME = rf"(?:{'|'.join(MONTH_NUMBERS)})\b"

SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}

_ONES = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_TEENS = ["ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"]
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_VALUES = {word: n for n, word in enumerate(["zero", *_ONES, *_TEENS])} | {w: 10 * n for n, w in enumerate(_TENS, 2)}
_ORDINALS = ["third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth", "eleventh", "twelfth"]
_PARTS = {word: n for n, word in enumerate(_ORDINALS, 3)} | {"half": 2, "quarter": 4, "sixteenth": 16, "hundredth": 100}
_TO_20TH = ["first", "second", *_ORDINALS, *(f"{word}th" for word in _TEENS[3:]), "twentieth"]
_TO_31ST = [*_TO_20TH, *(f"twenty {word}" for word in _TO_20TH[:9]), "thirtieth", "thirty first"]
DAY_NUMBERS = {word: n for n, word in enumerate(_TO_31ST, 1)}
_ALONE: dict[str, Number] = {
    **dict.fromkeys(("half", "halve", "halves", "halved"), Fraction(1, 2)),
    **dict.fromkeys(("twice", "double", "doubles", "doubled"), 2),
    **dict.fromkeys(("thrice", "triple", "triples", "tripled"), 3),
    **dict.fromkeys(("quadruple", "quadruples", "quadrupled"), 4),
    **dict.fromkeys(("dozen", "dozens"), 12),
}

_GAP = r"(?:\s+|-)"
_ONE, _SCALE, _PART = (f"(?:{'|'.join(words)})" for words in (_ONES, SCALES, _PARTS))
_TO_99 = rf"(?:(?:{'|'.join(_TENS)})(?:{_GAP}{_ONE}\b)?|{'|'.join(_TEENS)}|{_ONE})\b"
_AND = rf"{_GAP}(?:and\s+)?"
_TO_999 = rf"(?:(?:{_TO_99}|a){_GAP}hundred\b(?:{_AND}{_TO_99}(?!{_GAP}hundred))?|{_TO_99})"
# A scale that ends a simple number is left for the caller: "three million" is 3 at a scale, as "3 million" is.
_WHOLE = rf"(?:{_TO_999}|a(?=\s+{_SCALE}\b))(?:(?:{_GAP}{_SCALE}{_AND}{_TO_999})+(?:{_GAP}{_SCALE}\b)?)?|zero\b"
AND_A_PART = rf"{_GAP}and{_GAP}(?:an?|{_ONE}){_GAP}{_PART}s?\b"

# "A third" and "three quarters" are also a place in a row and some coins, so the words around them must agree.
_AS_A_SHARE = r"(?=\s+(?:of|as|the|more|less|fewer|off|are|were|is|was|cups?|miles?|pounds?)\b|\s*[.,;]|\s*$)"
_FRACTION = (
    rf"{_ONE}-{_PART}s?\b|one\s+(?!quarter){_PART}\b|{_ONE}\s+(?!quarter){_PART}s\b|a\s+half\b"
    rf"|an?{_GAP}(?!quarter){_PART}{_AS_A_SHARE}"
    rf"|(?<!first )(?<!last )(?:a|{_ONE}){_GAP}quarters?(?=\s+(?:of|as|cups?|miles?|pounds?)\b)"
)
_NOT_AFTER_AN_ORDINAL = r"(?<!first )(?<!second )(?<!last )(?<!latter )"
WORDS = (
    rf"\b(?:(?P<fraction>{_FRACTION})|(?P<whole>{_WHOLE})(?P<and_part>{AND_A_PART})?"
    rf"|{_NOT_AFTER_AN_ORDINAL}(?P<alone>{'|'.join(_ALONE)})\b)"
)


def _split(text: str) -> list[str]:
    return [word for word in re.split(r"[\s-]+", text.casefold()) if word not in ("", "and")]


def read_fraction(text: str) -> Fraction:
    """Read "two-thirds" or "and a half"."""
    count, part = _split(text)
    return Fraction(_VALUES.get(count, 1), _PARTS[part.removesuffix("s")])


def read_words(found: re.Match[str]) -> Number:
    """The value of a match of `WORDS`."""
    if found["alone"]:
        return _ALONE[found["alone"].casefold()]
    if found["fraction"]:
        return read_fraction(found["fraction"])
    total = group = 0
    for word in _split(found["whole"]):
        if word in SCALES:
            total, group = total + group * SCALES[word], 0
        else:
            group = group * 100 if word == "hundred" else group + _VALUES.get(word, 1)
    return total + group + (read_fraction(found["and_part"]) if found["and_part"] else 0)
