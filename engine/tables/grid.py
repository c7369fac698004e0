"""What every format is read into: rows of cells that can say where they came from."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from engine.errors import Diagnostic, InputError, Location
from engine.terms.schema import Relation


class Numeral(NamedTuple):
    """A number that the format itself marks as one, so that its point is a decimal point."""

    text: str


class Unreadable(NamedTuple):
    """A cell that holds no value. It is an error only in a column that is used."""

    problem: str
    hint: str


Cell: TypeAlias = str | Numeral | Unreadable


def cell_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell.strip()
    return cell.text if isinstance(cell, Numeral) else "?"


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
    warnings: list[Diagnostic] = field(default_factory=list)

    def warn(self, row: int, problem: str, hint: str) -> None:
        message = f"{self.context}row {self.numbers[row]}: {problem}"
        self.warnings.append(Diagnostic(message, self.locate(row, 0), hint, severity="warning"))

    def error(self, row: int, column: int, problem: str, hint: str | None, heading: str | None = None) -> InputError:
        place = f"{self.context}row {self.numbers[row]}" + (f", column {quote(heading)}" if heading else "")
        return InputError(f"{place}: {problem}", self.locate(row, column), hint)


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
    positions: Sequence[int]
    body: Sequence[int]
