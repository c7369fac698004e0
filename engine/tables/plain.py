"""The cells that nearly every large file consists of, read a column at a time. `read_cell` gives the same terms."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import filterfalse
from typing import Any

from engine.terms.schema import Type

_INTEGER = r"0|-?[1-9][0-9]{0,29}"
_CONSTANT = r"(?!(?:not|null)$)[a-z][A-Za-z0-9_]*"
_SAFE = r'[^"\\\0\n\ud800-\udfff]'
_TEXT = rf"(?![\s#]){_SAFE}++(?<!\s)"
# It starts with a letter, and is neither a constant nor a term.
_WORDS = r'(?![a-z][A-Za-z0-9_\']*+$)[^\W\d_][^"\\\0\n\ud800-\udfff(]*+(?<!\s)'
# Nor is it a truth value, an amount with a currency, or a date that starts with a month or a weekday.
_NOT_A_VALUE = r"(?!(?i:true|false)$|[A-Z]{1,2}\$|(?:[A-Z]{3}\s*+(?=[-+(.,0-9])|(?i:[a-z]{3,9})[-/., ]).*[0-9])"
_NAME = rf"(?!(?i:true|false)$){_CONSTANT}"
_UNTYPED_WORDS = rf"(?=[ -~\xc0-\u024f]*+$){_NOT_A_VALUE}{_WORDS}"
_AS_WRITTEN = {
    "int": _INTEGER,
    "number": _INTEGER,
    "row": _INTEGER,
    "id": f"{_INTEGER}|{_CONSTANT}",
    "any": f"{_INTEGER}|{_NAME}",
}
_QUOTED = {"text": _TEXT, "id": _WORDS, "any": _UNTYPED_WORDS}
_DECIMAL = {mark: rf"(?:-(?!0[.,]0*$))?(?:0|[1-9][0-9]{{0,29}})[{mark}][0-9]{{1,30}}" for mark in ".,"}
_LIKE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")


def _each_line(pattern: str, text: str) -> bool:
    return bool(re.fullmatch(rf"(?:(?:{pattern})\n)*+", text, re.MULTILINE))


def read_uniform(cells: list[Any], kind: Type) -> tuple[list[str], Type] | None:
    """The terms and the type of a column whose cells are all of one plain sort. No cell is hashed or looked up."""
    try:
        text = "\n".join(cells) + "\n"
    except TypeError:
        return None
    if text.count("\n") != len(cells):
        return None
    if kind.name == "any":
        sorts = [(_INTEGER, False, Type("int")), (_NAME, False, Type("id")), (_UNTYPED_WORDS, True, Type("text"))]
    else:
        sorts = [(each[kind.name], each is _QUOTED, kind) for each in (_AS_WRITTEN, _QUOTED) if kind.name in each]
    for pattern, quoted, found in sorts:
        if _each_line(pattern, text):
            return ('"' + text.replace("\n", '"\n"')).split("\n")[:-1] if quoted else cells, found
    return None


def read_uniform_decimals(cells: list[Any], mark: str, given: bool) -> list[str] | None:
    """The terms of a column of nothing but decimals, if they or an option say that this is their mark."""
    if set(map(type, cells)) != {str} or (text := "\n".join(cells) + "\n").count("\n") != len(cells):
        return None
    is_plain = _each_line(_DECIMAL[mark], text) and (given or shows_its_mark(cells))
    return read_decimals(cells, mark) if is_plain else None


def _take(cells: list[str], pattern: str) -> tuple[list[str], list[str]]:
    """Those that match, and the others."""
    others = list(filterfalse(re.compile(pattern).fullmatch, cells))
    if len(others) in (0, len(cells)):
        return ([], others) if others else (cells, others)
    return list(filterfalse(set(others).__contains__, cells)), others


def read_plain(cells: list[str], kind: Type) -> tuple[dict[str, str], list[str]]:
    """The terms of the cells that need no convention and can hold no mistake, and the other cells."""
    terms: dict[str, str] = {}
    if pattern := _AS_WRITTEN.get(kind.name):
        found, cells = _take(cells, pattern)
        terms.update(zip(found, found, strict=True))
    if pattern := _QUOTED.get(kind.name):
        found, cells = _take(cells, pattern)
        terms.update(zip(found, [f'"{cell}"' for cell in found], strict=True))
    return terms, cells


def find_decimals(cells: list[str], mark: str) -> tuple[list[str], list[str]]:
    """The cells that are digits around this mark, and the others."""
    return _take(cells, _DECIMAL[mark])


def shows_its_mark(decimals: Sequence[str]) -> bool:
    """Whether one of them cannot be read as thousands, as `1.234` can."""
    return not all(map(_LIKE_THOUSANDS.fullmatch, decimals))


def read_decimals(decimals: Sequence[str], mark: str) -> list[str]:
    points = decimals if mark == "." else [cell.replace(",", ".") for cell in decimals]
    return [cell.rstrip("0").rstrip(".") for cell in points]
