"""Finding the header of a table that was laid out for people, and telling it from a title and from a fact."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice, pairwise

from engine.errors import InputError
from engine.tables.cells import read_cell
from engine.tables.grid import Cell, Grid, Numeral, Target, cell_text, first_text, quote
from engine.tables.inference import is_gap
from engine.tables.naming import count_matches, has_all, written_columns
from engine.terms.dates import read_day
from engine.terms.numerals import read_amount
from engine.terms.schema import Relation

_HEADER_WITHIN = 50
"""Among how many rows that are not empty the header is looked for."""

_SAY_WHICH = "pass --no-header if the row is a fact, or --header if it names the columns"
_YEAR = re.compile(r"(?:1[89]|2[01])[0-9][0-9]")


def texts(row: Sequence[Cell]) -> list[str]:
    return [cell_text(cell) for cell in row]


def amounts(cell: Cell) -> dict[str, str]:
    """The cell's value under each decimal mark; empty if it is not a number."""
    with suppress(InputError):
        if amount := read_amount(cell_text(cell)):
            return dict.fromkeys(".,", amount.readings["."]) if isinstance(cell, Numeral) else amount.readings
    return {}


def _is_value(cell: Cell) -> bool:
    return bool(amounts(cell) or read_day(cell_text(cell)))


def is_data(row: Sequence[Cell], relation: Relation) -> bool:
    """Whether the row is a fact of the relation, which a header cannot be once a column has a narrow type."""
    columns = written_columns(relation)
    if len(row) > len(columns) and first_text(row[len(columns) :]):
        return False
    pairs = list(zip([*row, *[""] * len(columns)], columns, strict=False))
    try:
        for cell, column in pairs:
            read_cell(cell, column.type)
    except InputError:
        return False
    narrow = any(column.type.name not in ("id", "text", "any") and cell_text(cell) for cell, column in pairs)
    return narrow or (len(row) == len(columns) and any(map(_is_value, row)))


def declared_header(grid: Grid, filled: Sequence[int], relations: Sequence[Relation]) -> int | None:
    """The first row that names the most columns, if any names one."""
    best, most = None, 0
    for row in filled[:_HEADER_WITHIN]:
        cells = texts(grid.rows[row])
        if (count := max(count_matches(cells, relation) for relation in relations)) > most:
            best, most = row, count
            if most == max(len(relation.columns) for relation in relations):
                break
    return best


def has_columns(grid: Grid, relations: Sequence[Relation]) -> bool:
    """Whether the grid has a header that names the columns of one of the relations."""
    rows = islice(filter(first_text, grid.rows), _HEADER_WITHIN)
    return any(has_all(texts(row), each) for row in rows for each in relations)


def _heads_an_index(grid: Grid, rows: Sequence[int]) -> bool:
    """Whether the first of the rows is a header like pandas' `,name,age`, and no title that starts a column late."""
    first, *others = (grid.rows[row] for row in rows[:3])
    if not others or len(first) < 2 or cell_text(first[0]) or not all(texts(first[1:])):
        return False
    is_header = len(others) > 1 and not any(map(_is_value, others[0])) and any(map(_is_value, others[1]))
    return len(first) >= len(others[0]) and bool(cell_text(others[0][0])) and not is_header


def undeclared_header(grid: Grid, filled: Sequence[int]) -> int:
    """The first row that is no title. A title is one cell, a label and its value, or set apart and too narrow."""
    rows = filled[:_HEADER_WITHIN]
    cells = [list(filter(None, texts(grid.rows[row]))) for row in rows]
    widths = [len(each) + _heads_an_index(grid, rows[index:]) for index, each in enumerate(cells)]
    gaps = [index for index in range(1, len(rows)) if rows[index] > rows[index - 1] + 1]
    start = next((gap for gap in gaps if gap + 1 < len(rows) and max(widths[:gap]) < widths[gap]), 0)
    if sum(width > 1 for width in widths[start:]) >= max(2, widths[start:].count(1)):
        while start + 1 < len(rows) and (
            widths[start] == 1 or cells[start][0].endswith(":") or cells[start][0].startswith("# ")
        ):
            start += 1
    elif max(widths) == 1 and gaps and gaps[0] <= 3 and " " in cells[0][0]:
        problem = f"{quote(cells[0][0])} can be a title or the name of the only column"
        raise grid.error(rows[0], 0, problem, "declare the column with #relation, or delete the empty rows and titles")
    return rows[start]


def warn_of_rows_above(grid: Grid, above: Sequence[int], header: int) -> None:
    """What stands above the header is taken for titles. A row that fills most of the table's width may be a fact."""
    width = sum(map(bool, texts(grid.rows[header])))
    for row in above:
        cells = list(filter(None, texts(grid.rows[row])))
        is_title = cells[0].endswith(":") or cells[0].startswith("# ") or (len(cells) == 1 and " " in cells[0])
        if 2 * len(cells) > width and not is_title:
            problem = f"skipped {quote(cells[0])}, because it is above the header in row {grid.numbers[header]}"
            grid.warn(row, problem, "if it is a fact, move it below the header; if there is none, pass --no-header")


def _are_years(values: Sequence[str], below: Sequence[Cell]) -> bool:
    """As in `country,1990,2000`, above a row that holds something else."""
    years = [int(value) for value in values if _YEAR.fullmatch(value)]
    steps = {later - earlier for earlier, later in pairwise(years)}
    ordered = bool(steps) and (min(steps) > 0 or max(steps) < 0) and (len(years) > 2 or steps <= {1, -1})
    return len(years) == len(values) and ordered and sum(bool(_YEAR.fullmatch(t)) for t in texts(below)) < 2


def _heads_values(grid: Grid, cells: Sequence[Cell], body: Sequence[int]) -> bool:
    """Whether one of the cells is a word above a column of values, which no fact would have there."""
    words = [at for at, cell in enumerate(cells) if cell_text(cell)[:1].isalpha() and not is_gap(cell)]
    columns = ([cell for row in body for cell in grid.rows[row][at : at + 1] if not is_gap(cell)] for at in words)
    return any(
        len(column) > 1 and all(map(_is_value, column)) and not _is_value(cells[at])
        for at, column in zip(words, columns, strict=True)
    )


def check_names(grid: Grid, header: int, body: Sequence[int], target: Target) -> None:
    """Taking a row of values for the header would lose a fact."""
    cells = grid.rows[header]
    values = [position for position, cell in enumerate(cells) if _is_value(cell)]
    if not values or (body and _are_years([cell_text(cells[at]) for at in values], grid.rows[body[0]])):
        return
    value = quote(cell_text(cells[values[0]]))
    if not _heads_values(grid, cells, body[:_HEADER_WITHIN]):
        problem = f"the first row must name the columns, but {value} is a value"
        hint = f"{_SAY_WHICH}; or declare them with `#relation {target.name}(...)`"
        raise grid.error(header, values[0], problem, hint)
    grid.warn(header, f"read as the header, though {value} is a value", _SAY_WHICH, values[0])


def warn_if_like_a_fact(grid: Grid, header: int, body: Sequence[int]) -> None:
    """In a table of words alone, a first row whose cells come again is more likely a fact than a header."""
    headings = set(filter(None, texts(grid.rows[header])))
    if len(headings) < 2 or any(_is_value(cell) for row in body[:_HEADER_WITHIN] for cell in grid.rows[row]):
        return
    below = {cell_text(cell) for row in body[:1000] for cell in grid.rows[row]}
    if (again := sorted(headings & below)) and f'"{first_text(grid.rows[header])}"' not in below:
        problem = f"read as the header, though {quote(again[0])} is also a value in the table"
        grid.warn(header, problem, _SAY_WHICH)
