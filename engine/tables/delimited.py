"""CSV and TSV: the separator, quoting, and the guard that keeps a spreadsheet from running text as a formula."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from engine.errors import InputError, Location, Source
from engine.tables.grid import Grid

SEPARATORS = "\t;,|"

_DECLARATION = re.compile(r'"?sep=([^\n"])"?[,;\t]*\n', re.IGNORECASE)
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_GUARDED = re.compile(r"'[=+\-@\t\r]")
_TEXT_FORMULA = re.compile(r'="([^"]*)"')


def guard(text: str) -> str:
    """An apostrophe makes a spreadsheet keep the cell as text. One that is there already gets another."""
    return f"'{text}" if _FORMULA.match(text) else text


def _unguard(text: str) -> str:
    if text.startswith("'") and _FORMULA.match(text):
        return text[1:]
    # Exporters write ="007" to make a spreadsheet keep the zeros.
    return found[1] if (found := _TEXT_FORMULA.fullmatch(text)) else text


def _evenness(sample: str, separator: str) -> float:
    """The share of the first rows that the separator cuts into one same number of cells."""
    widths: list[int] = []
    with suppress(csv.Error):
        rows = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
        widths.extend(len(row) for row in islice(filter(None, rows), 200))
    count = max(Counter(width for width in widths if width > 1).values(), default=0)
    return count / len(widths) if count > 1 or (count and widths[0] > 1) else 0


def _find_separator(text: str, usual: str) -> str:
    # csv.Sniffer is misled by title rows and by decimal commas.
    scores = {separator: _evenness(text[: 2**18], separator) for separator in SEPARATORS}
    return max(SEPARATORS, key=scores.__getitem__) if any(scores.values()) else usual


def _locate(source: Source, line: int, column: int, separator: str) -> Location:
    start = sum(map(len, islice(io.StringIO(source.text), line - 1)))
    cell = re.compile(rf'(?: *"(?:[^"]|"")*+")?[^\n{re.escape(separator)}]*')
    end = start - 1
    for _ in range(column + 1):
        start = min(end + 1, len(source.text))
        end = found.end() if (found := cell.match(source.text, start)) else start
    return Location(source, start, end)


def _rows(text: str, skipped: int, separator: str) -> tuple[list[list[Any]], Sequence[int], bool]:
    """The rows, the line on which each starts, and whether they reach the end. If not, one more line is listed."""

    def reader() -> Any:
        lines = islice(io.StringIO(text), skipped, None)
        return csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ", strict=True)

    with suppress(csv.Error):
        if len(rows := list(quick := reader())) == quick.line_num:
            return rows, range(skipped + 1, skipped + len(rows) + 2), True
    rows, numbers, counting = [], [skipped + 1], reader()
    try:
        for row in counting:
            rows.append(row)
            numbers.append(skipped + counting.line_num + 1)
    except csv.Error:
        # Plain TSV has no quoting, so a cell may start with a quotation mark. Its lines are all as wide.
        plain = [line.split("\t") for line in text.split("\n")[skipped:]] if separator == "\t" else []
        if len({len(cells) for cells in plain if cells != [""]}) == 1:
            return plain, range(skipped + 1, skipped + len(plain) + 2), True
        return rows, numbers, False
    return rows, numbers, True


def read_delimited(source: Source, usual_separator: str) -> Grid:
    # Old Windows programs end a file with Ctrl-Z.
    text = source.text.removesuffix("\x1a")
    # The limit is the process's, so it is only ever raised. The file's size is bounded already.
    csv.field_size_limit(max(csv.field_size_limit(), min(len(text), 2**31 - 1)))
    declared = _DECLARATION.match(text)
    separator = declared[1] if declared else _find_separator(text, usual_separator)
    rows, numbers, whole = _rows(text, 1 if declared else 0, separator)
    if not whole:
        raise InputError(
            f"row {numbers[-1]}: a quoted cell is not closed, or has text after its closing quote",
            _locate(source, numbers[-1], 0, separator),
            'inside a quoted cell, write each " as ""',
        )
    if '="' in text or _GUARDED.search(text):
        rows = [[_unguard(cell) if cell.startswith(("'", "=")) else cell for cell in row] for row in rows]
    return Grid(
        rows=rows,
        numbers=numbers,
        locate=lambda row, column: _locate(source, numbers[row], column, separator),
        separator=separator,
    )
