"""Excel workbooks: the value that each cell had when the workbook was last saved."""

from __future__ import annotations

import datetime
import io
import math
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import iterparse

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from engine.errors import EngineError, InputError, Location, Source
from engine.files import check_size, read_bytes
from engine.limits import Limits
from engine.tables.grid import Cell, Grid, Numeral, Unreadable, cell_text, quote
from engine.tables.naming import closest, fold, listing
from engine.tables.text import composed

EXPORTED = "Tenet relation of "
"""With a sheet's title, the document property that names its relation: a title has at most 31 characters."""

_MERGED = re.compile(rb"<(?:\w+:)?mergeCell\s+ref=[\"']([A-Z]+[0-9]+):([A-Z]+[0-9]+)")
_FORMULA = re.compile(rb"<(?:\w+:)?f[\s>/]")
_CALCULATE_ON_LOAD = re.compile(rb"fullCalcOnLoad\s*=\s*[\"'](?:1|true)")
_NOT_CALCULATED = Unreadable(
    "the formula has no saved value, as it was not calculated", "open the workbook in a spreadsheet, and save it"
)


class _Reader(ExcelReader):
    def read_strings(self) -> None:
        """openpyxl's own drops the `x005F_` that tells the text `_x000D_` from a carriage return."""
        if part := next((each for each in self.package.Override if each.ContentType == SHARED_STRINGS), None):
            item, run, text = (f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("si", "r", "t"))
            with self.archive.open(part.PartName[1:]) as stream:
                for _, node in iterparse(stream):
                    if node.tag == item:
                        self.shared_strings.append("".join(e.findtext(text, "") for e in (node, *node.findall(run))))
                        node.clear()


def _read_value(cell: Any) -> Cell:
    match value := cell.value:
        case None:
            return ""
        case str():
            return composed(unescape(value) if "_x" in value else value)
        case bool():
            return "true" if value else "false"
        case int():
            # The format 000 is how a spreadsheet holds the code 007.
            shown = cell.number_format
            padded = str(value).zfill(len(shown)) if not shown.strip("0") else str(value)
            return Numeral(padded) if padded == str(value) else padded
        case float() if math.isfinite(value):
            # A spreadsheet shows 15 digits. What lies beyond is the noise of binary arithmetic.
            return Numeral(f"{value:.15G}")
        case datetime.datetime() if value.time() == datetime.time():
            return value.date().isoformat()
        case datetime.date() | datetime.time():
            return value.isoformat()
    return str(value)


class _Workbook:
    """openpyxl's streaming reader, which fills the gaps between cells; so these count towards the size limit."""

    def __init__(self, path: Path, limits: Limits) -> None:
        self.path, self.limits = path, limits
        self.data = read_bytes(path, limits)
        self.cells = 0
        with zipfile.ZipFile(io.BytesIO(self.data)) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()), limits, " when unpacked")
            books = (name for name in archive.namelist() if name.endswith("workbook.xml"))
            self.uncalculated = any(_CALCULATE_ON_LOAD.search(archive.read(name)) for name in books)
            """Whether its writer left the formulas to a spreadsheet. XlsxWriter then saves 0 as their value."""

    def open(self, *, formulas: bool = False) -> closing[openpyxl.Workbook]:
        reader = _Reader(io.BytesIO(self.data), read_only=True, data_only=not formulas, keep_links=False)
        reader.read()
        return closing(reader.wb)

    def _count(self, cells: int) -> None:
        self.cells += cells
        check_size(self.path, 4 * self.cells, self.limits, " with the gaps between its cells")

    def _rows(self, sheet: Any) -> Iterator[tuple[Any, ...]]:
        # Some programs record a wrong extent, which would cut the sheet short.
        sheet.reset_dimensions()
        for row in sheet.iter_rows():
            self._count(len(row) + 8)
            yield row

    def _mark_formulas(self, title: str, rows: list[list[Cell]], valueless: set[tuple[int, int]]) -> None:
        with self.open(formulas=True) as book:
            for row, cells in enumerate(self._rows(book[title])):
                for position, cell in enumerate(cells):
                    if cell.data_type == "f" and (row, position) in valueless:
                        rows[row][position] = _NOT_CALCULATED

    def _fill_merged(self, markup: bytes, rows: list[list[Cell]]) -> None:
        """A cell merged downwards holds for each row that it spans. The streaming reader has no call for these."""
        for first, last in _MERGED.findall(markup):
            (top, left), (bottom, _) = coordinate_to_tuple(first.decode()), coordinate_to_tuple(last.decode())
            if top <= len(rows) and left <= len(rows[top - 1]):
                for cells in rows[top:bottom]:
                    self._count(left)
                    if any(cells):
                        cells += [""] * (left - len(cells))
                        cells[left - 1] = rows[top - 1][left - 1]

    def read(self, sheet: Any) -> Grid:
        rows: list[list[Cell]] = []
        # A formula that was never calculated looks like a formatted empty cell until the formulas are read too.
        valueless: set[tuple[int, int]] = set()
        with sheet._get_source() as stream:
            markup = stream.read()
        has_formulas, unsaved = _FORMULA.search(markup), (None, 0) if self.uncalculated else (None,)
        for row in self._rows(sheet):
            valueless.update(
                (len(rows), position)
                for position, cell in enumerate(row if has_formulas else ())
                if cell is not EMPTY_CELL and cell.value in unsaved and cell.data_type == "n"
            )
            rows.append([_read_value(cell) for cell in row])
        if valueless:
            self._mark_formulas(sheet.title, rows, valueless)
        self._fill_merged(markup, rows)

        def locate(row: int, column: int) -> Location:
            # A text with the cell alone at its row and column, so that a message starts as any other does.
            padding = "\n" * row + " " * column
            text = padding + "".join(map(cell_text, rows[row][column : column + 1]))
            return Location(Source(str(self.path), text), len(padding), len(text))

        exported = {each.name: each.value for each in sheet.parent.custom_doc_props}.get(EXPORTED + sheet.title)
        context = f"sheet {quote(sheet.title)}, "
        return Grid(rows=rows, numbers=range(1, len(rows) + 1), locate=locate, context=context, relation=exported)


def _choose(path: Path, sheets: list[Any], wanted: str | None) -> list[Any]:
    if wanted is None:
        return [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    found = [s for s in sheets if s.title == wanted] or [s for s in sheets if fold(s.title) == fold(wanted)]
    if len(found) != 1:
        titles = [sheet.title for sheet in sheets]
        near = closest(wanted, titles)
        hint = f"did you mean {quote(near)}?" if near else f"its sheets are {listing(titles)}"
        raise InputError(f"{path} has no sheet {quote(wanted)}", hint=hint)
    return found


def read_sheets(path: Path, sheet: str | None, limits: Limits) -> dict[str, Grid]:
    """The sheet of that name, or else every visible sheet, by title."""
    try:
        with warnings.catch_warnings():
            # They are about what openpyxl would lose on saving.
            warnings.filterwarnings("ignore", module="openpyxl")
            workbook = _Workbook(path, limits)
            with workbook.open() as book:
                return {each.title: workbook.read(each) for each in _choose(path, book.worksheets, sheet)}
    except (EngineError, MemoryError):
        raise
    except Exception as error:
        # openpyxl has no error class for a damaged file: it lets through whatever zipfile or its parsers raise.
        raise InputError(
            f"{path} cannot be read as an Excel workbook: {error}",
            hint="save it again as .xlsx, without a password, or as CSV",
        ) from error
