"""What every format is read into: rows of cells that can say where they came from."""

from __future__ import annotations

import enum
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from engine.errors import Diagnostic, InputError, Location
from engine.terms.schema import Relation

_MOST_WARNINGS = 50


class Numeral(NamedTuple):
    """A number that the format itself marks as one, so that its point is a decimal point."""

    text: str


class Unreadable(NamedTuple):
    """A cell that holds no value. It is an error only in a column that is used."""

    problem: str
    hint: str


@dataclass(frozen=True)
class Nested:
    """A list or an object where a value belongs, as JSON text."""

    text: str


class Missing(enum.Enum):
    """What a format has for no value, besides the empty text."""

    NULL = "null"
    """JSON's, which is an empty cell."""
    ABSENT = "absent"
    """A key that a row lacks, or a database's NULL. It is never the empty text."""


Cell: TypeAlias = str | Numeral | Unreadable | Nested | Missing


def cell_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, Missing):
        return ""
    return "?" if isinstance(cell, Unreadable) else cell.text


def first_text(row: Sequence[Cell]) -> str:
    for cell in row:
        if text := cell_text(cell):
            return text
    return ""


def quote(text: str) -> str:
    """A user's text inside a message: short, and on one line."""
    shown = "".join(c if c.isprintable() else " " for c in text[:60])
    return f"`{shown}{'...' * (len(text) > 60)}`"


@dataclass(frozen=True, kw_only=True)
class Grid:
    """Rows and columns are positions in `rows`. `numbers` has each row's number as its user counts it."""

    rows: list[list[Cell]]
    numbers: Sequence[int]
    locate: Callable[[int, int], Location | None]
    context: str = ""
    """What a message says before the row, where a location does not say enough."""
    separator: str | None = None
    verbatim: bool = False
    """Whether space around a text is part of it."""
    relation: str | None = None
    """The relation that an export wrote this sheet for."""
    warnings: list[Diagnostic] = field(default_factory=list)

    def _place(self, row: int, heading: str | None) -> str:
        return f"{self.context}row {self.numbers[row]}" + (f", column {quote(heading)}" if heading else "")

    def warn(self, row: int, problem: str, hint: str, column: int = 0, heading: str | None = None) -> None:
        """Past a number of warnings, one says that there are more: finding a row's place means reading up to it."""
        if len(self.warnings) < _MOST_WARNINGS:
            message = f"{self._place(row, heading)}: {problem}"
            self.warnings.append(Diagnostic(message, self.locate(row, column), hint, severity="warning"))
        elif len(self.warnings) == _MOST_WARNINGS:
            message = f"{self._place(row, None)}: this and later warnings about the table are left out"
            self.warnings.append(Diagnostic(message, self.locate(row, 0), severity="warning"))

    def error(self, row: int, column: int, problem: str, hint: str | None, heading: str | None = None) -> InputError:
        return InputError(f"{self._place(row, heading)}: {problem}", self.locate(row, column), hint)


class Target(NamedTuple):
    """The predicate that a table fills, with those `#relation`s of its name that it may match."""

    name: str
    declared: tuple[Relation, ...] = ()
    alike: tuple[Relation, ...] = ()
    """Relations of a similar name, which an undeclared table may have been meant for."""


class Table(NamedTuple):
    """The part of a grid that holds facts: one fact a row of `body`, one argument a column of `positions`."""

    grid: Grid
    name: str
    relation: Relation | None
    headings: Sequence[str]
    positions: Sequence[int | None]
    """None for a column that the grid lacks: one of type `row`, or an optional one."""
    body: Sequence[int]
