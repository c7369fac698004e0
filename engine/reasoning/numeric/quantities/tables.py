"""The numbers of a table that was laid out for people, each with the headings above it and beside it."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from engine.reasoning.numeric.documents import Table
from engine.reasoning.numeric.quantities.labels import read_label
from engine.reasoning.numeric.quantities.mentions import YEAR, find_mentions
from engine.reasoning.numeric.quantities.quantity import Quantity
from engine.tables.cells import PLACEHOLDERS
from engine.terms.dates import read_day
from engine.terms.numbers import read_number, whole_if_possible
from engine.terms.numerals import read_amount

_FOOTNOTES = re.compile(r"(?<=[0-9%)])(?: ?(?:\( ?(?:[a-z]|[1-9]) ?\)|\[\^?\w\]|<sup>\w</sup>|[*†‡¹²³])){1,4}$")
_RANGE = re.compile(r"[$0-9][^a-z]*[0-9%)] [-\u2013] ")
_DATING = re.compile(r"(?:.*[ _])?(?:year|fy|date|period|maturity|expiration)|years? (?!end).*")
_TOTALS = ("total", "grand total", "subtotal")
_ERROR = re.compile(r"#[A-Z/0]+[!?]")
_BARE = re.compile(r"(?:[a-z]{1,12}\.?)?", re.IGNORECASE)


def _amount(cell: str, decimal: str) -> Quantity | None:
    """The number that is the whole cell, but for a footnote mark or a word for its unit."""
    text = _FOOTNOTES.sub("", cell.strip())
    start = cell.index(text)
    if amount := read_amount(text) or read_amount(text.replace(" ", "")):
        if decimal not in amount.readings:
            return None
        percent = "%" in text or "\uff05" in text
        value = whole_if_possible(read_number(amount.readings[decimal]) * (100 if percent else 1))
        unit = "%" if percent else amount.currency or ""
        is_year = bool(YEAR.fullmatch(text.removesuffix(f"{decimal}0")))
        return Quantity("", value, text, unit, span=(start, start + len(text)), is_year=is_year)
    if read_day(text):
        return None
    match find_mentions(cell[: start + len(text)], decimal):
        case [only] if only.span[0] == start and not only.is_year and not only.is_label:
            rest = text[len(only.text) :].strip()
            return only if not rest or (not only.is_word and _BARE.fullmatch(rest)) else None
    return None


def _in_words(cell: str, decimal: str) -> list[Quantity]:
    return [] if _ERROR.fullmatch(cell.strip()) else find_mentions(cell, decimal)


def _join(labels: Sequence[str], joint: str) -> str:
    return joint.join(dict.fromkeys(" ".join(label.split()) for label in labels if label not in PLACEHOLDERS))


class _Layout:
    """Which rows head columns, which columns name rows, and which rows are notes on what follows."""

    def __init__(self, table: Table, decimal: str) -> None:
        self.rows = [[cell.strip() for cell in row] for row in table.rows]
        self.amounts = [[_amount(cell, decimal) if cell else None for cell in row] for row in table.rows]
        self.left = min((c for row in self.rows for c, cell in enumerate(row) if cell), default=0)
        self.width = max((c + 1 for row in self.rows for c, cell in enumerate(row) if cell), default=0)
        self.headers: set[int] = set()
        self.notes: set[int] = set()
        self.body: list[int] = []
        apart = True
        for row, cells in enumerate(self.rows):
            if not any(cells):
                apart = True
            elif self._is_note(row):
                self.notes.add(row)
            else:
                if self._is_header(row, apart):
                    self.headers.add(row)
                else:
                    self.body.append(row)
                apart = False
        self._groups = ["".join(cells[self.left :][:1]) for cells in self.rows]
        """A pivot table writes a group's name on its first row alone."""
        for above, row in itertools.pairwise(self.body):
            self._groups[row] = self._groups[row] or self._groups[above]
        self.naming = [column for column in range(self.left, self.width) if self._names_rows(column)]

    def _is_note(self, row: int) -> bool:
        filled = [column for column, cell in enumerate(self.rows[row]) if cell]
        return filled == [self.left] and self.width > self.left + 1 and not self._measures(row, self.left)

    def _measures(self, row: int, column: int) -> bool:
        amount = self.amounts[row][column]
        return amount is not None and not amount.is_year

    def _is_header(self, row: int, apart: bool) -> bool:
        cells = self.rows[row]
        corner = cells[self.left]
        others = range(min(self.left + 1, self.width - 1), len(cells))
        first = not self.headers and not self.body
        if any(self._measures(row, column) for column in others):
            return first and not corner
        if all(cells[column] in PLACEHOLDERS for column in others):
            return False
        above = self.rows[row - 1][self.left : self.width] if row - 1 in self.headers else None
        gaps_above = above is not None and (len(above) < self.width - self.left or not all(above[1:]))
        only_years = all(self.amounts[row][column] or not cells[column] for column in others)
        continues = gaps_above or (above is not None and only_years and not self.amounts[row][self.left])
        return first or apart or continues or not corner or read_label(corner).scale is not None

    def _names_rows(self, column: int) -> bool:
        rows = [row for row in self.body if column < len(self.rows[row]) and self.rows[row][column] not in PLACEHOLDERS]
        measures = sum(self._measures(row, column) for row in rows)
        # 1950 and 2010 are amounts, unless their heading speaks of time.
        headings = {cell.lower() for row in self.headers for cell in self.rows[row][column : column + 1]}
        if headings & {"date", "id", "code"} or (not measures and any(map(_DATING.fullmatch, headings))):
            return True
        if column == self.left and self.width > column + 1:
            # "1 year", "2 years" and "thereafter" name rows, as plain numbers do not.
            return any(not read_amount(self.rows[row][column].replace(" ", "")) for row in rows) or not measures
        return bool(rows) and not any(self.amounts[row][column] for row in rows)

    def row_label(self, row: int) -> str:
        leading = [column for index, column in enumerate(self.naming) if column == self.left + index]
        cells = [self.rows[row][column] for column in leading or self.naming if column < len(self.rows[row])]
        if len(leading) > 1 and any(cells) and not cells[0] and not " ".join(cells).strip().lower().startswith(_TOTALS):
            cells[0] = self._groups[row]
        return _join([cell for index, cell in enumerate(cells) if not index or not _RANGE.match(cell)], ", ")

    def column_labels(self, headers: Sequence[int]) -> list[str]:
        """A heading with empty cells to its right spans them, if another header row lies below it."""
        layers = []
        for row in headers:
            cells = (self.rows[row] + [""] * self.width)[: self.width]
            for column in range(self.left + 2, self.width if row != headers[-1] else 0):
                cells[column] = cells[column] or cells[column - 1]
            layers.append(cells)
        return [_join([layer[column] for layer in layers], " ") for column in range(self.width)]


def _in_context(quantity: Quantity, beside: str, around: Sequence[str]) -> Quantity:
    """The nearest label that speaks decides. `beside` has the row's other names; `around` the notes, nearest first."""
    near = [read_label(quantity.row), read_label(quantity.column)]
    far = [read_label(text) for text in around]
    unit = quantity.unit or next((label.unit for label in near if label.unit), "")
    unit = unit or next((label.unit for label in far if label.unit not in ("", "%")), "")
    scale = quantity.scale
    if scale == 1 and unit not in ("%", "bp", "year"):
        labels = near if any(label.per_share for label in near) else near + far
        scale = next((label.scale for label in labels if label.scale), 1)
    years = next((label.years for label in (near[1], near[0], read_label(beside), *far) if label.years), ())
    return replace(quantity, unit=unit, scale=scale, period=years[0] if len(years) == 1 else None)


def in_table(table: Table, index: int, decimal: str) -> Iterator[Quantity]:
    layout = _Layout(table, decimal)
    headers: list[int] = []
    columns = [""] * layout.width
    titles, section, within = [table.caption], "", False
    for row, cells in enumerate(table.rows):
        if row in layout.headers:
            headers = [*headers, row] if row - 1 in layout.headers else [row]
            columns = layout.column_labels(headers)
            titles, section = [section, *titles] if section else titles, ""
        elif row in layout.notes:
            if headers:
                section = cells[layout.left]
            else:
                titles.insert(0, cells[layout.left])
        heading = row in layout.headers or row in layout.notes
        name = "" if heading else layout.row_label(row)
        # A total may be that of the whole table, though the section's scale still holds for it.
        within = row in layout.notes or (within and bool(name) and not name.lower().startswith(_TOTALS))
        beside = " ".join(cells[column] for column in layout.naming if column < len(cells))
        for column, cell in enumerate(cells[: layout.width]):
            here = f"t{index + 1}_r{row + 1}_c{column + 1}"
            amount = layout.amounts[row][column]
            is_label = heading or (column in layout.naming and (column == layout.left or amount is not None))
            for number, found in enumerate([amount] if amount else _in_words(cell, decimal), 1):
                quantity = replace(
                    found,
                    id=here if amount else f"{here}_n{number}",
                    row=name,
                    column="" if heading else columns[column],
                    cell=(index, row, column),
                    is_label=is_label or found.is_label,
                    is_year=found.is_year and (is_label or not amount),
                )
                if quantity.is_year:
                    yield replace(quantity, period=int(quantity.value))
                elif quantity.is_label:
                    yield quantity
                else:
                    corner = columns[layout.left] if layout.left in layout.naming else ""
                    quantity = replace(quantity, section=section if within else "", titles=(corner, *titles))
                    yield _in_context(quantity, beside, [section, corner, *titles])
