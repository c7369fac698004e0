"""The `#relation` that fits a table, ready to paste. It is also found for a table that cannot be read without one."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from engine.errors import Diagnostic, InputError
from engine.limits import Limits
from engine.tables.cells import ANY, WHOLE_FLOAT, is_missing, read_cell
from engine.tables.columns import ColumnReader
from engine.tables.formats import filled_sheets, find_tables, sheet_tables
from engine.tables.grid import Cell, Nested, Table, cell_text, quote
from engine.tables.inference import is_gap
from engine.tables.layout import find_table
from engine.tables.naming import column_names, distinct, find_target
from engine.tables.options import TableOptions
from engine.terms.schema import NULL, Column, Relation, Type, TypeName

_NAMES_A_THING = re.compile(r"(?:.*_)?(?:id|key|code|uuid|sku|no)|.*[a-z]I[dD]")
_CLOCK = re.compile(r"[0-9]:[0-9][0-9]")
_WIDTH = 120


def _reads(cells: Sequence[Cell], name: TypeName) -> bool:
    try:
        for cell in cells:
            read_cell(cell, Type(name))
    except InputError:
        return False
    return True


def _fit(table: Table, position: int, name: str, options: TableOptions) -> tuple[Type, str | None]:
    """The column's type, and what its user should know about that."""
    cells = list(dict.fromkeys(table.grid.rows[row][position] for row in table.body))
    given = [cell for cell in cells if cell_text(cell) not in options.missing and not is_missing(cell, ANY)]
    present = [cell for cell in given if not is_gap(cell)]
    kind: TypeName = "text"
    remark = None
    try:
        body = {table.grid.rows[row][position]: row for row in table.body}
        reader = ColumnReader(table._replace(body=[body[cell] for cell in present]), position, name, ANY, options)
    except InputError as error:
        return Type(kind, optional=len(given) < len(cells)), error.message
    survey = reader.survey()
    kind = survey.type(optional=False).name
    if (stray := survey.stray(present)) is not None:
        kind, remark = "text", f"numbers, but also {quote(cell_text(stray))}; if that means no value, pass --missing"
    elif kind == "any" or len({choice.currency for choice in reader.choices.values()} - {None}) > 1:
        kind = "text"
    elif kind == "int" and any("." in cell_text(cell) or "," in cell_text(cell) for cell in present):
        whole = _NAMES_A_THING.fullmatch(name) and all(WHOLE_FLOAT.fullmatch(cell_text(cell)) for cell in present)
        kind = "id" if whole else "number"
    elif kind == "text" and any(_CLOCK.search(cell_text(cell)) for cell in present) and _reads(present, "datetime"):
        kind = "datetime"
    elif kind == "text" and _NAMES_A_THING.fullmatch(name):
        kind = "id"
    elif kind == "id" and (any(isinstance(cell, Nested) for cell in present) or _is_prose(present)):
        kind = "text"
    if kind == "id" and (NULL in given or not _reads(given, "id")):
        kind = "text"
    return Type(kind, optional=len(given if kind in ("text", "id") else present) < len(cells)), remark


def _is_prose(cells: Sequence[Cell]) -> bool:
    """One word in lower case does not make a column of phrases one of names."""
    return 2 * sum(" " in cell_text(cell) for cell in cells) > len(cells)


def _fit_table(table: Table, options: TableOptions) -> tuple[Relation, list[str]]:
    names, rows = column_names(table.headings), [table.grid.rows[row] for row in table.body]
    positions = [position for position in table.positions if position is not None]
    fitted = [_fit(table, position, name, options) for position, name in zip(positions, names, strict=True)]
    columns = [Column(name, kind) for name, (kind, _) in zip(names, fitted, strict=True)]
    remarks = [f"{name}: {remark}" for name, (_, remark) in zip(names, fitted, strict=True) if remark]
    relation = Relation(table.name, tuple(columns))
    if len({tuple(cell_text(row[at]) for at in positions) for row in rows}) < len(rows):
        name = distinct([*names, "row"])[-1]
        remarks.append(f"{name}: some rows are equal, and their number keeps them apart")
        return replace(relation, columns=(*columns, Column(name, Type("row")))), remarks
    is_id = len(rows) > 1 and len(columns) > 1 and _NAMES_A_THING.fullmatch(names[0]) and not columns[0].type.optional
    if is_id and len({cell_text(row[positions[0]]) for row in rows}) == len(rows):
        return replace(relation, key=(0,)), remarks
    return relation, remarks


def write_declaration(relation: Relation) -> str:
    columns = [f"{column.name}: {column.type}" for column in relation.columns]
    key = "" if relation.key is None else f" key({', '.join(relation.columns[at].name for at in relation.key)})"
    line = f"#relation {relation.name}({', '.join(columns)}){key}."
    if len(line) <= _WIDTH:
        return line
    return f"#relation {relation.name}(\n    " + ",\n    ".join(columns) + f"\n){key}."


def _tables(path: Path, options: TableOptions, limits: Limits) -> Iterator[Table | InputError | None]:
    """A workbook of several sheets is loaded only once they are declared. One of them may be no table at all."""
    if path.suffix.lower() != ".xlsx":
        yield from find_tables(path, {}, options, limits)
    elif len(sheets := filled_sheets(path, options, limits)) < 2 or options.relation:
        yield from sheet_tables(path, sheets, {}, options)
    else:
        for title, grid in sheets.items():
            try:
                yield find_table(grid, find_target(title, {}), options.header)
            except InputError as error:
                yield error


def write_declarations(
    path: Path, options: TableOptions, limits: Limits, warnings: list[Diagnostic] | None = None
) -> str:
    """A `#relation` for each of the file's tables, with a comment on each column whose type may surprise."""
    lines = []
    for table in filter(None, _tables(path, options, limits)):
        if isinstance(table, InputError):
            lines.append(f"% {table.message}")
            continue
        if table.positions:
            relation, remarks = _fit_table(table, options)
            lines += [*(f"% {' '.join(remark.split())}" for remark in remarks), write_declaration(relation)]
        if warnings is not None:
            warnings += table.grid.warnings
    return "".join(f"{line}\n" for line in lines)
