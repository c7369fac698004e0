"""Atoms as the tables of an export, in cells that load back as the same terms."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from engine.errors import InputError
from engine.tables.cells import ANY, NO_VALUE, NOTE, PLACEHOLDERS, TOTAL, read_cell, spell
from engine.terms.schema import NULL, Column, Relation, Type
from engine.terms.values import Atom, Id, Value, read_value, write_string, write_value

DATE = Type("date")


def _is_null(value: Value) -> bool:
    return isinstance(value, Id) and value == NULL


def _spell_column(values: Sequence[Value], kind: Type, verbatim: bool) -> list[object]:
    """None is an empty cell. Without a type, that is a missing value among numbers or dates, and else no text."""
    kind = ANY if (untyped := kind.name == "any") else kind
    present = [value for value in values if not _is_null(value) and value != ""] if untyped else []
    numbers = sum(isinstance(value, int | Fraction) for value in present)
    dates = bool(present) and all(map(DATE.admits, present))
    compared = dates or 0 < numbers == len(present)

    @functools.cache
    def text(value: str) -> str:
        if untyped and value in PLACEHOLDERS and not numbers and not dates:
            return value if read_cell(value, kind) == write_string(value) else spell(value, kind)
        return value if kind.name in ("date", "datetime") or (verbatim and kind.name == "text") else spell(value, kind)

    def cell(value: Value) -> object:
        if _is_null(value) and (kind.optional or compared):
            return None
        if isinstance(value, int | Fraction | Id):
            return value
        return text(value) if isinstance(value, str) else spell(value, kind)

    return list(map(cell, values))


class Group(NamedTuple):
    name: str
    columns: Sequence[Column]
    rows: list[tuple[Value, ...]]

    @property
    def signature(self) -> str:
        return f"{self.name}/{len(self.columns)}"

    @property
    def headings(self) -> list[str]:
        return [column.name for column in self.columns]

    def cells(self, *, verbatim: bool) -> list[list[object]]:
        if not self.columns or not self.rows:
            return [[] for _ in self.rows]
        columns = zip(zip(*self.rows, strict=True), self.columns, strict=True)
        spelt = (_spell_column(values, column.type, verbatim) for values, column in columns)
        return list(map(list, zip(*spelt, strict=True)))

    def sheet(self) -> tuple[list[str], list[list[object]]]:
        """The header and the cells. No fact looks like an empty row, a header, a total or a note."""
        if not (headings := self.headings):
            raise InputError(
                f"`{self.name}` has no arguments, so it cannot be a table",
                hint="export to a .json file, or leave it out with #show",
            )
        rows = self.cells(verbatim=False)
        while headings in rows:
            headings = [f"{heading}_" for heading in headings]
        nulls = [NO_VALUE if column.type.optional and column.type.name != "any" else NULL for column in self.columns]
        for row in rows:
            if "" in row or None in row:
                label = str(next((cell for cell in row if cell not in ("", None)), "total"))
                if TOTAL.fullmatch(label) or NOTE.fullmatch(label):
                    pairs = zip(row, nulls, strict=True)
                    row[:] = [null if cell is None else '""' if cell == "" else cell for cell, null in pairs]
        return headings, rows


def group_atoms(atoms: Iterable[Atom], relations: Mapping[str, Relation]) -> list[Group]:
    def term(value: object) -> Value:
        return NULL if value is None else read_value(write_value(value))

    groups: dict[str, Group] = {}
    for atom in atoms:
        if (signature := f"{atom.name}/{len(atom.args)}") not in groups:
            unnamed = [Column(f"arg{position + 1}", ANY) for position in range(len(atom.args))]
            columns = relations[signature].columns if signature in relations else unnamed
            groups[signature] = Group(atom.name, columns, [])
        groups[signature].rows.append(tuple(a if type(a) in (int, Fraction, str, Id) else term(a) for a in atom.args))
    return list(groups.values())
