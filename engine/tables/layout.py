"""Finding the table in a sheet that was laid out for people: titles, the header, empty rows and totals."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from engine.errors import InputError
from engine.tables.cells import TOTAL, read_cell
from engine.tables.grid import Cell, Grid, Numeral, Table, Target, cell_text, quote
from engine.tables.naming import Mismatch, best_relation, check_undeclared, count_matches, match_columns
from engine.terms.dates import read_day
from engine.terms.numbers import read_number
from engine.terms.numerals import read_amount
from engine.terms.schema import Relation

_HEADER_WITHIN = 50
"""Among how many rows that are not empty the header is looked for."""


def _texts(row: Sequence[Cell]) -> list[str]:
    return [cell_text(cell) for cell in row]


def _first_text(row: Sequence[Cell]) -> str:
    for cell in row:
        if text := cell_text(cell):
            return text
    return ""


def _amounts(cell: Cell) -> dict[str, str]:
    """The cell's value under each decimal mark; empty if it is not a number."""
    with suppress(InputError):
        if amount := read_amount(cell_text(cell)):
            return dict.fromkeys(".,", amount.readings["."]) if isinstance(cell, Numeral) else amount.readings
    return {}


def _is_data(row: Sequence[Cell], relation: Relation) -> bool:
    """Whether the row is a fact of the relation, which a header cannot be once a column has a narrow type."""
    if len(row) != len(relation.columns) or all(c.type.name in ("id", "text", "any") for c in relation.columns):
        return False
    try:
        for cell, column in zip(row, relation.columns, strict=True):
            read_cell(cell, column.type)
    except InputError:
        return False
    return True


def _declared_header(grid: Grid, filled: list[int], relations: Sequence[Relation]) -> tuple[int, int]:
    """The first row that names the most columns, and how many it names."""
    best, most = filled[0], 0
    for row in filled[:_HEADER_WITHIN]:
        texts = _texts(grid.rows[row])
        if (count := max(count_matches(texts, relation) for relation in relations)) > most:
            best, most = row, count
    return best, most


def has_columns(grid: Grid, relations: Sequence[Relation]) -> bool:
    """Whether the grid has a header that names every column of one of the relations."""
    rows = islice(filter(_first_text, grid.rows), _HEADER_WITHIN)
    return any(count_matches(_texts(row), each) == len(each.columns) for row in rows for each in relations)


def _undeclared_header(grid: Grid, filled: list[int]) -> int:
    """The first row that is no title. A title is one cell, a label and its value, or set apart and too narrow."""
    rows = filled[:_HEADER_WITHIN]
    texts = [list(filter(None, _texts(grid.rows[row]))) for row in rows]
    widths = [len(each) for each in texts]
    gaps = [index for index in range(1, len(rows)) if rows[index] > rows[index - 1] + 1]
    start = next((gap for gap in gaps if gap + 1 < len(rows) and max(widths[:gap]) < widths[gap]), 0)
    if sum(width > 1 for width in widths[start:]) >= max(2, widths[start:].count(1)):
        while start + 1 < len(rows) and (
            widths[start] == 1 or texts[start][0].endswith(":") or texts[start][0].startswith("# ")
        ):
            start += 1
    elif max(widths) == 1 and gaps and gaps[0] <= 3 and " " in texts[0][0]:
        problem = f"{quote(texts[0][0])} can be a title or the name of the only column"
        raise grid.error(rows[0], 0, problem, "declare the column with #relation, or delete the empty rows and titles")
    return rows[start]


def _check_names(grid: Grid, header: int, target: Target) -> None:
    """Taking a row of values for the header would lose a fact."""
    for position, cell in enumerate(grid.rows[header]):
        if _amounts(cell) or read_day(cell_text(cell)):
            raise grid.error(
                header,
                position,
                f"the first row must name the columns, but {quote(cell_text(cell))} is a value",
                f"add a header row, or declare the columns with `#relation {target.name}(...)`",
            )


def _without_headers(grid: Grid, rows: list[int], heading: list[str], width: int) -> list[int]:
    """A single column keeps all its rows: one word that equals its name is no sign of a second header."""
    if sum(map(bool, heading)) < 2:
        return rows
    body, label = [], _first_text(heading)
    for row in rows:
        cells = grid.rows[row]
        if _first_text(cells).lstrip("\ufeff") == label and (
            [text.lstrip("\ufeff") for text in _texts(cells[:width])] == heading[:width]
        ):
            hint = f'delete the row; if it is a fact, put quotation marks in the cell: "{label}"'
            grid.warn(row, "skipped, because it repeats the header", hint)
        else:
            body.append(row)
    return body


def _even_rows(grid: Grid, rows: list[int], width: int, heading: list[str]) -> list[int]:
    """The rows without comments, each at least `width` cells long."""
    body = []
    for row in rows:
        cells = grid.rows[row]
        first = _first_text(cells)
        if first.startswith("# ") and width > 1 and (len(cells) < width or sum(map(bool, cells)) == 1):
            continue
        body.append(row)
    if grid.separator is None:
        for row in body:
            grid.rows[row] += [""] * (width - len(grid.rows[row]))
        return body
    # A separator that ends every row is harmless. One more in a single row has shifted its cells.
    longest = max(len(heading), width, min((len(grid.rows[row]) for row in body), default=0))
    for row in body:
        cells = grid.rows[row]
        if len(cells) < width:
            problem = f"it has only {len(cells)} of the table's {width} cells"
            raise grid.error(row, len(cells) - 1, problem, "add the missing cells, or delete the row if it is a note")
        if len(cells) > width and (len(cells) > longest or _first_text(cells[width:])):
            problem = f"it has {len(cells)} cells, but the table has {width}"
            raise grid.error(row, width, problem, f"put double quotes around a value that holds {grid.separator!r}")
    return body


def _adds_up(grid: Grid, rows: Sequence[int], totals: dict[int, dict[str, str]]) -> bool:
    return bool(rows) and any(
        all(
            mark in total
            and read_number(total[mark]) == sum(read_number(_amounts(grid.rows[r][at]).get(mark, "0")) for r in rows)
            for at, total in totals.items()
        )
        for mark in ".,"
    )


def _without_totals(grid: Grid, rows: list[int], columns: Sequence[int]) -> list[int]:
    """A label alone does not make a totals row, since Total is also a company: the row must add up."""
    body: list[int] = []
    group = 0
    closed = bool(rows) and TOTAL.fullmatch(_first_text(grid.rows[rows[-1]]))
    for row in rows:
        cells = grid.rows[row]
        if TOTAL.fullmatch(label := _first_text(cells)):
            others = [at for at in columns if cell_text(cells[at])][1:]
            totals = {at: _amounts(cells[at]) for at in others}
            sparse = len(others) + 1 < len(columns)
            last = row == rows[-1]
            # A full row is a fact like any other if its label is in lower case, or if no total ends the table.
            if totals and all(totals.values()) and (sparse or (closed and not label.islower())):
                hint = f'delete the row; if it is a fact, put quotation marks in the cell: "{label}"'
                if _adds_up(grid, body[group:], totals) or (last and _adds_up(grid, body, totals)):
                    grid.warn(row, f"skipped {quote(label)}, because it is the sum of the rows above", hint)
                    group = len(body)
                    continue
                if sparse or last:
                    problem = f"{quote(label)} looks like a totals row, but is not the sum of the rows above"
                    raise grid.error(row, 0, problem, hint)
                group = len(body) + 1
            elif totals and all(totals.values()) and not label.islower():
                # It may yet be a subtotal, which would be counted twice.
                if len(body) - group > 1 and _adds_up(grid, body[group:], totals):
                    hint = f'delete the row if it is a total, or else put quotation marks in the cell: "{label}"'
                    grid.warn(row, f"read {quote(label)} as a fact, though it is the sum of the rows above", hint)
                group = len(body) + 1
        body.append(row)
    return body


def find_table(grid: Grid, target: Target) -> Table | None:
    """None if the grid is empty."""
    filled = [row for row, cells in enumerate(grid.rows) if _first_text(cells)]
    if not filled:
        return None
    header, matches = _declared_header(grid, filled, target.declared) if target.declared else (0, 0)
    if not matches:
        for each in target.declared:
            if _is_data(grid.rows[filled[0]], each):
                columns = range(len(each.columns))
                body = _without_totals(grid, _even_rows(grid, filled, len(columns), []), columns)
                return Table(grid, each.name, each, [column.name for column in each.columns], columns, body)
        header = _undeclared_header(grid, filled)

    headings = _texts(grid.rows[header])
    positions = named = [position for position, heading in enumerate(headings) if heading]
    relation = best_relation(headings, target.declared) if target.declared else None
    try:
        if relation:
            positions = match_columns(headings, relation)
        else:
            check_undeclared(headings, target)
            _check_names(grid, header, target)
    except Mismatch as mismatch:
        raise grid.error(header, mismatch.position, mismatch.problem, mismatch.hint) from None

    width = named[-1] + 1
    body = _without_headers(grid, filled[filled.index(header) + 1 :], headings, width)
    body = _even_rows(grid, body, width, headings)
    if not relation:
        used = set(named)
        for row in body:
            for position, cell in enumerate(grid.rows[row]):
                if position not in used and (text := cell_text(cell)):
                    problem = f"{quote(text)} is in a column that has no name in row {grid.numbers[header]}"
                    raise grid.error(row, position, problem, "name the column, or choose columns with #relation")
    body = _without_totals(grid, body, named)
    name = relation.name if relation else target.name
    return Table(grid, name, relation, [headings[position] for position in positions], positions, body)
