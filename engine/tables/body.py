"""Which rows below a header are facts: not comments, notes, repeated headers or totals. None is dropped in silence."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from engine.tables.cells import NOTE, TOTAL
from engine.tables.grid import Grid, cell_text, first_text, quote
from engine.tables.header import amounts, texts
from engine.terms.numbers import read_number

_TOTAL_WORDS = ("total", "sum", "gesamt", "totaal")


def labels_of(grid: Grid) -> list[str]:
    """Each row's first text. Only a few rows are not facts, and this finds them without a look at the other cells."""
    return [(row and type(row[0]) is str and row[0].strip()) or first_text(row) for row in grid.rows]


def _keep_hint(label: str) -> str:
    return f'delete the row; if it is a fact, put quotation marks in the cell: "{label[:60]}"'


def _is_alone(grid: Grid, row: int) -> bool:
    return sum(map(bool, texts(grid.rows[row]))) == 1


def without_remarks(grid: Grid, labels: list[str], rows: list[int], heading: list[str], width: int) -> list[int]:
    """A single column keeps all its rows: one word that equals its name is no sign of a second header."""
    if width < 2:
        return rows
    first = first_text(heading) if sum(map(bool, heading)) > 1 else None
    skipped = set()
    for row in [row for row in rows if labels[row][0] in "#\ufeff" or labels[row] == first]:
        cells = grid.rows[row]
        if first and [text.lstrip("\ufeff") for text in texts(cells[:width])] == heading[:width]:
            grid.warn(row, "skipped, because it repeats the header", _keep_hint(first))
            skipped.add(row)
        elif labels[row].startswith("# ") and (len(cells) < width or _is_alone(grid, row)):
            if len(cells) >= width:
                grid.warn(row, f"skipped {quote(labels[row])} as a comment", _keep_hint(labels[row]))
            skipped.add(row)
    # Notes stand alone in the last rows. The first of them says what it is, or is a phrase below an empty row.
    start = len(rows)
    while start > 1 and _is_alone(grid, rows[start - 1]):
        start -= 1
    spaced = any(later > earlier + 1 for earlier, later in pairwise(rows[: min(start, 3)]))
    for index in range(start, len(rows)):
        apart = rows[index] > rows[index - 1] + 1 and not spaced and labels[rows[index]].count(" ") > 1
        if apart or NOTE.fullmatch(labels[rows[index]]):
            for row in sorted(set(rows[index:]) - skipped):
                grid.warn(row, f"skipped {quote(labels[row])} as a note below the table", _keep_hint(labels[row]))
            skipped.update(rows[index:])
            break
    return [row for row in rows if row not in skipped] if skipped else rows


def _pad_short_rows(grid: Grid, body: Sequence[int], width: int, required: int) -> None:
    """Some programs leave out the empty cells that end a row. They do so in every row, unlike a slip of the hand."""
    if not (short := [row for row in body if len(grid.rows[row]) < width]):
        return
    habit = len(short) > 1 and all(grid.rows[row][-1] for row in body)
    for row in short:
        if (length := len(grid.rows[row])) < min(required, 2 if habit else width):
            problem = f"it has only {length} of the table's {width} cells"
            raise grid.error(row, length - 1, problem, "add the missing cells, or delete the row if it is a note")
        grid.rows[row] += [""] * (width - length)
    others = f", as do {len(short) - 1} more rows" * (len(short) > 1)
    hint = f"write each row with all {width} cells, so that none can be in the wrong column"
    grid.warn(short[0], f"it lacks its last cells{others}; they are read as empty", hint)


def even_out(grid: Grid, body: Sequence[int], width: int, headings: int, required: int) -> None:
    """Make each row at least `width` cells long. Only its first `required` cells cannot be missing."""
    lengths = set(map(len, map(grid.rows.__getitem__, body)))
    if lengths <= {width}:
        return
    if grid.separator is None:
        for row in body:
            grid.rows[row] += [""] * (width - len(grid.rows[row]))
        return
    # A separator that ends every row is harmless. One more in a single row has shifted its cells.
    longest = max(headings, width, min(lengths))
    for row in body:
        cells = grid.rows[row]
        if len(cells) > width and (len(cells) > longest or first_text(cells[width:])):
            problem = f"it has {len(cells)} cells, but the table has {width}"
            raise grid.error(row, width, problem, f"put double quotes around a value that holds {grid.separator!r}")
    _pad_short_rows(grid, body, width, required)


def _adds_up(grid: Grid, rows: Sequence[int], totals: dict[int, dict[str, str]]) -> bool:
    return bool(rows) and any(
        all(
            mark in total
            and read_number(total[mark]) == sum(read_number(amounts(grid.rows[r][at]).get(mark, "0")) for r in rows)
            for at, total in totals.items()
        )
        for mark in ".,"
    )


def _warn_of_bare_total(grid: Grid, rows: Sequence[int], columns: Sequence[int]) -> None:
    """A last row of numbers alone, without a label."""
    cells = grid.rows[rows[-1]]
    if len(rows) > 2 and not cell_text(cells[columns[0]]):
        totals = {at: amounts(cells[at]) for at in columns if cell_text(cells[at])}
        if totals and all(totals.values()) and _adds_up(grid, rows[:-1], totals):
            hint = "if it is a total, write Total in its first cell, or delete the row"
            grid.warn(rows[-1], "read as a fact, though it is the sum of the rows above", hint)


def without_totals(grid: Grid, labels: list[str], rows: list[int], columns: Sequence[int]) -> list[int]:
    """A label alone does not make a totals row, since Total is also a company: the row must add up."""
    if not rows or not columns:
        return rows
    _warn_of_bare_total(grid, rows, columns)
    everything = "\n".join(labels).lower()
    if not any(word in everything for word in _TOTAL_WORDS):
        return rows
    body: list[int] = []
    group = 0
    closed = TOTAL.fullmatch(labels[rows[-1]])
    for row in rows:
        if TOTAL.fullmatch(label := labels[row]):
            cells = grid.rows[row]
            others = [at for at in columns if cell_text(cells[at])][1:]
            totals = {at: amounts(cells[at]) for at in others}
            sparse = len(others) + 1 < len(columns)
            last = row == rows[-1]
            # A full row is a fact like any other if its label is in lower case, or if no total ends the table.
            if totals and all(totals.values()) and (sparse or (closed and not label.islower())):
                if _adds_up(grid, body[group:], totals) or (last and _adds_up(grid, body, totals)):
                    grid.warn(
                        row, f"skipped {quote(label)}, because it is the sum of the rows above", _keep_hint(label)
                    )
                    group = len(body)
                    continue
                if sparse or last:
                    problem = f"{quote(label)} looks like a totals row, but is not the sum of the rows above"
                    raise grid.error(row, 0, problem, _keep_hint(label))
                group = len(body) + 1
            elif totals and all(totals.values()) and not label.islower():
                # It may yet be a subtotal, which would be counted twice.
                if len(body) - group > 1 and _adds_up(grid, body[group:], totals):
                    hint = f'delete the row if it is a total, or else put quotation marks in the cell: "{label}"'
                    grid.warn(row, f"read {quote(label)} as a fact, though it is the sum of the rows above", hint)
                group = len(body) + 1
        body.append(row)
    return body
