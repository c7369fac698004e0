"""The names of columns, and atoms that use them: `person(id: P, age: A)` becomes `person(P,_,A)`."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeGuard

from engine.errors import InputError, did_you_mean
from engine.language import syntax as s
from engine.language.dependencies import derived_atoms
from engine.terms.schema import NULL, Column, Relation, Type

_NAMED = re.compile(r"\s*-?\s*[\w']+\s*\(\s*[_']*[a-z][\w']*\s*:")


def names_columns(text: object) -> TypeGuard[str]:
    """Whether a text starts with an atom that names its columns."""
    return isinstance(text, str) and ":" in text and bool(_NAMED.match(text))


class Columns:
    """The columns that `#relation` declares and, for a predicate that has none, those that `#columns` names."""

    def __init__(self, relations: Mapping[str, Relation], headers: Iterable[s.Header] = ()) -> None:
        self._by_name: dict[str, list[Relation]] = defaultdict(list)
        self.optional: dict[str, dict[int, Column]] = {}
        """By signature and position."""
        declared = {relation.name for relation in relations.values()}
        self.relations = [*relations.values(), *(_untyped(each) for each in headers if each.name not in declared)]
        for relation in self.relations:
            self._by_name[relation.name].append(relation)
            for place, column in enumerate(relation.columns):
                if column.type.optional:
                    self.optional.setdefault(relation.signature, {})[place] = column

    def relation(self, atom: s.Pred) -> Relation:
        """The relation of an atom that names its columns."""
        name, fields = atom.name.lstrip("-"), _fields(atom)
        if not (known := self._by_name.get(name)):
            hint = f"declare `#relation {name}(...)`, or load a data file `{name}.csv` that has a header"
            raise InputError(
                f"the columns of `{name}` have no names", atom.at, did_you_mean(name, self._by_name) or hint
            )
        fitting = [relation for relation in known if fields.keys() <= _places(relation).keys()]
        if not fitting:
            names = _places(max(known, key=lambda relation: len(fields.keys() & _places(relation).keys())))
            unknown = next(field for field in fields.values() if field.name not in names)
            hint = did_you_mean(unknown.name, names) or f"the columns are {', '.join(names)}"
            raise InputError(f"`{name}` has no column `{unknown.name}`", unknown.at, hint)
        first, *others = fitting
        for other in others:
            if other.signature != first.signature or any(_places(other)[f] != _places(first)[f] for f in fields):
                hint = f"give it one `#relation`; it has columns at {first.location} and at {other.location}"
                raise InputError(f"`{name}` has these columns in two ways", atom.at, hint)
        return first

    def cells(self, atom: s.Pred) -> tuple[Relation, list[s.Node | None]]:
        """For each column the term that an atom gives it, or None."""
        relation, fields = self.relation(atom), _fields(atom)
        return relation, [fields[name].term if name in fields else None for name, _ in relation.columns]

    def required(self, relation: Relation, cells: Iterable[object]) -> list[str]:
        """The columns that are left out, and are not optional."""
        optional = self.optional.get(relation.signature, {})
        return [relation.columns[i].name for i, cell in enumerate(cells) if cell is None and i not in optional]

    def present(self, atom: s.Pred) -> list[int]:
        """The places where an atom that stands alone matches no missing value, since it has a variable there."""
        places = self.optional.get(atom.signature.lstrip("-"), ())
        return [place for place in places if isinstance(var := atom.args[place], s.Var) and var.name[0] != "_"]

    def positional(self, root: s.N) -> s.N:
        """A column that is left out is `null` where the atom is derived, and `_` where it is read."""
        if not any(s.find(s.Field, root)):
            return root
        heads = (node.head for node in s.find(s.Node, root) if isinstance(node, s.Rule | s.Concept))
        derived = {id(atom) for head in heads for atom in derived_atoms(head)}

        def change(node: s.N) -> s.N:
            if not (isinstance(node, s.Pred) and node.named):
                return node.map(change)
            relation, cells = self.cells(node)
            if id(node) in derived and (names := self.required(relation, cells)):
                raise left_out(node, names)
            absent = s.Fun(str(NULL), at=node.at) if id(node) in derived else s.Var("_", at=node.at)
            return node.but(args=tuple(cell or absent for cell in cells))

        return change(root)


def left_out(atom: s.Pred, names: list[str], hint: str | None = None) -> InputError:
    message = f"this gives no value for {', '.join(f'`{name}`' for name in names)}"
    return InputError(message, atom.at, hint or "only an optional column, such as `age: int?`, may be left out here")


def write_header(relation: Relation) -> str:
    return f"#columns {relation.name}({', '.join(name + '?' * kind.optional for name, kind in relation.columns)})."


def _untyped(header: s.Header) -> Relation:
    columns = tuple(Column(name, Type("any", optional=name in header.optional)) for name in header.columns)
    return Relation(header.name, columns, location=header.at)


def _fields(atom: s.Pred) -> dict[str, s.Field]:
    return {field.name: field for field in atom.args if isinstance(field, s.Field)}


def _places(relation: Relation) -> dict[str, int]:
    return {column.name: place for place, column in enumerate(relation.columns)}
