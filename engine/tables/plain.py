"""The cells that nearly every large file consists of, read a column at a time. `read_cell` gives the same terms."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import filterfalse

from engine.terms.schema import Type

_INTEGER = r"0|-?[1-9][0-9]{0,29}"
_CONSTANT = r"(?!(?:not|null)\Z)[a-z][A-Za-z0-9_]*"
_SAFE = r'[^"\\\0\n\ud800-\udfff]'
_TEXT = rf"(?![\s#]){_SAFE}++(?<!\s)"
# It starts with a letter, and is neither a constant nor a term.
_WORDS = r'(?![a-z][A-Za-z0-9_\']*+\Z)[^\W\d_][^"\\\0\n\ud800-\udfff(]*+(?<!\s)'
# Nor is it a truth value, an amount with a currency, or a date that starts with a month or a weekday.
_NOT_A_VALUE = r"(?!(?i:true|false)\Z|[A-Z]{1,2}\$|(?:[A-Z]{3}\s*+[-+(.,0-9]|(?i:[a-z]{3,9})[-/., ]).*[0-9])"
_AS_WRITTEN = {
    "int": re.compile(_INTEGER),
    "number": re.compile(_INTEGER),
    "row": re.compile(_INTEGER),
    "id": re.compile(f"{_INTEGER}|{_CONSTANT}"),
    "any": re.compile(rf"{_INTEGER}|(?!(?i:true|false)\Z){_CONSTANT}"),
}
_QUOTED = {
    "text": re.compile(_TEXT),
    "id": re.compile(_WORDS),
    "any": re.compile(rf"(?=[ -~\xc0-\u024f]*+\Z){_NOT_A_VALUE}{_WORDS}"),
}
_DECIMAL = {mark: re.compile(rf"(?:-(?!0[.,]0*\Z))?(?:0|[1-9][0-9]{{0,29}})[{mark}][0-9]{{1,30}}") for mark in ".,"}
_LIKE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")


def _take(cells: list[str], matches: Callable[[str], object]) -> tuple[list[str], list[str]]:
    """Those that match, and the others."""
    others = list(filterfalse(matches, cells))
    if len(others) in (0, len(cells)):
        return ([], others) if others else (cells, others)
    return list(filterfalse(set(others).__contains__, cells)), others


def read_plain(cells: list[str], kind: Type) -> tuple[dict[str, str], list[str]]:
    """The terms of the cells that need no convention and can hold no mistake, and the other cells."""
    terms: dict[str, str] = {}
    if pattern := _AS_WRITTEN.get(kind.name):
        found, cells = _take(cells, pattern.fullmatch)
        terms.update(zip(found, found, strict=True))
    if pattern := _QUOTED.get(kind.name):
        found, cells = _take(cells, pattern.fullmatch)
        terms.update(zip(found, [f'"{cell}"' for cell in found], strict=True))
    return terms, cells


def find_decimals(cells: list[str], mark: str) -> tuple[list[str], list[str]]:
    """The cells that are digits around this mark, and the others."""
    return _take(cells, _DECIMAL[mark].fullmatch)


def shows_its_mark(decimals: Sequence[str]) -> bool:
    """Whether one of them cannot be read as thousands, as `1.234` can."""
    return not all(map(_LIKE_THOUSANDS.fullmatch, decimals))


def read_decimals(decimals: Sequence[str], mark: str) -> dict[str, str]:
    points = decimals if mark == "." else [cell.replace(",", ".") for cell in decimals]
    return dict(zip(decimals, [cell.rstrip("0").rstrip(".") for cell in points], strict=True))
