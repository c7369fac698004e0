"""What an undeclared column holds, by the terms that its cells read as."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from engine.tables.cells import NO_VALUE, NOT_AVAILABLE, PLACEHOLDERS
from engine.tables.grid import Cell, cell_text
from engine.terms.schema import NULL, Type, TypeName

_NUMBER = re.compile(r"-?[0-9]")
_DIGITS = frozenset("0123456789")
_DATE = Type("date")
_FRACTION = re.compile(r"^-?[0-9]+[.r]", re.MULTILINE)
_MEASURE = re.compile(
    r"(?:[<>~≤≥≈]=?|ca\.?|c\.|approx\.?|about|over|under) ?[-$€£]?[0-9.,]+ ?\w*%?"
    r"|-?[0-9][0-9.,]*(?:[+*?]| [^\W\d]{1,8})",
    re.IGNORECASE,
)
_CODE = re.compile(r"[^\W\d]|.*[0-9].*", re.DOTALL)


class Survey:
    """Of a column's distinct cells. Any text is greater than any number, so one among numbers passes `Amount > 100`."""

    def __init__(self, terms: Mapping[Cell, str]) -> None:
        self._terms = terms
        others = {cell: term for cell, term in terms.items() if term[0] not in _DIGITS and not _NUMBER.match(term)}
        self.numbers = len(terms) - len(others)
        self.empty = [cell for cell, term in others.items() if term == '""' and not cell_text(cell)]
        self.nulls = [cell for cell, term in others.items() if term == NULL]
        for cell in (*self.empty, *self.nulls):
            del others[cell]
        self.texts = others
        self.dates = bool(others) and not self.numbers and all(map(_is_date, others.values()))
        self.measures = {cell for cell in others if _MEASURE.fullmatch(cell_text(cell))} if self.numbers else set()
        self.is_numeric = self.numbers > 0 and self.numbers + 2 * len(self.measures) >= len(others)
        """Whether it is a column of numbers, whatever else stands in it."""

    def _has_fractions(self) -> bool:
        return bool(self.numbers and _FRACTION.search("\n".join(self._terms.values())))

    def stray(self, cells: Iterable[Cell]) -> Cell | None:
        """The first text that stands where a number belongs. Codes such as `A7`, `007` or `X` make integers ids."""
        if not self.is_numeric:
            return None
        texts = {cell: text for cell in self.texts if not (text := cell_text(cell)).startswith('"')}
        strays = {cell for cell, text in texts.items() if cell in self.measures or not _CODE.fullmatch(text)}
        if texts and self._has_fractions():
            strays = set(texts)
        elif 2 * len(strays) < len(texts):
            strays = {cell for cell in strays if texts[cell] in PLACEHOLDERS}
        return next(filter(strays.__contains__, cells)) if strays else None

    def type(self, optional: bool) -> Type:
        """The narrowest that admits the terms. It is `any` where fractions stand among texts or names."""
        words = [*self.texts.values(), *(() if optional else map(self._terms.get, (*self.empty, *self.nulls)))]
        fractions = self._has_fractions()
        name: TypeName
        if self.numbers:
            name = ("any" if fractions else "id") if words else "number" if fractions else "int"
        elif self.dates and len(words) == len(self.texts):
            name = "date"
        elif all(str(word)[0] == '"' for word in words):
            name = "text"
        else:
            name = "bool" if {"true", "false"}.issuperset(words) else "id"
        return Type(name, optional=optional)


def _is_date(term: str) -> bool:
    return len(term) == 12 and term[0] == '"' and _DATE.admits(term[1:-1])


def is_gap(cell: Cell) -> bool:
    """Whether the cell would be missing in an optional column of numbers."""
    return (text := cell_text(cell)) in ("", NO_VALUE) or text.lower() in NOT_AVAILABLE
