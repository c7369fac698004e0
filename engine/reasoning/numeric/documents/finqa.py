"""A page in FinQA's layout. Its text spells punctuation as code points: `2014` may be a dash, `2019s` is `'s`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from engine.errors import InputError
from engine.reasoning.numeric.documents.prose import Rows

FIELDS = ("pre_text", "table", "post_text")

_SPELT = re.compile(r" 2019(?=s\b)|\b201c|\b201d\b|^2022 ?(?=[a-z])")
_SIGNS = {" 2019": "'", "201c": '"', "201d": '"', "2022": "\u2022 "}
_DASH = re.compile(r"(?P<currency>\$ ?)?201[34](?P<percent> ?%.*)?")
_YEAR = re.compile(r"(?!201[34])(?:19|20)\d\d")


def _texts(value: object, field: str) -> tuple[str, ...]:
    if not isinstance(value, list | tuple) or any(isinstance(each, list | dict) for each in value):
        raise InputError(f"{field} must be a list of texts")
    texts = ("" if each is None else str(each) for each in value)
    return tuple(_SPELT.sub(lambda found: _SIGNS[found[0].rstrip()], text) for text in texts)


def _mostly_years(cells: list[str]) -> bool:
    others = [cell for cell in cells if cell and not _DASH.fullmatch(cell)]
    return 2 * sum(bool(_YEAR.fullmatch(cell)) for cell in others) > len(others)


def _restore_dashes(rows: Rows) -> Rows:
    def restored(row: int, column: int, cell: str) -> str:
        if not (row and column and (found := _DASH.fullmatch(cell))):
            return cell
        below = [cells[column] for cells in rows[1:] if column < len(cells)]
        among_years = _mostly_years(list(rows[row][1:])) or _mostly_years(below)
        return cell if among_years and not (found["currency"] or found["percent"]) else "\u2014"

    return tuple(tuple(restored(r, c, cell) for c, cell in enumerate(cells)) for r, cells in enumerate(rows))


def read_page(item: Mapping[str, Any]) -> tuple[tuple[str, ...], Rows, tuple[str, ...]]:
    """The sentences before the table, its rows, and the sentences after it."""
    if not isinstance(item, Mapping) or not any(field in item for field in FIELDS):
        raise InputError("a page is an object with `pre_text`, `table` or `post_text`")
    before, table, after = (item.get(field) or [] for field in FIELDS)
    if not isinstance(table, list | tuple):
        raise InputError("`table` must be a list of rows")
    rows = _restore_dashes(tuple(_texts(row, "each row of `table`") for row in table))
    before, after = ([text] if isinstance(text, str) else text for text in (before, after))
    return _texts(before, "`pre_text`"), rows, _texts(after, "`post_text`")
