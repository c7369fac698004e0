"""Results as a workbook: a sheet a relation, with real numbers and dates, and no formula."""

from __future__ import annotations

import datetime
import io
import re
from collections.abc import Sequence
from decimal import Context
from fractions import Fraction
from typing import Any

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.packaging.custom import StringProperty
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from engine.errors import InputError
from engine.tables.groups import DATE, Group
from engine.tables.workbook import EXPORTED
from engine.terms.schema import Type
from engine.terms.values import Id, write_value

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT, _LONGEST_TITLE = 1_048_575, 16_384, 32_767, 31
_DIGITS = Context(prec=15)
# What XML cannot hold or would change, and the underscore that starts a text which looks like an escape.
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def _value(cell: object, kind: Type) -> Any:
    """What a spreadsheet has no exact form for is text, but for a fraction, which has to count in a sum."""
    if isinstance(cell, int | Fraction):
        if cell.denominator == 1:
            return int(cell) if abs(int(cell)) < 10**15 else write_value(cell)
        rounded = _DIGITS.divide(cell.numerator, cell.denominator)
        return float(rounded) if abs(rounded.adjusted()) < 300 else write_value(cell)
    if isinstance(cell, Id):
        return cell == "true" if cell in ("true", "false") else str(cell)
    if isinstance(cell, str) and cell >= "1900-03":  # Spreadsheets disagree on the days before.
        if kind.name in ("any", "date") and DATE.admits(cell):
            return DATE.to_python(cell)
        if kind.name == "datetime" and len(cell) == len("2024-01-31T14:30:00"):
            return datetime.datetime.fromisoformat(cell)
    return cell or None


def _text(sheet: Any, text: str) -> Any:
    escaped = _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if len(escaped) > _LONGEST_TEXT:
        problem = f"a text in `{sheet.title}` has more than the {_LONGEST_TEXT} characters that a cell holds"
        raise InputError(problem, hint="export to .csv or .json")
    if not text.startswith(("=", "+", "-", "@", "#")):
        return escaped
    cell = WriteOnlyCell(sheet, escaped)
    # Neither a formula nor an error value, now or after someone edits the cell.
    cell.data_type, cell.quotePrefix = "s", True
    return cell


def _titles(groups: Sequence[Group]) -> list[str]:
    titles: dict[str, str] = {}
    for group in groups:
        title = stem = group.name.replace("'", "_")[:_LONGEST_TITLE]
        number = 1
        while title.lower() in titles or title.lower() == "history":  # Excel keeps that name for itself.
            number += 1
            title = f"{stem[: _LONGEST_TITLE - 7]} ({number})"
        titles[title.lower()] = title
    return list(titles.values())


def _fill(sheet: Any, group: Group) -> None:
    if len(group.rows) > _MOST_ROWS or len(group.columns) > _MOST_COLUMNS:
        problem = (
            f"{group.signature} has {len(group.rows)} rows, and a sheet holds {_MOST_ROWS} of {_MOST_COLUMNS} cells"
        )
        raise InputError(problem, hint="export to .csv or .json")
    headings, rows = group.sheet()
    kinds = [column.type for column in group.columns]
    values = [[_text(sheet, v) if isinstance(v, str) else v for v in map(_value, row, kinds)] for row in rows]
    for position, heading in enumerate(headings):
        # A date in too narrow a column shows as ####.
        longest = max(len(str(text)) for text in (heading, *(row[position] for row in rows[:200])))
        sheet.column_dimensions[get_column_letter(position + 1)].width = min(max(longest, 10), 60) + 2
    sheet.freeze_panes = "A2"
    header = [WriteOnlyCell(sheet, heading) for heading in headings]
    for cell in header:
        cell.data_type, cell.font = "s", Font(bold=True)
    for row in (header, *values):
        sheet.append(row)
    sheet.close()


def write_workbook(groups: Sequence[Group]) -> bytes:
    book: Any = openpyxl.Workbook(write_only=True)
    for group, title in zip(groups, _titles(groups), strict=True):
        _fill(book.create_sheet(title), group)
        book.custom_doc_props.append(StringProperty(name=EXPORTED + title, value=group.name))
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()
