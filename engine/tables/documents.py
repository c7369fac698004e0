"""A text file as one fact, for rules that read the text."""

from __future__ import annotations

from pathlib import Path

from engine.errors import InputError
from engine.tables.grid import Cell, Grid, Table, Target


def document_table(path: Path, text: str, target: Target) -> Table:
    """The row is the file's name without its suffix, and its text. A relation with one column takes the text alone."""
    if not text.strip():
        raise InputError(f"{path} is empty", hint="leave it out; `tenet unload` takes a former text out of a ledger")
    fitting = [each for each in target.declared if len(each.columns) in (1, 2) and each.columns[-1].type.name == "text"]
    if len(fitting) != 1:
        hint = f"declare `#relation {target.name}(name: id, words: text).`"
        raise InputError(f"{path} is a text, and {target.name} is not a relation that can hold one", hint=hint)
    (relation,) = fitting
    row: list[Cell] = [path.stem, text] if len(relation.columns) == 2 else [text]
    grid = Grid(rows=[row], numbers=[1], locate=lambda row, column: None, context=f"{path}: ")
    return Table(grid, relation.name, relation, [column.name for column in relation.columns], range(len(row)), [0])
