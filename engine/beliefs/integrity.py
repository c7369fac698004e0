"""What `#relation` promises of the atoms that hold: their types, and one value for each key."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Callable, Container, Iterable, Mapping, Sequence

from engine.errors import ConstraintError, InputError, Location
from engine.language.checks import arity_mismatch, type_hint
from engine.language.dependencies import complement
from engine.terms.columns import arguments, by_signature, columns, keys_of
from engine.terms.schema import Relation, Type
from engine.terms.values import STRING, read_value, split_atom
from engine.view.table import Table, getter
from engine.view.view import View

_AT_ONCE = 50_000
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

    def check(self, atoms: Iterable[str]) -> None:
        prefixes = self._prefixes
        for signature, group in by_signature([a for a in atoms if a.startswith(prefixes)] if prefixes else ()).items():
            self.check_all(signature, group)

    def check_all(self, signature: str, atoms: Sequence[str]) -> None:
        """For atoms of one predicate. Each distinct value of a column is looked at once."""
        if not atoms or signature.lstrip("-").rpartition("/")[0] not in self._declared:
            return
        if not (relation := self._relations.get(signature.lstrip("-"))):
            return self._check_slowly(atoms[0])
        for start in range(0, len(atoms), _AT_ONCE):
            some = atoms[start : start + _AT_ONCE]
            for (_, kind), texts in zip(relation.columns, columns(some, range(len(relation.columns))), strict=True):
                for text in itertools.filterfalse(_usual_form(kind), set(texts)):
                    if not kind.admits(read_value(text)):
                        for atom in some:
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


@functools.lru_cache(maxsize=256)
def _usual_form(kind: Type) -> Callable[[str], object]:
    """Most values of a type match this, and no other does."""
    return re.compile(("|".join(kind.options) or _USUAL.get(kind.name, "(?!)")) + "|null" * kind.optional).fullmatch


def refuse_opposites(atoms: Iterable[str], opposites: Container[str]) -> None:
    if atom := next((atom.lstrip("-") for atom in atoms if complement(atom) in opposites), None):
        raise ConstraintError(f"both {atom} and -{atom} would hold", hint="retract a fact behind one of them")


class Keys:
    """The keys of atoms and, given a view, the atom that holds each."""

    def __init__(self, relations: Mapping[str, Relation], view: View | None = None) -> None:
        self._relations = {(r.name, len(r.columns)): r for r in relations.values() if r.key is not None}
        self._places = {relation.signature: tuple(relation.key or ()) for relation in self._relations.values()}
        self._prefixes = tuple(f"{name}(" for name, _ in self._relations)
        self._view = view or View()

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
        signature, _, texts = key.partition(" ")
        if (places := self._places.get(signature)) is None:
            return None
        tables = (self._view.told[signature], self._view.beliefs[signature])
        return next((atom for table in tables for atom in table.having(places, arguments(f"({texts})"))), None)

    def clashes(self, atoms: Iterable[str]) -> list[tuple[str, str]]:
        """The pairs among some atoms that have one key."""
        groups = by_signature(atom for atom in atoms if atom.startswith(self._prefixes))
        return [pair for signature, group in groups.items() for pair in self.clashes_among(signature, group)]

    def clashes_among(self, signature: str, atoms: Sequence[str]) -> list[tuple[str, str]]:
        if len(atoms) < 2 or (places := self._places.get(signature)) is None:
            return []
        keys, first = keys_of(atoms, places), dict[object, str]()
        if len(set(keys)) == len(atoms):
            return []
        pairs = [(first.setdefault(key, atom), atom) for key, atom in zip(keys, atoms, strict=True)]
        return [pair for pair in pairs if pair[0] != pair[1]]

    def rivals(self, atoms: Sequence[str], table: Table) -> list[tuple[str, str]]:
        """Each other atom of a table that has the key of one of these, before that one."""
        if (places := self._places.get(table.name)) is None or not table:
            return []
        if len(atoms) > table.room():
            claims, held = dict(zip(keys_of(atoms, places), atoms, strict=True)), table.atoms()
            pairs = zip(held, map(claims.get, keys_of(held, places)), strict=True)
            return [(holder, atom) for holder, atom in pairs if atom and atom != holder]
        index, key = table.index(places), getter(places)
        return [(holder, atom) for atom in atoms for holder in index[key(arguments(atom))] if holder != atom]

    def check(self, added: Mapping[str, Sequence[str]], table_of: Callable[[str], Table]) -> None:
        """For atoms that have come, by predicate."""
        clashes: dict[frozenset[str], tuple[str, str]] = {}
        for signature, atoms in added.items():
            if signature in self._places:
                table = table_of(signature)
                pairs = self.clashes_among(signature, atoms) if len(atoms) == len(table) else self.rivals(atoms, table)
                for pair in pairs:
                    clashes.setdefault(frozenset(pair), pair)
        if clashes:
            raise self.error(list(clashes.values()))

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
