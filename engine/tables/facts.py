"""From a file's tables to facts: their texts, their keys, and the rows that come out as one fact."""

from __future__ import annotations

import contextlib
import gc
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from engine.errors import Diagnostic
from engine.limits import Limits
from engine.tables.columns import read_columns
from engine.tables.formats import find_tables
from engine.tables.grid import Table, quote
from engine.tables.naming import column_names
from engine.tables.options import TableOptions
from engine.terms.schema import Column, Relation, Type

_REPEATS_SHOWN = 5


class Read(NamedTuple):
    """A table with the terms of each column, and the fact of each row."""

    table: Table
    columns: list[list[str]]
    types: list[Type]
    atoms: list[str]

    @classmethod
    def of(cls, table: Table, columns: list[list[str]], types: list[Type]) -> Read:
        name, rows = table.name, map(",".join, zip(*columns, strict=True))
        return cls(table, columns, types, [f"{name}({row})" for row in rows] if columns else [name] * len(table.body))

    def inferred(self) -> Relation:
        return Relation(self.table.name, tuple(map(Column, column_names(self.table.headings), self.types)))


class Contents(NamedTuple):
    facts: list[str]
    """Distinct, in the file's order, as canonical text."""
    inferred: list[Relation]
    """For each table that no relation declares, one that names its columns and admits its facts. It has no key."""


class Row(NamedTuple):
    fact: str
    columns: tuple[str, ...]
    """The heading of each of the fact's arguments."""
    origin: str
    """The file and the row, as its user counts."""


def check_keys(tables: Sequence[Read]) -> None:
    """Of the tables of one relation."""
    relation = tables[0].table.relation
    if not relation or (key := relation.key) is None:
        return

    def keys(read: Read) -> Iterable[object]:
        parts = [read.columns[position] for position in key]
        return parts[0] if len(parts) == 1 else zip(*parts, strict=True) if parts else [()] * len(read.atoms)

    if len(set().union(*map(keys, tables))) == sum(len(read.atoms) for read in tables):
        return
    seen: dict[object, tuple[str, Table, int]] = {}
    for read in tables:
        table = read.table
        for values, atom, row in zip(keys(read), read.atoms, table.body, strict=True):
            other, other_table, other_row = seen.setdefault(values, (atom, table, row))
            if other != atom:
                names = ", ".join(relation.columns[position].name for position in key)
                elsewhere = "" if other_table is table else other_table.grid.context
                raise table.grid.error(
                    row,
                    table.positions[key[0] if key else 0] or 0,
                    f"{quote(atom)} has the same key as {quote(other)} in "
                    f"{elsewhere}row {other_table.grid.numbers[other_row]}",
                    f"{relation.signature} holds one row for each key({names}): delete one of them, or widen the key",
                )


def distinct_facts(tables: Sequence[Read]) -> list[str]:
    """A fact holds once however many rows state it, which a sum or a count would not show. So each table warns."""
    facts: dict[str, None] = {}
    for read in tables:
        facts |= dict.fromkeys(read.atoms)
    if len(facts) < sum(len(read.atoms) for read in tables):
        first: dict[str, tuple[Table, int]] = {}
        for table, *_, atoms in tables:
            rows = zip(atoms, table.body, strict=True)
            repeats = [(atom, row) for atom, row in rows if first.setdefault(atom, here := (table, row)) is not here]
            if repeats:
                _warn_of_repeats(table, repeats, first)
    return list(facts)


def _warn_of_repeats(table: Table, repeats: list[tuple[str, int]], first: Mapping[str, tuple[Table, int]]) -> None:
    def earlier(atom: str) -> str:
        other, row = first[atom]
        return f"{'' if other is table else other.grid.context}row {other.grid.numbers[row]}"

    (atom, row), *others = repeats
    problem = f"it gives the same fact as {earlier(atom)}, {quote(atom)}, which counts only once"
    if others:
        shown = (f"row {table.grid.numbers[at]} repeats {earlier(each)}" for each, at in others[: _REPEATS_SHOWN - 1])
        problem += f"; {', '.join(shown)}" + f" ({len(repeats)} rows in all)" * (len(repeats) > _REPEATS_SHOWN)
    hint = "to keep such rows apart, give the #relation a column that differs, or one of type `row`, such as `n: row`"
    table.grid.warn(row, problem, hint)


@contextlib.contextmanager
def _without_collection() -> Iterator[None]:
    """Rows form no cycles, and looking for some among a million new lists takes as long as reading them."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _read(path: Path, relations: Mapping[str, Relation], options: TableOptions, limits: Limits) -> list[Read]:
    tables: list[Read] = []
    counts = Counter[Relation | None]()
    for table in filter(None, find_tables(path, relations, options, limits)):
        tables.append(Read.of(table, *read_columns(table, options, counts[table.relation])))
        counts[table.relation] += len(table.body)
    for relation in filter(None, counts):
        check_keys([read for read in tables if read.table.relation == relation])
    return tables


def _pass_on(tables: Sequence[Read], warnings: list[Diagnostic] | None) -> None:
    if warnings is not None:
        warnings += (warning for read in tables for warning in read.table.grid.warnings)


@_without_collection()
def read_contents(
    path: Path,
    relations: Mapping[str, Relation],
    options: TableOptions,
    limits: Limits,
    warnings: list[Diagnostic] | None = None,
) -> Contents:
    """The file's facts and the relations that it implies, in one reading.

    `relations` are those that `#relation` declares, by signature; never inferred ones, as a declared column is read
    by other rules. Each row that is skipped, or that repeats another, adds to `warnings`.
    """
    tables = _read(path, relations, options, limits)
    facts = distinct_facts(tables)
    _pass_on(tables, warnings)
    return Contents(facts, [read.inferred() for read in tables if not read.table.relation])


def read_facts(
    path: Path,
    relations: Mapping[str, Relation],
    options: TableOptions,
    limits: Limits,
    warnings: list[Diagnostic] | None = None,
) -> list[str]:
    return read_contents(path, relations, options, limits, warnings).facts


def infer_relations(path: Path, options: TableOptions, limits: Limits) -> list[Relation]:
    """Those of a file that is read with no `#relation`. A caller that wants the facts too uses `read_contents`."""
    return read_contents(path, {}, options, limits).inferred


def read_rows(
    path: Path,
    relations: Mapping[str, Relation],
    options: TableOptions,
    limits: Limits,
    warnings: list[Diagnostic] | None = None,
) -> list[Row]:
    """As `read_facts`, but a row at a time, equal ones too."""
    rows, tables = [], _read(path, relations, options, limits)
    _pass_on(tables, warnings)
    for table, *_, atoms in tables:
        grid, columns = table.grid, tuple(table.headings)
        place = f"{path.name}, {grid.context.removeprefix(f'{path}: ')}row"
        rows += [Row(atom, columns, f"{place} {grid.numbers[n]}") for atom, n in zip(atoms, table.body, strict=True)]
    return rows
