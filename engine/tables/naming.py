"""Matching the names that people give to files, sheets and columns with those in the rules."""

from __future__ import annotations

import difflib
import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from engine.errors import InputError
from engine.tables.grid import Grid, Table, Target, quote
from engine.terms.schema import Column, Relation
from engine.terms.values import IDENTIFIER, RESERVED

_SIGNATURE = re.compile(r"(.*)/([0-9]{1,4})")
_COLUMN = re.compile(r"(?!not\Z)[a-z][A-Za-z0-9_]*")
_CAMEL = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")


def _unaccented(name: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))


def _identifier(name: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", _unaccented(name)))


@functools.lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """A name without its letter case, accents, spacing and punctuation."""
    return "".join(filter(str.isalnum, _unaccented(name)))


def listing(names: Iterable[str]) -> str:
    shown = list(names)
    return ", ".join(map(quote, shown[:12])) + ", ..." * (len(shown) > 12)


def closest(name: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `name` most likely stands for, if any is near."""
    wanted = fold(name)
    folded = {key: candidate for candidate in candidates if (key := fold(candidate[:100]))}
    near = difflib.get_close_matches(wanted, folded, n=1) or [key for key in folded if wanted in key or key in wanted]
    return folded[near[0]] if near else None


def declared_as(label: str, relations: Mapping[str, Relation]) -> tuple[Relation, ...]:
    """The relations that a file, sheet or key of this name fills. An exact name hides those that only fold alike."""
    if _SIGNATURE.fullmatch(label):
        return (relations[label],) if label in relations else ()
    exact = tuple(relation for relation in relations.values() if relation.name == label)
    wanted = (label.startswith("-"), fold(label))
    return exact or tuple(r for r in relations.values() if (r.name.startswith("-"), fold(r.name)) == wanted)


def find_target(label: str, relations: Mapping[str, Relation], *, chosen: bool = False) -> Target:
    """`chosen` says that the user named the relation, so it is not taken for a slip."""
    if declared := declared_as(label, relations):
        return Target(declared[0].name, declared)
    name = found[1] if (found := _SIGNATURE.fullmatch(label)) else label
    if not IDENTIFIER.fullmatch(name.removeprefix("-")):
        name = _identifier(name)
    if not IDENTIFIER.fullmatch(name.removeprefix("-")) or name.removeprefix("-").startswith(RESERVED):
        raise InputError(
            f"{quote(label)} cannot name a relation",
            hint="give a name that starts with a to z, then has letters, digits or _, with --relation",
        )
    return Target(name, (), () if chosen else tuple(r for r in relations.values() if closest(name, [r.name])))


class Mismatch(Exception):
    """Headings do not fit a relation. The caller knows where they stand."""

    def __init__(self, problem: str, hint: str, position: int = 0) -> None:
        self.problem, self.hint, self.position = problem, hint, position


def _keys(headings: Sequence[str]) -> set[str]:
    return set(map(fold, (*headings, *column_names(headings))))


def written_columns(relation: Relation) -> list[Column]:
    """Those that a file has. A `row` is filled in."""
    return [column for column in relation.columns if column.type.name != "row"]


def has_all(headings: Iterable[str], relation: Relation) -> bool:
    """Whether the headings name each column that a table cannot do without, and some column at all."""
    folded, columns = _keys(list(headings)), written_columns(relation)
    found = [column for column in columns if fold(column.name) in folded]
    return bool(found or not columns) and all(column.type.optional or column in found for column in columns)


def count_matches(headings: Iterable[str], relation: Relation) -> int:
    folded = _keys(list(headings))
    return sum(fold(column.name) in folded for column in relation.columns)


def best_relation(headings: Sequence[str], relations: Sequence[Relation]) -> Relation:
    """Of the relations of one name, the widest whose columns are all there, else the nearest."""

    def fit(relation: Relation) -> tuple[bool, int]:
        return has_all(headings, relation), count_matches(headings, relation)

    return max(relations, key=fit)


def near_heading(column: Column, headings: Sequence[str], relation: Relation) -> str | None:
    """The heading that was perhaps meant for a column that none names."""
    wanted = {fold(each.name) for each in relation.columns}
    return closest(column.name, [heading for heading in headings if fold(heading) not in wanted])


def by_position(relation: Relation) -> list[int | None]:
    """The position of each of the relation's columns in a table with no header."""
    written = written_columns(relation)
    return [written.index(column) if column in written else None for column in relation.columns]


def match_columns(headings: Sequence[str], relation: Relation) -> list[int | None]:
    """The position among the headings of each of the relation's columns. A `row` or an optional one may have none."""
    folded, names = [fold(heading) for heading in headings], column_names(headings)
    wanted = [fold(column.name) for column in relation.columns]
    positions: list[int | None] = []
    for column, key in zip(relation.columns, wanted, strict=True):
        found = [position for position, heading in enumerate(folded) if heading == key]
        # `price` and `price_2` tell two headings apart, and `column_1990` stands for one that cannot be a name.
        if not found or wanted.count(key) > 1 or (len(found) > 1 and fold(names[found[1]]) in wanted):
            found = [position for position, name in enumerate(names) if name == column.name]
        if len(found) > 1:
            alike = listing(headings[position] for position in found)
            raise Mismatch(f"more than one column is `{column.name}`: {alike}", "rename all but one", found[1])
        if not found and column.type.name != "row" and not (column.type.optional and count_matches(headings, relation)):
            problem = f"there is no column `{column.name}`, which {relation.signature} needs"
            if near := near_heading(column, headings, relation):
                raise Mismatch(
                    problem, f"did you mean {quote(near)}? Rename it here or in the #relation", headings.index(near)
                )
            raise Mismatch(problem, f"the columns here are {listing(filter(None, headings))}")
        positions.append(found[0] if found else None)
    return positions


def declared_table(
    grid: Grid, relation: Relation, headings: Sequence[str], body: Sequence[int], header: int | None = None
) -> Table:
    """A header that lacks an optional column gets a warning. Rows that name their values get one for a likely slip."""
    positions = match_columns(headings, relation)
    for column, position in zip(relation.columns, positions, strict=True):
        if position is None and column.type.optional and column.type.name != "row":
            near = near_heading(column, headings, relation)
            if near or header is not None:
                hint = f"did you mean {quote(near)}?" if near else "add it, even if it stays empty"
                grid.warn(header or 0, f"there is no column `{column.name}`, so it is missing in every row", hint)
    names = [c.name if at is None else headings[at] for c, at in zip(relation.columns, positions, strict=True)]
    return Table(grid, relation.name, relation, names, positions, body)


def column_names(headings: Sequence[str]) -> list[str]:
    """A name for each heading that `#relation` can declare, and that finds the heading again where one can."""
    names: list[str] = []
    for position, heading in enumerate(headings, 1):
        name = heading if _COLUMN.fullmatch(heading) else _identifier(_CAMEL.sub("_", heading))
        if not _COLUMN.fullmatch(name):
            name = f"column_{name}" if _COLUMN.fullmatch(f"column_{name}") and name else f"column_{position}"
        names.append(name)
    return distinct(names)


def distinct(names: Sequence[str]) -> list[str]:
    """The second `name` is `name_2`."""
    taken, counts, result = set(names), Counter[str](), []
    for name in names:
        counts[name] += 1
        if counts[name] > 1:
            while f"{name}_{counts[name]}" in taken:
                counts[name] += 1
            taken.add(name := f"{name}_{counts[name]}")
        result.append(name)
    return result


def check_undeclared(headings: Sequence[str], target: Target) -> None:
    """Stop `orders (1).csv` from filling a relation that no rule reads."""
    for relation in target.alike:
        if relation.columns and has_all(headings, relation):
            raise Mismatch(
                f"these are the columns of {relation.signature}, but the table's name gives `{target.name}`",
                f"say which is meant: --relation {relation.name} or --relation {target.name}",
            )
