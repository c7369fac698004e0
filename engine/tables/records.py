"""JSON and JSON Lines: lists of objects, of lists or of single values, alone or under their relations' names."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from engine.errors import InputError, Location, Source
from engine.limits import MAX_DEPTH
from engine.tables.grid import Cell, Grid, Numeral, Table, Target, Unreadable, quote
from engine.tables.naming import Mismatch, best_relation, check_undeclared, count_matches, declared_as, match_columns
from engine.terms.schema import Relation

_REPEATED = Unreadable("the key appears twice in one object", "keep one of them")
_MISSING = Unreadable("the key is missing from this row", "add it; null stands for an empty cell")
_NESTED = Unreadable("a list or an object cannot be a value", "flatten it, or leave it out with a #relation")


class Records(NamedTuple):
    """The rows of one relation. `label` is the key that they stand under, if that names the relation."""

    source: Source
    rows: list[Any]
    label: str | None = None
    lines: Sequence[tuple[int, int, int]] = ()
    """In JSON Lines, each row's line number, start and end."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        members.update((key, _REPEATED) for key, count in Counter(key for key, _ in pairs).items() if count > 1)
    return members


_DECODER = json.JSONDecoder(
    object_pairs_hook=_object,
    parse_int=Numeral,
    parse_float=Numeral,
    parse_constant=lambda name: Unreadable(f"{name} is not a number", "write a finite number"),
)


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        inner = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list))
        if not (level := [item for items in inner for item in items if isinstance(item, dict | list)]):
            return False
    return True


def _decode(source: Source, start: int, end: int) -> Any:
    text = source.text[start:end]
    try:
        value = _DECODER.decode(text)
        if text.count("[") + text.count("{") <= MAX_DEPTH or not _is_too_deep(value):
            return value
    except json.JSONDecodeError as error:
        hint = "a file with one value a line is JSON Lines, named .jsonl" if error.msg == "Extra data" else None
        location = Location(source, start + error.pos, start + error.pos + 1)
        raise InputError(f"this is not valid JSON: {error.msg.removesuffix(' at')}", location, hint) from None
    except RecursionError:
        pass
    raise InputError(f"JSON may nest at most {MAX_DEPTH} deep", Location(source, start, start + 1))


def read_json_lines(source: Source) -> Records:
    lines = []
    start = 0
    for number, line in enumerate(source.text.split("\n"), 1):
        if line.strip():
            lines.append((number, start, start + len(line)))
        start += len(line) + 1
    return Records(source, [_decode(source, start, end) for _, start, end in lines], lines=lines)


def read_json(source: Source, name: str, relations: Mapping[str, Relation], *, chosen: bool) -> list[Records]:
    """`name` is that of the relation that the file as a whole stands for; `chosen` says that the user gave it."""
    document = _decode(source, 0, len(source.text))
    if isinstance(document, list):
        return [Records(source, document)]
    if not isinstance(document, dict):
        raise InputError(f"{source.name} holds a single value", hint='write a list of rows: [{"id": 1}, {"id": 2}]')
    for key, value in document.items():
        if value is _REPEATED:
            raise InputError(f"{source.name}: the key {quote(key)} appears twice", hint=_REPEATED.hint)

    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    declared = declared_as(name, relations)
    named = [key for key in lists if key == name or (declared and declared_as(key, relations) == declared)]
    if chosen and named:
        return [Records(source, lists[key]) for key in named]
    is_row = not named and any(count_matches(document, each) == len(each.columns) for each in declared)
    if document and (is_row or not lists):
        return [Records(source, [document])]
    if len(lists) == 1:
        [(key, rows)] = lists.items()
        # An envelope, such as {"count": 2, "data": [...]}.
        if chosen or (declared and not declared_as(key, relations)):
            return [Records(source, rows)]
        if len(document) > 1 and all(isinstance(row, dict) for row in rows):
            return [Records(source, rows, key if declared_as(key, relations) else None)]
    if chosen and lists:
        raise InputError(f"{source.name} has no key {quote(name)}", hint="leave out --relation to read every key")
    for key in document:
        if key not in lists:
            raise InputError(
                f"{source.name}: {quote(key)} is not a list of rows, as other keys are",
                hint="write a list of rows, or an object with a list of rows for each relation",
            )
    return [Records(source, rows, key) for key, rows in lists.items()]


def _cell(value: Any) -> Cell:
    if isinstance(value, str | Numeral | Unreadable):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    return "" if value is None else _NESTED


def _from_objects(grid: Grid, rows: list[dict[str, Any]], target: Target) -> Table:
    keys = list(dict.fromkeys(key for row in rows for key in row))
    relation = best_relation(keys, target.declared) if target.declared else None
    if relation:
        keys = [keys[position] for position in match_columns(keys, relation)]
    else:
        check_undeclared(keys, target)
    for index, row in enumerate(rows):
        try:
            grid.rows.append([_cell(row[key]) for key in keys])
        except KeyError as error:
            raise grid.error(index, 0, *_MISSING, error.args[0]) from None
    return Table(grid, relation.name if relation else target.name, relation, keys, range(len(keys)), range(len(rows)))


def _from_lists(grid: Grid, rows: list[Any], target: Target) -> Table:
    grid.rows.extend([_cell(value) for value in (row if isinstance(row, list) else [row])] for row in rows)
    width = len(grid.rows[0])
    for index, cells in enumerate(grid.rows):
        if len(cells) != width:
            problem = f"it has {len(cells)} values, but row {grid.numbers[0]} has {width}"
            raise grid.error(index, 0, problem, "give every row the same number of values")
    if not target.declared:
        return Table(grid, target.name, None, [str(n + 1) for n in range(width)], range(width), range(len(rows)))
    first = [cell if isinstance(cell, str) else "" for cell in grid.rows[0]]
    relation = best_relation(first, target.declared)
    if isinstance(rows[0], list) and 0 < count_matches(first, relation) == len(relation.columns):
        positions = match_columns(first, relation)
        return Table(grid, relation.name, relation, [first[at] for at in positions], positions, range(1, len(rows)))
    for relation in target.declared:
        if len(relation.columns) == width:
            names = [column.name for column in relation.columns]
            return Table(grid, relation.name, relation, names, range(width), range(len(rows)))
    names = [column.name for column in relation.columns]
    raise Mismatch(f"it has {width} values, which {relation.signature} has not", f"give {', '.join(names)}")


def find_records(records: Records, target: Target) -> Table | None:
    """None if there are no rows."""
    source, rows, label, lines = records
    if not rows:
        return None
    grid = Grid(
        rows=[],
        numbers=[number for number, _, _ in lines] or range(1, len(rows) + 1),
        locate=lambda row, _: Location(source, *lines[row][1:]) if lines else None,
        context="" if lines else f"{source.name}: " + (f"{quote(label)}, " if label else ""),
        verbatim=True,
    )
    objects = isinstance(rows[0], dict)
    for index, row in enumerate(rows):
        if isinstance(row, dict) != objects:
            problem = f"it is {'not ' * objects}an object, unlike row {grid.numbers[0]}"
            raise grid.error(index, 0, problem, "write every row in the same way")
    try:
        return _from_objects(grid, rows, target) if objects else _from_lists(grid, rows, target)
    except Mismatch as mismatch:
        raise grid.error(0, 0, mismatch.problem, mismatch.hint) from None
