"""Finding the table in a sheet that was laid out for people: its header, its columns and its rows."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress, count

from engine.tables.body import even_out, labels_of, without_remarks, without_totals
from engine.tables.grid import Grid, Table, Target, cell_text, first_text, quote
from engine.tables.header import (
    check_names,
    declared_header,
    is_data,
    texts,
    undeclared_header,
    warn_if_like_a_fact,
    warn_of_rows_above,
)
from engine.tables.header import has_columns as has_columns
from engine.tables.naming import (
    Mismatch,
    best_relation,
    by_position,
    check_undeclared,
    count_matches,
    declared_table,
    listing,
    written_columns,
)
from engine.terms.schema import Relation


def _required(table: Table, width: int) -> int:
    """How many cells a row needs: all, unless its last columns are declared as optional."""
    columns = zip(table.relation.columns, table.positions, strict=True) if table.relation else ()
    optional = {at for column, at in columns if column.type.optional}
    return next((at + 1 for at in reversed(range(width)) if at not in optional), 1)


def _with_body(table: Table, labels: list[str], rows: list[int], headings: list[str], used: Sequence[int]) -> Table:
    grid, width = table.grid, used[-1] + 1 if used else 0
    body = without_remarks(grid, labels, rows, headings, width)
    even_out(grid, body, width, len(headings), _required(table, width))
    return table._replace(body=without_totals(grid, labels, body, used))


def _headless(grid: Grid, labels: list[str], filled: list[int], name: str, relation: Relation | None) -> Table:
    if relation:
        width = len(written_columns(relation))
        table = Table(grid, name, relation, [column.name for column in relation.columns], by_position(relation), ())
    else:
        width = _width(grid, filled)
        table = Table(grid, name, None, [str(at + 1) for at in range(width)], range(width), ())
    table = _with_body(table, labels, filled, [], range(width))
    _refuse_cells_beyond(grid, table.body, width, f"is beyond the table's {width} columns")
    return table


def _width(grid: Grid, filled: Sequence[int]) -> int:
    """Of a table with no header. A sheet's rows end where their cells do; a text's first row has every separator."""
    rows = [grid.rows[row] for row in filled]
    last = max(next(at for at in reversed(range(len(row))) if cell_text(row[at])) for row in rows) + 1
    first = next((row for row in rows if not first_text(row).startswith("# ")), rows[0])
    return last if grid.separator is None else min(last, len(first))


def _refuse_cells_beyond(grid: Grid, body: Sequence[int], width: int, problem: str) -> None:
    for row in body if grid.separator is None else ():
        for position, cell in enumerate(grid.rows[row][width:], width):
            if text := cell_text(cell):
                hint = "name the column in a header, or choose columns with #relation"
                raise grid.error(row, position, f"{quote(text)} {problem}", hint)


def _is_index(grid: Grid, body: Sequence[int], position: int) -> bool:
    """Whether the column only counts the rows, as pandas and R write it."""
    start = cell_text(grid.rows[body[0]][position])
    counted = zip(body, count(start == "1"))
    return all(cell_text(grid.rows[row][position]) == f"{number:d}" for row, number in counted)


def _undeclared(grid: Grid, labels: list[str], header: int, rows: list[int], name: str) -> Table:
    """A column without a heading is kept if it holds anything of its own."""
    headings = texts(grid.rows[header])
    named = [position for position, heading in enumerate(headings) if heading]
    table = _with_body(Table(grid, name, None, (), (), ()), labels, rows, headings, named)
    body, width = table.body, named[-1] + 1
    _refuse_cells_beyond(grid, body, width, f"is in a column that has no name in row {grid.numbers[header]}")
    positions = [at for at in range(width) if headings[at] or any(cell_text(grid.rows[row][at]) for row in body)]
    if not headings[positions[0]] and _is_index(grid, body, positions[0]):
        del positions[0]
    return table._replace(headings=[headings[at] or str(at + 1) for at in positions], positions=positions)


def find_table(grid: Grid, target: Target, has_header: bool | None = None) -> Table | None:
    """None if the grid is empty."""
    labels = labels_of(grid)
    if not (filled := list(compress(count(), labels))):
        return None
    if has_header is False:
        width = _width(grid, filled[:50])
        relation = min(target.declared, key=lambda each: abs(len(written_columns(each)) - width), default=None)
        return _headless(grid, labels, filled, target.name, relation)
    header = declared_header(grid, filled, target.declared) if target.declared else None
    if header is None:
        for each in () if has_header else target.declared:
            if is_data(grid.rows[filled[0]], each):
                return _headless(grid, labels, filled, each.name, each)
        header = undeclared_header(grid, filled)

    place, headings = filled.index(header), texts(grid.rows[header])
    rows = filled[place + 1 :]
    warn_of_rows_above(grid, filled[:place], header)
    try:
        if target.declared:
            relation = best_relation(headings, target.declared)
            if relation.columns and not count_matches(headings, relation):
                raise Mismatch(
                    f"there is no column `{relation.columns[0].name}`, nor any other of {relation.signature}",
                    f"the columns here are {listing(filter(None, headings))}; if that is a fact, pass --no-header",
                )
            table = declared_table(grid, relation, headings, (), header)
            used = {at for at, heading in enumerate(headings) if heading} | set(table.positions)
            return _with_body(table, labels, rows, headings, sorted(at for at in used if at is not None))
        check_undeclared(headings, target)
    except Mismatch as mismatch:
        raise grid.error(header, mismatch.position, mismatch.problem, mismatch.hint) from None
    if not has_header:
        check_names(grid, header, rows, target)
    table = _undeclared(grid, labels, header, rows, target.name)
    if not has_header:
        warn_if_like_a_fact(grid, header, table.body)
    return table
