"""Results as CSV, TSV, JSON and JSON Lines, and the files that an export makes."""

from __future__ import annotations

import contextlib
import csv
import datetime
import io
import json
import re
import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import TextIO

from engine.errors import InputError
from engine.tables.delimited import SEPARATORS, guard
from engine.tables.groups import Group, group_atoms
from engine.tables.naming import declared_as, listing
from engine.terms.schema import Relation
from engine.terms.values import Atom, Id, write_value

_FORMATS = ("csv", "tsv", "json", "jsonl", "ndjson")
_LIKE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
_NEEDS_QUOTES = re.compile(f"[{SEPARATORS}\r]")


def _is_decimal(value: object) -> bool:
    return type(value) in (int, Decimal) or (isinstance(value, Fraction) and "r" not in write_value(value))


def _plain(value: object) -> str:
    if isinstance(value, datetime.date):
        return value.isoformat()
    return str(value) if isinstance(value, str) else write_value(value)


def _cell(value: object, separator: str) -> str:
    if value is None:
        return ""
    if not _is_decimal(value):
        return guard(_plain(value))
    text = write_value(value)
    # Only commas between the cells show that 1.234 is not a thousand and more; 1.2340 shows it by itself.
    return f"{text}0" if separator != "," and _LIKE_THOUSANDS.fullmatch(text) else text


def to_json(value: object) -> str:
    """The JSON text of a term, or of lists and mappings of terms. A number keeps every digit; a third is "1r3"."""
    if value is None or isinstance(value, bool | float):
        return json.dumps(value)
    if _is_decimal(value) or (isinstance(value, Id) and value in ("true", "false")):
        return write_value(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{to_json(str(key))}: {to_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        if all(type(item) is str for item in value):  # Such as a million atoms.
            return json.dumps(value, ensure_ascii=False)
        return "[" + ", ".join(map(to_json, value)) + "]"
    return json.dumps(_plain(value), ensure_ascii=False)


def _json_list(columns: Sequence[str], rows: Iterable[Sequence[object]], indent: str = "") -> str:
    lines = ",\n".join(f"{indent}  {to_json(dict(zip(columns, row, strict=True)))}" for row in rows)
    return f"[\n{lines}\n{indent}]" if lines else "[]"


def write_rows(stream: TextIO, format: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write rows for another program to read, as `csv`, `tsv`, `json` or `jsonl`. Names and texts look alike."""
    if format not in _FORMATS:
        raise InputError(f"there is no format {format!r}", hint=f"use one of {', '.join(_FORMATS)}")
    if format == "json":
        stream.write(_json_list(columns, rows) + "\n")
    elif format in ("jsonl", "ndjson"):
        stream.writelines(to_json(dict(zip(columns, row, strict=True))) + "\n" for row in rows)
    else:
        separator = "," if format == "csv" else "\t"
        bare = csv.writer(stream, delimiter=separator, lineterminator="\n")
        quoted = csv.writer(stream, delimiter=separator, lineterminator="\n", quoting=csv.QUOTE_ALL)
        bare.writerow(map(guard, columns))
        for row in rows:
            cells = [_cell(value, separator) for value in row]
            # A reader that has to find the separator must not meet another one outside quotes.
            (quoted if _NEEDS_QUOTES.search("".join(cells).replace(separator, "")) else bare).writerow(cells)


def _json_text(groups: list[Group]) -> str:
    names = [group.name for group in groups]
    members = ",\n".join(
        f"  {to_json(group.name if names.count(group.name) == 1 else group.signature)}: "
        + _json_list(group.headings, group.cells(verbatim=True), "  ")
        for group in groups
    )
    return f"{{\n{members}\n}}\n" if members else "{}\n"


def _table_text(group: Group, format: str) -> str:
    delimited = format in ("csv", "tsv")
    headings, rows = group.sheet() if delimited else (group.headings, group.cells(verbatim=True))
    stream = io.StringIO()
    write_rows(stream, format, headings, rows)
    text = stream.getvalue()
    # Without the mark, Excel reads UTF-8 as the local code page.
    return f"\ufeff{text}" if delimited and not text.isascii() else text


def _replace(path: Path, content: str | bytes) -> None:
    """A reader sees the old file or the new one, never a part."""
    path = path.resolve()
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".tenet-") as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)


def check_target(path: Path) -> None:
    """Refuse a name that no results can be exported to. Long work does this first."""
    with contextlib.suppress(OSError):
        if not path.suffix or path.suffix.lower().removeprefix(".") in (*_FORMATS, "xlsx") or path.is_dir():
            return
    raise InputError(f"cannot export to {path}", hint="name a folder, or a .csv, .tsv, .xlsx, .json or .jsonl file")


def _empty_groups(path: Path, relations: Mapping[str, Relation]) -> list[Group]:
    return [Group(each.name, each.columns, []) for each in declared_as(path.stem, relations)]


def _files(path: Path, groups: list[Group], relations: Mapping[str, Relation]) -> Mapping[Path, str | bytes]:
    format = path.suffix.lower().removeprefix(".")
    if not format or path.is_dir():
        # File systems may ignore letter case.
        names = [group.name.lower() for group in groups]
        if clashing := [group.signature for group in groups if names.count(group.name.lower()) > 1]:
            raise InputError(f"{listing(clashing)} would share a file name", hint="export to a .json file")
        return {path / f"{group.name}.csv": _table_text(group, "csv") for group in groups}
    check_target(path)
    if format == "json":
        return {path: _json_text(groups)}
    if format == "xlsx":
        from engine.tables.sheets import write_workbook

        return {path: write_workbook(groups or _empty_groups(path, relations))}
    if len(groups) > 1:
        raise InputError(
            f"{path} can hold one relation, but the results have {listing(group.signature for group in groups)}",
            hint=f"export to the folder {path.with_suffix('')}, or to a .json or .xlsx file, or #show only one",
        )
    groups = groups or _empty_groups(path, relations)
    return {path: _table_text(groups[0], format) if groups else ""}


def write_results(path: Path, atoms: Iterable[Atom], relations: Mapping[str, Relation]) -> list[Path]:
    """Export atoms so that they load back as the same facts, and return the files written.

    A `.json` or `.xlsx` file holds any number of relations, and the others one. A folder gets a CSV file a relation.
    """
    return write_groups(path, group_atoms(atoms, relations), relations)


def write_groups(path: Path, groups: list[Group], relations: Mapping[str, Relation]) -> list[Path]:
    try:
        files = _files(path, groups, relations)
        for file, text in files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            _replace(file, text)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}") from None
    return list(files)
