"""What `#relation` promises of the atoms that hold: their types, and one value for each key."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from engine.errors import ConstraintError, InputError, Location
from engine.language.checks import arity_mismatch, type_hint
from engine.terms.schema import Relation
from engine.terms.values import STRING, read_value, split_atom

_USUAL = {
    "int": r"-?[0-9]+",
    "row": r"[0-9]+",
    "number": r"-?[0-9][0-9.r]*",
    "text": STRING,
    "id": rf'[a-z]\w*|[0-9]+|(?="[A-Z0-9]){STRING}',
    "bool": "true|false",
}


class WrongType(InputError):
    def __init__(self, atom: str, message: str, location: Location | None, hint: str | None) -> None:
        super().__init__(message, location, hint)
        self.atom = atom


class Types:
    def __init__(self, relations: Mapping[str, Relation]) -> None:
        self._relations = relations
        self._declared = {relation.name: relation for relation in relations.values()}
        self._prefixes = tuple(sign + name for name in self._declared for sign in ("", "-"))
        self._usual = {relation.name: _usual_form(relation).fullmatch for relation in relations.values()}

    def check(self, atoms: Iterable[str]) -> None:
        prefixes = self._prefixes
        for atom in [atom for atom in atoms if atom.startswith(prefixes)] if prefixes else ():
            usual = self._usual.get(atom.partition("(")[0].lstrip("-"))
            if usual and not usual(atom):
                self._check_slowly(atom)

    def _check_slowly(self, atom: str) -> None:
        name, args = split_atom(atom.lstrip("-"))
        if not (relation := self._relations.get(f"{name}/{len(args)}")):
            mismatch = arity_mismatch(self._declared[name], len(args), None)
            raise WrongType(atom, f"{atom}: {mismatch.message}", self._declared[name].location, mismatch.hint)
        for (column, kind), text in zip(relation.columns, args, strict=True):
            if not kind.admits(read_value(text)):
                message = f"{atom}: the column `{column}` is of type {kind}, and {text} is not"
                raise WrongType(atom, message, relation.location, type_hint(kind, text))


def _usual_form(relation: Relation) -> re.Pattern[str]:
    """Most atoms of a relation match this, and only well-typed ones do."""
    forms = [
        ("|".join(kind.options) or _USUAL.get(kind.name, "(?!)")) + "|null" * kind.optional
        for _, kind in relation.columns
    ]
    return re.compile(rf"{relation.name}\({','.join(f'(?:{form})' for form in forms)}\)")


class Keys:
    """The atom that holds each key."""

    def __init__(self, relations: Mapping[str, Relation]) -> None:
        self._relations = {(r.name, len(r.columns)): r for r in relations.values() if r.key is not None}
        self._prefixes = tuple(f"{name}(" for name, _ in self._relations)
        self._holders: dict[str, str] = {}

    def key(self, atom: str) -> str | None:
        if not atom.startswith(self._prefixes):
            return None
        name, args = split_atom(atom)
        if not (relation := self._relations.get((name, len(args)))):
            return None
        return f"{name}/{len(args)} {','.join([args[position] for position in relation.key or ()])}"

    def keyed(self, atoms: Iterable[str]) -> list[tuple[str, str]]:
        """The atoms that have a key, each after its key."""
        prefixes = self._prefixes
        return [(key, atom) for atom in atoms if atom.startswith(prefixes) and (key := self.key(atom))]

    def holder(self, key: str) -> str | None:
        return self._holders.get(key)

    def update(self, removed: Iterable[str], added: Iterable[str]) -> list[tuple[str, str]]:
        """Returns the clashes. The first holder of a key stays, so that undoing the change restores the index."""
        if not self._relations:
            return []
        for key, atom in self.keyed(removed):
            if self._holders.get(key) == atom:
                del self._holders[key]
        holders = [(self._holders.setdefault(key, atom), atom) for key, atom in self.keyed(added)]
        return [pair for pair in holders if pair[0] != pair[1]]

    def error(self, clashes: list[tuple[str, str]]) -> KeyClash:
        name, args = split_atom(clashes[0][0])
        return KeyClash(clashes, self._relations[name, len(args)])


class KeyClash(ConstraintError):
    def __init__(self, clashes: list[tuple[str, str]], relation: Relation) -> None:
        key = ", ".join(relation.columns[position].name for position in relation.key or ())
        super().__init__(
            f"two values for one key({key}): {' and '.join(clashes[0])}",
            relation.location,
            "keep one of them, or add the column that tells them apart to the key",
        )
        self.clashes = clashes
