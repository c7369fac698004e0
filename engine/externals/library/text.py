"""&text: strings. Positions count characters from 0."""

import re
import unicodedata
from typing import Any

from engine.errors import InputError
from engine.limits import MAX_DIGITS
from engine.terms.numbers import Number, read_number, round_half_away, write_number
from engine.terms.numerals import read_amount
from engine.terms.passages import passages as cut_into_passages
from engine.terms.replies import read_constant, read_numeral
from engine.terms.values import Id, write_prose

_MAX_LENGTH = 10_000_000
_DECORATION = ' \t\r\n*`"\u201c\u201d'
_ANSWER = re.compile(
    r"\banswer[* ]{0,3}:|\b(?:the|final|my|correct) answer is\b:?|^#### (?=[-$\d][\d,.]*$)", re.I | re.M
)
_BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}")
_SENTENCE_END = re.compile(r"(?<=[a-z]{3})\. +(?=[A-Z])|(?<=\d)\. +(?=[A-Z])")
_BULLET = re.compile(r"(?:[-*\u2022]|\(?\d{1,3}[.):])\s+")


def _check_length(length: int) -> None:
    """A recursive rule can double a text at each step, and no call budget stops a built-in."""
    if length > _MAX_LENGTH:
        raise ValueError(f"the result has more than {_MAX_LENGTH:,} characters")


def concat(a: Any, b: Any, c: Any = "", d: Any = "", e: Any = "", f: Any = "", g: Any = "", h: Any = "") -> str:
    """Two to eight values, written one after another."""
    parts = [write_prose(part) for part in (a, b, c, d, e, f, g, h)]
    _check_length(sum(map(len, parts)))
    return "".join(parts)


def of(value: Any) -> str:
    """Any value as text: a constant's name, a number's decimals."""
    return write_prose(value)


def lower(text: str) -> str:
    """The text in lower case."""
    return text.lower()


def upper(text: str) -> str:
    """The text in upper case."""
    return text.upper()


def trim(text: str) -> str:
    """The text without white space at its ends."""
    return text.strip()


def length(text: str) -> int:
    """The number of characters."""
    return len(text)


def contains(text: str, part: str) -> bool:
    """Whether the part occurs in the text."""
    return part in text


def starts_with(text: str, start: str) -> bool:
    """Whether the text starts with the other."""
    return text.startswith(start)


def ends_with(text: str, end: str) -> bool:
    """Whether the text ends with the other."""
    return text.endswith(end)


def slice_(text: str, start: int, end: int | None = None) -> str:
    """The characters from one position up to another; a negative position counts from the end."""
    return text[start:end]


def split(text: str, separator: str | None = None) -> list[tuple[int, str]]:
    """Each part with its position, split at a separator or else at white space."""
    return list(enumerate(text.split(separator)))


def replace(text: str, old: str, new: str) -> str:
    """The text with every occurrence of one part replaced by another."""
    _check_length(len(text) + text.count(old) * (len(new) - len(old)))
    return text.replace(old, new)


def to_number(text: str, decimal: str | None = None) -> Number | None:
    """The number that a text such as "$1,200.50", "1.200,50" or "(300)" spells; no row if it spells none."""
    if decimal not in (None, ".", ","):
        raise ValueError('the decimal mark is "." or ","')
    if (plain := read_numeral(text)) is not None and (decimal != "," or "/" in text):
        return plain
    try:
        readings = amount.readings if (amount := read_amount(text.strip())) else {}
        found = readings.get(decimal) if decimal else readings.get(".") or readings.get(",")
        return None if found is None else read_number(found)
    except InputError:  # It has too many digits.
        return None


def format_number(number: Number, places: int, thousands: str = "", decimal: str = ".") -> str:
    """A number with so many decimal places, and a mark between its thousands: "1,200.50"."""
    if not 0 <= places <= MAX_DIGITS:
        raise ValueError(f"a number has from 0 to {MAX_DIGITS} places")
    rounded = round_half_away(number, places)
    whole, part = divmod(int(abs(rounded) * 10**places), 10**places)
    groups = f"{whole:,}".split(",")
    _check_length(len(groups) * len(thousands))
    return "-" * (rounded < 0) + thousands.join(groups) + (f"{decimal}{part:0{places}}" if places else "")


def to_id(text: str) -> Id | None:
    """The constant for a text, `new_york` for "New York"; no row if there is none."""
    return read_constant(text)


def answer(text: str) -> str | None:
    """What a text gives as its answer, as in "Answer: 42" or "the answer is 42"; no row if it gives none."""
    marks = [*_ANSWER.finditer(text)]
    boxes = [*_BOXED.finditer(text, marks[-1].end() if marks else 0)]
    if boxes:
        stated = boxes[-1][1]
    elif marks:
        line, _, below = text[marks[-1].end() :].partition("\n")
        if not line.strip(_DECORATION):
            return below.strip(_DECORATION) or None
        stated = line if marks[-1][0].endswith(":") else _SENTENCE_END.split(line)[0]
    else:
        stated = text if len(text.split()) == 1 else ""
    return stated.lstrip(_DECORATION).rstrip(_DECORATION + ".") or None


def items(text: str) -> list[tuple[int, str]]:
    """The distinct items of a list, from position 1: its lines with a bullet or a number, or else all its lines."""
    lines = [line.strip() for line in text.splitlines()]
    marked = [line[bullet.end() :] for line in lines if (bullet := _BULLET.match(line))]
    distinct: dict[str, str] = {}
    for item in marked or [line for line in lines if not line.endswith(":")]:
        if any(map(str.isalnum, item)):
            distinct.setdefault(normal(item), item)
    return list(enumerate(distinct.values(), 1))


def passages(text: str) -> list[str]:
    """Each paragraph of a text, with the heading above it. A long one is cut between sentences."""
    return cut_into_passages(text)


def normal(value: Any) -> str:
    """One spelling for values that differ only in case, spacing, quotes, a final stop or how a number is written."""
    text = write_number(value) if isinstance(value, Number) else write_prose(value)
    text = " ".join(unicodedata.normalize("NFC", text).casefold().split())
    text = text.lstrip(_DECORATION + "'").rstrip(_DECORATION + "'.!")
    number = read_numeral(text)
    return text if number is None else write_number(number)
