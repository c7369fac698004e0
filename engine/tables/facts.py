"""From a data file to facts: the reader for its format, the relations it fills, and their keys."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from engine.errors import Diagnostic, InputError, Source
from engine.files import DATA_SUFFIXES
from engine.limits import Limits
from engine.tables.columns import read_columns
from engine.tables.delimited import read_delimited
from engine.tables.grid import Grid, Table, Target, cell_text, quote
from engine.tables.layout import find_table, has_columns
from engine.tables.naming import declared_as, find_target, fold, listing
from engine.tables.options import TableOptions
from engine.tables.records import find_records, read_json, read_json_lines
from engine.tables.text import read_text
from engine.terms.schema import Relation


def _file_target(path: Path, relations: Mapping[str, Relation], options: TableOptions) -> Target:
    return find_target(options.relation or path.stem, relations, chosen=bool(options.relation))


def _unread_sheets(path: Path, sheets: Mapping[str, Grid], relations: Mapping[str, Relation]) -> Iterator[Diagnostic]:
    """Those that look meant for a relation that no sheet fills."""
    filled = {relation.name for title in sheets for relation in declared_as(title, relations)}
    for title, grid in sheets.items():
        for relation in () if declared_as(title, relations) else relations.values():
            if relation.name not in filled and relation.columns and has_columns(grid, [relation]):
                message = f"{path}: the sheet {quote(title)} is not read, but has the columns of {relation.signature}"
                yield Diagnostic(message, None, f"to read it, call it `{relation.name}`", severity="warning")


def _sheets(
    path: Path, relations: Mapping[str, Relation], options: TableOptions, limits: Limits
) -> list[tuple[Grid, Target]]:
    from engine.tables.workbook import read_sheets

    sheets = {
        title: grid
        for title, grid in read_sheets(path, options.sheet, limits).items()
        if any(cell_text(cell) for row in grid.rows for cell in row)
    }
    name = options.relation or path.stem
    if not options.relation and (len(sheets) > 1 or options.sheet or not declared_as(name, relations)):
        named = [
            (grid, find_target(title, relations)) for title, grid in sheets.items() if declared_as(title, relations)
        ]
        if named:
            named[0][0].warnings.extend(_unread_sheets(path, sheets, relations))
            return named
    grids = [grid for title, grid in sheets.items() if len(sheets) == 1 or fold(title) == fold(name)]
    grids = grids or [grid for grid in sheets.values() if has_columns(grid, declared_as(name, relations))]
    if sheets and len(grids) != 1:
        raise InputError(
            f"{path} has several sheets: {listing(sheets)}",
            hint="choose one with --sheet, or name each after the #relation that it fills",
        )
    return [(grid, _file_target(path, relations, options)) for grid in grids]


def _tables(
    path: Path, relations: Mapping[str, Relation], options: TableOptions, limits: Limits
) -> Iterator[Table | None]:
    suffix = path.suffix.lower()
    if suffix not in DATA_SUFFIXES:
        raise InputError(f"{path} is not a data file", hint=f"its name must end in one of {', '.join(DATA_SUFFIXES)}")
    name = options.relation or path.stem
    if suffix == ".xlsx":
        grids = _sheets(path, relations, options, limits)
        tables = [find_table(grid, target) for grid, target in grids]
    else:
        source = Source(str(path), read_text(path, limits, options.encoding))
        if suffix not in (".csv", ".tsv"):
            chosen = bool(options.relation)
            parts = (
                read_json(source, name, relations, chosen=chosen) if suffix == ".json" else [read_json_lines(source)]
            )
            for part in parts:
                label = part.label
                target = _file_target(path, relations, options) if label is None else find_target(label, relations)
                yield find_records(part, target)
            return
        grid = read_delimited(source, "\t" if suffix == ".tsv" else ",")
        tables = [find_table(grid, _file_target(path, relations, options))]
    # A file caught in the middle of being saved must not retract all that it told.
    if not any(tables) and declared_as(name, relations):
        raise InputError(f"{path} is empty", hint="a table with no facts still has its header row")
    yield from tables


def _check_key(
    table: Table, columns: list[list[str]], atoms: list[str], seen: dict[object, tuple[str, Table, int]]
) -> None:
    if not table.relation or (key := table.relation.key) is None:
        return
    signature = table.relation.signature
    keys = zip([signature] * len(atoms), *(columns[position] for position in key), strict=True)
    for values, atom, row in zip(keys, atoms, table.body, strict=True):
        other, other_table, other_row = seen.setdefault(values, (atom, table, row))
        if other != atom:
            names = ", ".join(table.relation.columns[position].name for position in key)
            elsewhere = "" if other_table is table else other_table.grid.context
            raise table.grid.error(
                row,
                table.positions[key[0] if key else 0],
                f"{quote(atom)} has the same key as {quote(other)} in "
                f"{elsewhere}row {other_table.grid.numbers[other_row]}",
                f"{signature} holds one row for each key({names}): delete one of the two, or widen the key",
            )


def read_facts(
    path: Path,
    relations: Mapping[str, Relation],
    options: TableOptions,
    limits: Limits,
    warnings: list[Diagnostic] | None = None,
) -> list[str]:
    """The file's distinct facts in its own order, as canonical text. `relations` is keyed by signature.

    Each row that is skipped as a total or a repeated header adds to `warnings`.
    """
    tables = _read(path, relations, options, limits, warnings)
    return list(dict.fromkeys(atom for _, atoms in tables for atom in atoms))


class Row(NamedTuple):
    fact: str
    columns: tuple[str, ...]
    """The heading of each of the fact's arguments."""
    origin: str
    """The file and the row, as its user counts."""


def read_rows(
    path: Path,
    relations: Mapping[str, Relation],
    options: TableOptions,
    limits: Limits,
    warnings: list[Diagnostic] | None = None,
) -> list[Row]:
    """As `read_facts`, but a row at a time, equal ones too."""
    rows = []
    for table, atoms in _read(path, relations, options, limits, warnings):
        grid, columns = table.grid, tuple(table.headings)
        place = f"{path.name}, {grid.context.removeprefix(f'{path}: ')}row"
        rows += [Row(atom, columns, f"{place} {grid.numbers[n]}") for atom, n in zip(atoms, table.body, strict=True)]
    return rows


def _read(
    path: Path,
    relations: Mapping[str, Relation],
    options: TableOptions,
    limits: Limits,
    warnings: list[Diagnostic] | None,
) -> Iterator[tuple[Table, list[str]]]:
    keys: dict[object, tuple[str, Table, int]] = {}
    for table in filter(None, _tables(path, relations, options, limits)):
        if columns := read_columns(table, options):
            atoms = [f"{table.name}({','.join(terms)})" for terms in zip(*columns, strict=True)]
        else:
            atoms = [table.name] * len(table.body)
        _check_key(table, columns, atoms, keys)
        if warnings is not None:
            warnings += table.grid.warnings
        yield table, atoms
