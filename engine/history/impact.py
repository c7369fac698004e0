"""What a change means row by row: the beliefs that went, paired by key with those that came."""

from __future__ import annotations

import functools
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal, NamedTuple

from engine.errors import InputError, did_you_mean
from engine.language import syntax as s
from engine.language.columns import Columns
from engine.language.modules import Module
from engine.language.program import declared_relations
from engine.terms.columns import arguments, arity_of, by_signature
from engine.terms.schema import NULL, Column, Relation, Type
from engine.terms.values import Id, Value, read_value, term_order, write_value

Kind = Literal["changed", "added", "removed"]
KINDS: tuple[Kind, ...] = ("changed", "added", "removed")
_NUMBER = Type("number", optional=True)


class Pair(NamedTuple):
    """The row that had a key, and the row that has it now."""

    old: tuple[Value, ...] | None
    new: tuple[Value, ...] | None

    @property
    def kind(self) -> Kind:
        return "added" if self.old is None else "removed" if self.new is None else "changed"


class Total(NamedTuple):
    """Of one column, over the rows that differ."""

    old: int | Fraction
    new: int | Fraction
    difference: int | Fraction


def _amount(value: object) -> int | Fraction:
    return value if isinstance(value, int | Fraction) else 0


def _exact(number: int | Fraction) -> int | Fraction:
    return int(number) if number.denominator == 1 else number


class Changes:
    """One relation's rows that differ, in the order of their keys. Without a key, a row is only added or removed."""

    def __init__(self, relation: Relation, removed: Iterable[str], added: Iterable[str]) -> None:
        self.relation = relation
        places = range(len(relation.columns))
        self._key = tuple(places) if relation.key is None else relation.key
        self._values = [place for place in places if place not in self._key]
        self._numbers = [place for place in self._values if relation.columns[place].type.name in ("int", "number")]
        self._atoms = removed, added

    @functools.cached_property
    def pairs(self) -> list[Pair]:
        value = functools.cache(read_value)
        found: dict[tuple[str, ...], list[Pair]] = {}
        for is_new, atoms in enumerate(self._atoms):
            for texts in map(arguments, sorted(atoms)):
                row, same = tuple(map(value, texts)), found.setdefault(tuple(texts[at] for at in self._key), [])
                if is_new and len(same) == 1 and same[0].new is None:
                    same[0] = Pair(same[0].old, row)
                else:  # Several rows may have gone for one key, if the key is new.
                    same.append(Pair(None, row) if is_new else Pair(row, None))
        order = functools.cache(lambda text: term_order(value(text)))
        return [pair for key in sorted(found, key=lambda key: list(map(order, key))) for pair in found[key]]

    @property
    def counts(self) -> dict[Kind, int]:
        counts = Counter(pair.kind for pair in self.pairs)
        return {kind: counts[kind] for kind in KINDS}

    @property
    def totals(self) -> dict[str, Total]:
        """For each column of numbers outside the key."""
        totals = {}
        for place in self._numbers:
            old, new = (sum(_amount(row[place]) for pair in self.pairs if (row := pair[side])) for side in (0, 1))
            totals[self.relation.columns[place].name] = Total(*map(_exact, (old, new, new - old)))
        return totals

    def table(self, *, narrow: bool = False) -> tuple[list[Column], list[list[Value | None]]]:
        """The key, then each other column's old and new value and, for numbers, their difference.

        None is no value, which counts as 0. A last column says what became of the row, unless the empty cells do.
        `narrow` leaves out the columns in which nothing differs.
        """
        declared, pairs = self.relation.columns, self.pairs

        def cells(side: int, place: int) -> list[Value | None]:
            return [row[place] if (row := pair[side]) else None for pair in pairs]

        found: list[tuple[Column, Sequence[Value | None]]] = [
            (declared[place], [(pair.new or pair.old or ())[place] for pair in pairs]) for place in self._key
        ]
        evident = False
        for place in self._values:
            (name, kind), old, new = declared[place], cells(0, place), cells(1, place)
            if narrow and old == new:
                continue
            evident, kind = evident or not kind.optional, replace(kind, optional=True)
            found += [(Column(f"old_{name}", kind), old), (Column(f"new_{name}", kind), new)]
            if place in self._numbers:
                differences = [_exact(_amount(now) - _amount(was)) for was, now in zip(old, new, strict=True)]
                found.append((Column(f"{name}_difference", _NUMBER), differences))
        if not evident:
            found.append((Column("change", Type("enum", KINDS)), [Id(pair.kind) for pair in pairs]))
        columns: dict[str, Column] = {}
        for (name, kind), _ in found:
            while name in columns:
                name += "_"
            columns[name] = Column(name, kind)
        shown = ([None if v is None or c.type.is_missing(v) else v for v in values] for c, values in found)
        return list(columns.values()), list(map(list, zip(*shown, strict=True)))

    def to_dict(self, limit: int | None = None, offset: int = 0) -> dict[str, Any]:
        columns, rows = self.table()
        part = slice(offset, None if limit is None else offset + limit)
        return {
            "relation": self.relation.signature,
            "key": None if self.relation.key is None else [column.name for column in columns[: len(self._key)]],
            "columns": [column.name for column in columns],
            "rows": rows[part],
            "kinds": [pair.kind for pair in self.pairs[part]],
            "counts": self.counts,
            "totals": {name: total._asdict() for name, total in self.totals.items()},
        }

    def __str__(self) -> str:
        parts = [", ".join(f"{count:,} {kind}" for kind, count in self.counts.items() if count) or "no change"]
        for name, (old, new, difference) in self.totals.items():
            if old != new:
                sign = "+" * (difference > 0)
                parts.append(f"their {name} {write_value(old)} -> {write_value(new)} ({sign}{write_value(difference)})")
        return f"{self.relation.name}: {'; '.join(parts)}"


class Impact(list[Changes]):
    """For each relation, the rows that a change adds, removes or gives other values."""

    def to_dicts(self, limit: int | None = None, offset: int = 0) -> list[dict[str, Any]]:
        """With terms as values. `limit` and `offset` choose among each relation's rows."""
        return [each.to_dict(limit, offset) for each in self]

    def to_json(self) -> str:
        from engine.tables import to_json

        return to_json(self.to_dicts())

    def export(self, path: str | os.PathLike[str]) -> list[Path]:
        """Write the tables, as `Graph.export` would. A workbook starts with a sheet of counts and totals."""
        from engine.tables.export import write_groups
        from engine.tables.groups import Group

        tables = [(each.relation.name, *each.table()) for each in self]
        if Path(path).suffix.lower() == ".xlsx":
            tables.insert(0, ("summary", *self._summary()))
        groups = [
            Group(name, columns, [tuple(NULL if cell is None else cell for cell in row) for row in rows])
            for name, columns, rows in tables
        ]
        return write_groups(Path(path), groups, {})

    def _summary(self) -> tuple[list[Column], list[list[Value | None]]]:
        columns = [Column("relation", Type("text")), *(Column(kind, _NUMBER) for kind in KINDS)]
        columns += [Column("column", Type("text", optional=True)), *(Column(name, _NUMBER) for name in Total._fields)]
        rows: list[list[Value | None]] = []
        for each in self:
            totals: list[list[Value | None]] = [[name, *total] for name, total in each.totals.items()]
            rows += [[each.relation.name, *each.counts.values(), *total] for total in totals or [[None] * 4]]
        return columns, rows

    def __str__(self) -> str:
        return "\n".join(map(str, self))


def impact(
    removed: Iterable[str], added: Iterable[str], versions: Sequence[Mapping[str, Module]], names: Sequence[str]
) -> Impact:
    """`versions` are the rules before and after. `names` are predicates, with their arity or without."""
    relations: dict[str, Relation] = {}
    for modules in versions:
        headers = (each for module in modules.values() for each in module.statements if isinstance(each, s.Header))
        relations |= {each.signature: each for each in Columns(declared_relations(modules), headers).relations}
    went, came = by_signature(removed), by_signature(added)
    chosen = differing = sorted({*went, *came})
    if names:
        statements = (each for modules in versions for module in modules.values() for each in module.statements)
        used = {atom.signature for atom in s.find(s.Pred, *statements) if not atom.named}
        known = sorted({*relations, *used})
        chosen = list(dict.fromkeys(signature for name in names for signature in _meant(name, differing, known)))
    return Impact(Changes(_relation(each, relations), went.get(each, ()), came.get(each, ())) for each in chosen)


def _meant(name: str, differing: list[str], known: list[str]) -> list[str]:
    if name == "*":
        return differing
    for signatures in (differing, known):
        if found := [each for each in signatures if name in (each, each.partition("/")[0])]:
            return found
    hint = did_you_mean(name, {each.partition("/")[0] for each in (*differing, *known)})
    raise InputError(f"neither the rules nor the change have a relation `{name}`", hint=hint)


def _relation(signature: str, relations: Mapping[str, Relation]) -> Relation:
    unnamed = tuple(Column(f"arg{place + 1}", Type("any")) for place in range(arity_of(signature)))
    return relations.get(signature) or Relation(signature.rpartition("/")[0], unnamed)
