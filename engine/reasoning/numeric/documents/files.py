"""From a file to a document, through the readers of `engine.tables`."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from engine.errors import InputError, Location, Source
from engine.limits import Limits
from engine.reasoning.numeric.documents.document import Document, Table
from engine.reasoning.numeric.documents.finqa import FIELDS
from engine.tables.delimited import read_delimited
from engine.tables.grid import Cell, Grid, Numeral, Unreadable, cell_text, quote
from engine.tables.options import TableOptions
from engine.tables.text import read_text
from engine.terms.numerals import read_amount
from engine.terms.sentences import sentence_spans

_PROSE = (".md", ".markdown", ".txt", ".text", "")
_SUFFIXES = (".json", ".csv", ".tsv", ".xlsx", *_PROSE)
_COMMA_IN_PROSE = re.compile(r"(?<![0-9,.])[0-9]+,[0-9][0-9]? ?(?:%|€|[mb]illion)|[€$£] ?[0-9.]*[0-9],[0-9][0-9]?\b")
_FEWEST_WORDS = 5
_DECIMAL_HINT = 'name the decimal mark: --decimal "." or --decimal "," (in Python, `decimal=`)'


def _decimal_mark(grids: list[Grid], named: str | None) -> str:
    """The mark that some cell proves. With no proof it is the point, unless semicolons suggest a decimal comma."""
    proofs: dict[str, str] = {}
    doubt = None
    for grid in grids:
        for row, cells in enumerate(grid.rows):
            for column, cell in enumerate(cells):
                if not isinstance(cell, str) or not (amount := read_amount(cell.strip())):
                    continue
                if len(amount.readings) == 1:
                    if named and named not in amount.readings:
                        problem = f"{quote(cell)} is not a number with the decimal mark {quote(named)}"
                        raise grid.error(row, column, problem, "write all of the file's numbers in one way")
                    proofs.setdefault(next(iter(amount.readings)), cell)
                    if len(proofs) == 2:
                        problem = f"{quote(proofs['.'])} has a decimal point, but {quote(proofs[','])} a decimal comma"
                        raise grid.error(row, column, problem, _DECIMAL_HINT)
                elif not doubt and grid.separator == ";" and amount.readings["."] != amount.readings[","]:
                    problem = f"{quote(cell)} can be {amount.readings['.']} or {amount.readings[',']}"
                    doubt = grid.error(row, column, problem, _DECIMAL_HINT)
    if doubt and not proofs and not named:
        raise doubt
    return named or next(iter(proofs), ".")


def _from_grids(grids: Mapping[str, Grid], decimal: str | None) -> Document:
    mark = _decimal_mark(list(grids.values()), decimal)

    def written(grid: Grid, row: int, column: int, cell: Cell) -> str:
        if isinstance(cell, Unreadable):
            raise grid.error(row, column, cell.problem, cell.hint)
        return cell.text.replace(".", mark) if isinstance(cell, Numeral) else cell_text(cell)

    sentences, tables = list[str](), []
    for title, grid in grids.items():
        rows = tuple(tuple(written(grid, r, c, cell) for c, cell in enumerate(row)) for r, row in enumerate(grid.rows))
        end = len(rows)
        while end and _is_remark(rows[end - 1]):
            end -= 1
        if remarks := [cell for row in rows[end:] for cell in row if cell.strip()]:
            sentences += (cell[start:stop] for cell in remarks for start, stop in sentence_spans(cell))
            rows = rows[:end]
        if any(map(any, rows)):
            tables.append(Table(rows, title))
    return Document(tuple(sentences), tuple(tables), mark)


def _is_remark(row: tuple[str, ...]) -> bool:
    """Whether a row is empty, or has a sentence and nothing else."""
    filled = [cell for cell in row if cell.strip()]
    return len(filled) < 2 and all(len(cell.split()) >= _FEWEST_WORDS for cell in filled)


def _with_decimal(document: Document, source: Source, decimal: str | None) -> Document:
    grids = [
        Grid(
            rows=[list(row) for row in table.rows],
            numbers=range(1, len(table.rows) + 1),
            locate=lambda row, column: None,
            context=f"{source.name}, table {number}, ",
        )
        for number, table in enumerate(document.tables, 1)
    ]
    mark = _decimal_mark(grids, decimal)
    if not decimal and mark == "." and (found := _COMMA_IN_PROSE.search("\n".join(document.sentences))):
        raise InputError(f"{source.name}: {quote(found[0])} seems to have a decimal comma", hint=_DECIMAL_HINT)
    return replace(document, decimal=mark)


def _from_json(source: Source) -> Document:
    try:
        # Numbers stay text, so that none passes through a float.
        data = json.loads(source.text, parse_float=str, parse_int=str)
    except json.JSONDecodeError as error:
        raise InputError(f"this is not JSON: {error.msg}", Location(source, error.pos, error.pos + 1)) from None
    except RecursionError:
        raise InputError(f"{source.name} is nested too deeply") from None
    items = data if isinstance(data, list) else [data]
    try:
        if items and items is data and all(isinstance(item, dict) and not item.keys() & FIELDS for item in items):
            names = list(dict.fromkeys(name for item in items for name in item))
            items = [{"table": [names, *([item.get(name) for name in names] for item in items)]}]
        pages = {Document.from_finqa(item) for item in items}
    except InputError as error:
        raise InputError(f"{source.name}: {error.message}") from None
    if len(pages) > 1:
        raise InputError(f"{source.name} holds {len(pages)} pages", hint="save the one that you mean to its own file")
    return pages.pop() if pages else Document()


def parse_document(source: Source, suffix: str, decimal: str | None = None) -> Document:
    """Read a text as a file with that suffix would be read."""
    if suffix in (".csv", ".tsv"):
        return _from_grids({"": read_delimited(source, "\t" if suffix == ".tsv" else ",")}, decimal)
    return _with_decimal(_from_json(source) if suffix == ".json" else Document.from_text(source.text), source, decimal)


def read_document(
    path: str | os.PathLike[str],
    *,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    limits: Limits | None = None,
) -> Document:
    """Read a file by its suffix. The options settle what the file itself leaves open."""
    path, limits = path if isinstance(path, Path) else Path(path), limits or Limits()
    options = TableOptions(decimal=decimal, encoding=encoding, sheet=sheet)
    suffix = path.suffix.lower()
    if suffix not in _SUFFIXES:
        hint = f"save it as one of {' '.join(_SUFFIXES).strip()}"
        raise InputError(f"{path} is not a kind of document that Tenet reads", hint=hint)
    if suffix == ".xlsx":
        from engine.tables.workbook import read_sheets

        document = _from_grids(read_sheets(path, options.sheet, limits), decimal)
    else:
        document = parse_document(Source(str(path), read_text(path, limits, options.encoding)), suffix, decimal)
    if not document.sentences and not document.tables:
        raise InputError(f"{path} is empty")
    return document
