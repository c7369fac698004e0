"""The tables of a data file: the reader for its format, and the relation that each table fills."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path

from engine.errors import Diagnostic, InputError, Source
from engine.limits import Limits
from engine.tables.delimited import read_delimited
from engine.tables.documents import document_table
from engine.tables.grid import Grid, Table, Target, first_text, quote
from engine.tables.header import has_columns
from engine.tables.layout import find_table
from engine.tables.naming import declared_as, find_target, fold, listing
from engine.tables.options import TableOptions
from engine.tables.records import find_records, read_json, read_json_lines
from engine.tables.suffixes import DATA_SUFFIXES, DATABASE_SUFFIXES, OTHER_TABLES, TEXT_SUFFIXES
from engine.tables.text import composed, read_text
from engine.terms.schema import Relation


def _file_target(path: Path, relations: Mapping[str, Relation], options: TableOptions) -> Target:
    return find_target(options.relation or options.named or path.stem, relations, chosen=bool(options.relation))


def _unread_sheets(path: Path, unread: Mapping[str, Grid], unfilled: list[Relation]) -> Iterator[Diagnostic]:
    """Those that hold a table, and not just a few lines of notes."""
    for title, grid in unread.items():
        message, hint = f"{path}: the sheet {quote(title)} is not read", None
        if meant := next((each for each in unfilled if each.columns and has_columns(grid, [each])), None):
            message, hint = (
                f"{message}, but has the columns of {meant.signature}",
                f"to read it, call it `{meant.name}`",
            )
        elif sum(sum(map(bool, row)) > 1 for row in grid.rows[:50]) > 1:
            hint = "to read it, declare a #relation of its name; to read one sheet only, pass --sheet"
        if hint:
            yield Diagnostic(message, None, hint, severity="warning")


def filled_sheets(path: Path, options: TableOptions, limits: Limits) -> dict[str, Grid]:
    from engine.tables.workbook import read_sheets

    sheets = read_sheets(path, options.sheet, limits)
    return {title: grid for title, grid in sheets.items() if any(map(first_text, grid.rows))}


def sheet_tables(
    path: Path, sheets: Mapping[str, Grid], relations: Mapping[str, Relation], options: TableOptions
) -> list[Table | None]:
    chosen = _choose_sheets(path, sheets, relations, options)
    unread = {title: grid for title, grid in sheets.items() if all(grid is not each for each, _ in chosen)}
    filled = {target.name for _, target in chosen}
    for grid, _ in chosen[:1]:
        grid.warnings.extend(_unread_sheets(path, unread, [r for r in relations.values() if r.name not in filled]))
    return [find_table(grid, target, options.header) for grid, target in chosen]


def _choose_sheets(
    path: Path, sheets: Mapping[str, Grid], relations: Mapping[str, Relation], options: TableOptions
) -> list[tuple[Grid, Target]]:
    name = options.relation or options.named or path.stem
    by_file_name = options.relation or (len(sheets) == 1 and declared_as(name, relations))
    if not by_file_name and all(grid.relation for grid in sheets.values()):
        return [(grid, find_target(grid.relation or "", relations, chosen=True)) for grid in sheets.values()]
    if not options.relation and (len(sheets) > 1 or options.sheet or not declared_as(name, relations)):
        named = [
            (grid, find_target(title, relations)) for title, grid in sheets.items() if declared_as(title, relations)
        ]
        if named:
            return named
    grids = [grid for title, grid in sheets.items() if len(sheets) == 1 or fold(title) == fold(name)]
    grids = grids or [grid for grid in sheets.values() if has_columns(grid, declared_as(name, relations))]
    if sheets and len(grids) != 1:
        raise InputError(
            f"{path} has several sheets: {listing(sheets)}",
            hint="choose one with --sheet, or declare a #relation for each, as `tenet check --schema` prints them",
        )
    return [(grid, _file_target(path, relations, options)) for grid in grids]


def find_tables(
    path: Path, relations: Mapping[str, Relation], options: TableOptions, limits: Limits
) -> Iterator[Table | None]:
    suffix = path.suffix.lower()
    if suffix in DATABASE_SUFFIXES:
        from engine.tables.database import read_database

        yield from read_database(path, relations, options, limits)
        return
    if suffix in OTHER_TABLES:
        hint = "save it as .xlsx or .csv; from Python, give it to `Graph.tell_rows` as a data frame"
        raise InputError(f"{path}: {suffix} files are not read", hint=hint)
    if suffix in TEXT_SUFFIXES and options.relation:
        text = composed(read_text(path, limits, options.encoding))
        yield document_table(path, text, _file_target(path, relations, options))
        return
    if suffix not in DATA_SUFFIXES:
        hint = f"its name must end in one of {', '.join((*DATA_SUFFIXES, *DATABASE_SUFFIXES))}"
        raise InputError(f"{path} is not a data file", hint=hint)
    name = options.relation or options.named or path.stem
    if suffix == ".xlsx":
        tables = sheet_tables(path, filled_sheets(path, options, limits), relations, options)
    else:
        source = Source(str(path), composed(read_text(path, limits, options.encoding)))
        if suffix not in (".csv", ".tsv"):
            notes: list[Diagnostic] = []
            if suffix == ".json":
                parts = read_json(source, name, relations, notes, chosen=bool(options.relation))
            else:
                parts = [read_json_lines(source)]
            for part in parts:
                label = part.label
                target = _file_target(path, relations, options) if label is None else find_target(label, relations)
                if table := find_records(part, target, options.header):
                    table.grid.warnings.extend(notes)
                    notes.clear()
                    yield table
            return
        grid = read_delimited(source, "\t" if suffix == ".tsv" else ",")
        tables = [find_table(grid, _file_target(path, relations, options), options.header)]
    # A file caught in the middle of being saved must not retract all that it told.
    if not any(tables) and declared_as(name, relations):
        raise InputError(f"{path} is empty", hint="a table with no facts still has its header row")
    yield from tables
