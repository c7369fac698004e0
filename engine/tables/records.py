"""JSON and JSON Lines: lists of objects, of lists or of single values, alone or under their relations' names."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from engine.errors import Diagnostic, InputError, Location, Source
from engine.limits import MAX_DEPTH
from engine.tables.grid import Cell, Grid, Missing, Nested, Numeral, Table, Target, Unreadable, cell_text, quote
from engine.tables.naming import (
    Mismatch,
    best_relation,
    by_position,
    check_undeclared,
    count_matches,
    declared_as,
    declared_table,
    fold,
    has_all,
    written_columns,
)
from engine.tables.text import composed
from engine.terms.schema import Relation

_REPEATED = Unreadable("the key appears twice in one object", "keep one of them")
_MOST_CELLS = 20_000_000
"""Rows that each have keys of their own make a table far larger than their file."""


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
    parse_constant=lambda name: (
        Missing.ABSENT if name == "NaN" else Unreadable(f"{name} is not a number", "write a finite one")
    ),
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


def _holds_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)


def _nested_tables(document: dict[str, Any]) -> list[list[Any]]:
    """The lists of objects at any depth of objects, as in {"result": {"records": [...]}}."""
    found = [value for value in document.values() if _holds_objects(value)]
    return found + [rows for value in document.values() if isinstance(value, dict) for rows in _nested_tables(value)]


def _frame(document: dict[str, Any], declared: Sequence[Relation]) -> list[dict[str, Any]] | None:
    """The rows of an object that holds one table in another way than as a list of objects."""
    values, names, data = list(document.values()), document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(data, list) and all(isinstance(name, str) for name in names):
        # pandas' `split`.
        fits = all(isinstance(row, list) and len(row) == len(names) for row in data)
        return [_object(list(zip(names, row, strict=True))) for row in data] if fits else None
    if values and all(isinstance(value, dict) and value for value in values):
        if all(key.isdigit() for value in values for key in value):
            # pandas' default: for each column, its value at each label of the index.
            labels = dict.fromkeys(label for value in values for label in value)
            return [{name: cells[label] for name, cells in document.items() if label in cells} for label in labels]
        if len(values) > 1 and all(value.keys() & values[0].keys() for value in values):
            if list(document) == list(map(str, range(len(values)))):
                return values
            name = next(name for name in ("key", "key_", "key__") if name == "key__" or name not in values[0])
            return [{name: key, **value} for key, value in document.items()]
    lists = all(isinstance(value, list) and len(value) == len(values[0]) for value in values)
    if lists and len(values) > 1 and any(has_all(document, each) for each in declared):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    return None


def read_json(
    source: Source, name: str, relations: Mapping[str, Relation], warnings: list[Diagnostic], *, chosen: bool
) -> list[Records]:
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
    is_row = not named and any(has_all(_flat(document), each) for each in declared)
    if not any(declared_as(key, relations) for key in lists) and (rows := _frame(document, declared)) is not None:
        is_whole = is_row and not lists and not any(has_all(document, each) for each in declared)
        return [Records(source, [document] if is_whole else rows)]
    if not is_row and not lists and len(nested := _nested_tables(document)) == 1:
        return [Records(source, nested[0])]
    if document and (is_row or not lists):
        return [Records(source, [document])]
    tables = {key: rows for key, rows in lists.items() if _holds_objects(rows) or declared_as(key, relations)}
    if len(document) > len(lists) > 1 and tables:
        # Beside single values, a list of anything but objects is about the whole, as GeoJSON's "bbox" is.
        for key in (key for key, rows in lists.items() if rows and key not in tables):
            message, hint = f"{source.name}: the list {quote(key)} is not read", "to read it, declare its #relation"
            warnings.append(Diagnostic(message, None, hint, severity="warning"))
        lists, document = tables, document if len(tables) == 1 else tables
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


def _json_text(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_json_text(key)}: {_json_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_json_text, value)) + "]"
    if isinstance(value, Numeral):
        return value.text
    return json.dumps(value if isinstance(value, str | bool) else None, ensure_ascii=False)


def _cell(value: Any) -> Cell:
    if isinstance(value, str):
        return composed(value)
    if isinstance(value, Numeral | Unreadable | Missing):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    return Missing.NULL if value is None else Nested(_json_text(value))


def _flat(row: dict[str, Any], whole: Container[str] = (), prefix: str = "") -> dict[str, Any]:
    """The members of a nested object are columns, `address.city`, unless a relation has a column for all of it."""
    flat: dict[str, Any] = {}
    for key, value in row.items():
        name = prefix + key
        nested = isinstance(value, dict) and fold(name) not in whole
        for each, cell in (_flat(value, whole, f"{name}.") if nested else {name: value}).items():
            flat[each] = _REPEATED if each in flat else cell
    return flat


def _from_objects(grid: Grid, rows: list[dict[str, Any]], target: Target) -> Table:
    if dict in set(map(type, chain.from_iterable(map(dict.values, rows)))):
        whole = {fold(column.name) for relation in target.declared for column in relation.columns}
        rows = [_flat(row, whole) for row in rows]
    keys = list(dict.fromkeys(chain.from_iterable(rows)))
    # Where an object is null in some rows, its members are missing there.
    parents = {key[:at] for key in keys for at, sign in enumerate(key) if sign == "."}
    keys = [key for key in keys if key not in parents or any(row.get(key) is not None for row in rows)]
    if target.declared:
        table = declared_table(grid, best_relation(keys, target.declared), keys, range(len(rows)))
        used = [at for at in table.positions if at is not None]
        table = table._replace(positions=[None if at is None else used.index(at) for at in table.positions])
        keys = [keys[at] for at in used]
    else:
        check_undeclared(keys, target)
        table = Table(grid, target.name, None, keys, range(len(keys)), range(len(rows)))
    if len(keys) * len(rows) > max(_MOST_CELLS, 4 * sum(map(len, rows))):
        raise Mismatch(f"the rows have {len(keys)} different keys between them", "choose columns with #relation")
    grid.rows.extend([_cell(row.get(key, Missing.ABSENT)) for key in keys] for row in rows)
    return table


def _from_lists(grid: Grid, rows: list[Any], target: Target, has_header: bool | None) -> Table:
    grid.rows.extend([_cell(value) for value in (row if isinstance(row, list) else [row])] for row in rows)
    width = len(grid.rows[0])
    for index, cells in enumerate(grid.rows):
        if len(cells) != width:
            problem = f"it has {len(cells)} values, but row {grid.numbers[0]} has {width}"
            raise grid.error(index, 0, problem, "give every row the same number of values")
    first = list(map(cell_text, grid.rows[0]))
    if not target.declared:
        if has_header:
            return Table(grid, target.name, None, first, range(width), range(1, len(rows)))
        return Table(grid, target.name, None, [str(n + 1) for n in range(width)], range(width), range(len(rows)))
    relation = best_relation(first, target.declared)
    names_all = isinstance(rows[0], list) and 0 < count_matches(first, relation) >= len(written_columns(relation))
    if has_header or (has_header is None and names_all):
        return declared_table(grid, relation, first, range(1, len(rows)), 0)
    for relation in target.declared:
        if len(written_columns(relation)) == width:
            names = [column.name for column in relation.columns]
            return Table(grid, relation.name, relation, names, by_position(relation), range(len(rows)))
    names = [column.name for column in written_columns(relation)]
    raise Mismatch(f"it has {width} values, which {relation.signature} has not", f"give {', '.join(names)}")


def find_records(records: Records, target: Target, has_header: bool | None = None) -> Table | None:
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
        return _from_objects(grid, rows, target) if objects else _from_lists(grid, rows, target, has_header)
    except Mismatch as mismatch:
        raise grid.error(0, 0, mismatch.problem, mismatch.hint) from None
