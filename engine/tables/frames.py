"""Rows that a program holds, as facts: data frames, a database cursor, mappings, dataclasses and pydantic models."""

from __future__ import annotations

import dataclasses
import datetime
import functools
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from engine.errors import Diagnostic, InputError
from engine.tables.cells import spell
from engine.tables.columns import read_columns
from engine.tables.facts import Read, check_keys, distinct_facts
from engine.tables.grid import Cell, Grid, Missing, Numeral, Unreadable, quote
from engine.tables.naming import Mismatch, best_relation, column_names, declared_table, listing, written_columns
from engine.tables.options import TableOptions
from engine.terms.schema import Column, Relation, Type
from engine.terms.values import Atom, plain_value, read_value, write_value

_ACCEPTED = "give a data frame, a cursor, or a list of dicts, dataclasses, pydantic models or tuples"


class Frame(NamedTuple):
    """Values by column. Rows that are plain tuples have no `names`."""

    names: list[str] | None
    columns: list[list[Any]]
    length: int


def is_frame(value: object) -> bool:
    """Whether it is a table of some library, or a cursor. No library is imported to find out."""
    kind = type(value)
    return any(hasattr(kind, mark) for mark in ("columns", "collect_schema", "schema", "fetchall"))


def _from_library(rows: Any) -> Frame | None:
    import narwhals

    if type(rows).__module__.startswith("pyarrow") and hasattr(rows, "__arrow_c_stream__"):
        rows = narwhals.from_arrow(rows, backend="pyarrow")
    elif narwhals.dependencies.is_pandas_like_dataframe(rows):
        # An index with a name is data; one without only numbers the rows.
        levels = [name for name in rows.index.names if name is not None and name not in rows.columns]
        rows = (rows.reset_index(levels) if levels else rows).rename(columns=str)
    try:
        frame = narwhals.from_native(rows, pass_through=True)
    except narwhals.exceptions.DuplicateError as error:
        raise InputError(" ".join(str(error).split()), hint="rename all but one") from None
    frame = frame.collect() if isinstance(frame, narwhals.LazyFrame) else frame
    if not isinstance(frame, narwhals.DataFrame):
        return None
    columns = [
        list(each.to_numpy()) if each.dtype == narwhals.Float32 else each.to_list() for each in frame.iter_columns()
    ]
    return Frame(list(frame.columns), columns, len(frame))


def _members(row: Any) -> Mapping[Any, Any] | None:
    kind: Any = type(row)
    if isinstance(row, Mapping):
        return row
    if dataclasses.is_dataclass(kind) and kind is not Atom:
        return {field.name: getattr(row, field.name) for field in dataclasses.fields(row)}
    if hasattr(kind, "model_fields"):
        return {name: getattr(row, name) for name in (*kind.model_fields, *kind.model_computed_fields)}
    if hasattr(row, "_fields"):
        return dict(zip(row._fields, row, strict=True))
    return dict(row) if hasattr(row, "keys") else None


def _from_sequences(names: list[str] | None, rows: Sequence[Any]) -> Frame:
    for number, row in enumerate(rows, 1):
        if isinstance(row, str | bytes) or not isinstance(row, Sequence if names is None else Iterable):
            raise InputError(f"row {number} is a {type(row).__name__}, which has no columns", hint=_ACCEPTED)
    if len(set(map(len, rows))) > 1:
        raise InputError("the rows differ in length", hint="give every row a value for each column; None is missing")
    return Frame(names, list(map(list, zip(*rows, strict=True))) or [[] for _ in names or ()], len(rows))


def read_frame(rows: Any) -> Frame:
    """Take the values now, since a cursor or a generator can be read only once."""
    names = None
    if hasattr(type(rows), "fetchall") and hasattr(rows, "description"):
        if rows.description is None:
            raise InputError("the cursor has no result", hint="execute a SELECT first")
        names, rows = [str(column[0]) for column in rows.description], rows.fetchall()
    elif is_frame(rows) and (frame := _from_library(rows)):
        return frame
    if isinstance(rows, str | bytes | Mapping) or not isinstance(rows, Iterable) or hasattr(type(rows), "model_fields"):
        raise InputError(f"a {type(rows).__name__} is not a collection of rows", hint=_ACCEPTED)
    rows = list(rows)
    if names is not None and not (rows and isinstance(rows[0], Mapping)):
        return _from_sequences(names, rows)
    if len(records := [each for each in map(_members, rows) if each is not None]) < len(rows):
        if records:
            raise InputError("only some of the rows name their values", hint="write every row in the same way")
        return _from_sequences(None, rows)
    keys = list(dict.fromkeys(key for record in records for key in record))
    return Frame(list(map(str, keys)), [[record.get(key) for record in records] for key in keys], len(rows))


def _cell(value: object, kind: Type) -> Cell:
    """A cell that the column reads as this value. Where the type has a spelling, a `str` is read as in a file."""
    if type(value) is str:
        is_word = value[:1].isalpha() and "(" not in value and not value[-1].isspace()
        return value if kind.name not in ("id", "any") or (is_word and kind.name == "id") else spell(value, kind)
    if type(value) is float and 1e-4 <= abs(value) < 1e16:  # Python writes these without an exponent.
        return f"{value:.0f}" if value.is_integer() else Numeral(repr(value))
    if type(value) is int and abs(value) < 2**63:
        return str(value)
    if (plain := plain_value(value)) is None:
        return Missing.ABSENT
    if kind.name == "enum":
        plain = kind.from_python(value)
    if isinstance(plain, datetime.date):
        return plain.isoformat()
    if type(plain) is str:
        return _cell(plain, kind)
    try:
        text = write_value(plain)
        if isinstance(plain, int | float | Decimal | Fraction):
            return Numeral(text) if "." in text else text
        return spell(read_value(text), kind)
    except InputError as error:
        return Unreadable(error.message, error.hint or "")


def _cells(values: list[Any], kind: Type) -> list[Cell]:
    once = functools.lru_cache(maxsize=None, typed=True)(functools.partial(_cell, kind=kind))
    return [once(value) if type(value) in (str, int, float, datetime.date) else _cell(value, kind) for value in values]


def choose_relation(frame: Frame, declared: Sequence[Relation]) -> Relation:
    if frame.names is not None:
        return best_relation(frame.names, declared)
    return min(declared, key=lambda each: abs(len(written_columns(each)) - len(frame.columns)))


def undeclared_relation(frame: Frame, name: str, named: Sequence[Relation]) -> Relation:
    """Its columns take any term. They are in the frame's order, unless something has `named` them before."""
    given = column_names(frame.names or [str(at + 1) for at in range(len(frame.columns))])
    earlier = choose_relation(frame, named) if named and frame.columns else None
    names = [column.name for column in earlier.columns] if earlier else given
    if frame.names is None:
        given = names = names if len(names) == len(given) else given
    if unknown := [each for each in given if each not in names]:
        hint = f"its columns are {listing(names)}; leave it out, or choose columns with a #relation"
        raise InputError(f"`{name}` has no column {quote(unknown[0])}", hint=hint)
    whole = {
        each
        for each, values in zip(given, frame.columns, strict=True)
        if all(type(value) in (int, str) or plain_value(value) is not None for value in values)
    }
    whole -= {column.name for column in earlier.columns if column.type.optional} if earlier else set()
    return Relation(name, tuple(Column(each, Type("any", optional=each not in whole)) for each in names))


def frame_facts(frame: Frame, relation: Relation, before: int, warnings: list[Diagnostic]) -> list[str]:
    """The rows' distinct facts. A `row` column counts on from `before`."""
    if not frame.length:
        return []
    names = [column.name for column in written_columns(relation)]
    if frame.names is None and len(names) != len(frame.columns):
        problem = f"the rows have {len(frame.columns)} values, which {relation.signature} has not"
        raise InputError(problem, hint=f"give {', '.join(names)}")
    names = names if frame.names is None or names == column_names(frame.names) else frame.names
    numbers, context = range(1, frame.length + 1), f"`{relation.name}`, "
    grid = Grid(rows=[], numbers=numbers, locate=lambda row, column: None, context=context, verbatim=True)
    try:
        table = declared_table(grid, relation, names, range(frame.length))
    except Mismatch as mismatch:
        raise InputError(mismatch.problem, hint=mismatch.hint) from None
    kinds = {at: column.type for column, at in zip(relation.columns, table.positions, strict=True)}
    cells = [_cells(values, kinds[at]) if at in kinds else values for at, values in enumerate(frame.columns)]
    grid.rows.extend(map(list, zip(*cells, strict=True)))
    read = Read.of(table, *read_columns(table, TableOptions(), before))
    check_keys([read])
    facts = distinct_facts([read])
    warnings += grid.warnings
    return facts
