"""A state and its beliefs, as tables. Every change goes into a journal, from which it is undone or stored."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from engine.terms.columns import by_signature
from engine.terms.values import RESERVED, signature_of
from engine.view.runs import Run
from engine.view.table import Table

FACTS = "facts:"
"""With a source's name after it, the section that has each atom that it told, and the revision in which it did."""
CHOICE = "choice"
"""The section that has the atoms of the open predicates in the answer set that is believed."""

_SMALL = 256


class Changed(NamedTuple):
    """The atoms of one predicate that came and went."""

    added: list[str]
    removed: list[str]


class Family(dict[str, Table]):
    """Tables by name. None is empty, and looking up another name gives an empty one that is not kept."""

    def __init__(self, kind: str) -> None:
        self.kind = kind

    def __missing__(self, name: str) -> Table:
        return Table(name)


Entry = tuple[Family, str, "str | None", Any, Any]
"""A table, a key, and its old and new value. Without a key, the old and the new table."""


class View:
    def __init__(self) -> None:
        self.state = Family("state")
        """The ledger's sections."""
        self.told = Family("told")
        """By predicate, each told atom with the sections that hold it."""
        self.beliefs = Family("beliefs")
        """By predicate, each atom that holds with its rank. The compiler's helpers are among them."""
        self.notes = Family("notes")
        """What is known of how the beliefs were derived. Without it they can be read, and are derived to be changed."""
        self.journal: list[Entry] = []
        self.stored = True
        """Whether it is what the ledger has for its revision, but for the journal."""

    @property
    def families(self) -> tuple[Family, ...]:
        return self.state, self.told, self.beliefs, self.notes

    def copy(self) -> View:
        """Another view that shares this one's runs. The journal must be empty."""
        other = View()
        for mine, theirs in zip(self.families, other.families, strict=True):
            theirs.update({name: table.copy() for name, table in mine.items()})
        other.stored = self.stored
        return other

    # Reading

    def holds(self, atom: str) -> bool:
        return atom in self.beliefs[signature_of(atom)]

    def signatures(self) -> list[str]:
        """The author's predicates that have atoms."""
        return [name for name in self.beliefs if not name.startswith(RESERVED)]

    def atoms(self) -> list[str]:
        return [atom for name in self.signatures() for atom in self.beliefs[name].atoms()]

    def sections_of(self, atom: str) -> tuple[str, ...]:
        return _read_sections(self.told[signature_of(atom)].get(atom))

    # Changing

    def put(self, family: Family, name: str, key: str, value: Any) -> None:
        if (old := _put(family, name, key, value)) != value:
            self.journal.append((family, name, key, old, value))

    def replace(self, family: Family, table: Table) -> None:
        old = family[table.name]
        if len(old) + len(table) <= _SMALL:  # So that it can be stored as a difference.
            for key, value in (dict.fromkeys(old) | table.whole()).items():
                self.put(family, table.name, key, value)
        else:
            self.journal.append((family, table.name, None, old, table))
            _set(family, table)

    def update(self, family: Family, name: str, changes: Mapping[str, Any]) -> None:
        table = family[name]
        if len(changes) <= table.room():
            for key, value in changes.items():
                self.put(family, name, key, value)
            return
        entries = {**table.whole(), **changes} if table else changes
        if None in entries.values():
            entries = {key: value for key, value in entries.items() if value is not None}
        self.replace(family, Table.of(name, entries))

    def change(self, family: Family, name: str, changed: Changed, value: Any = 0) -> None:
        """If many atoms are added, they are sorted."""
        if len(changed.added) > _SMALL and name not in family:
            self.replace(family, Table(name, Run(changed.added, [value] * len(changed.added))))
        else:
            self.update(family, name, dict.fromkeys(changed.added, value) | dict.fromkeys(changed.removed))

    def assign(self, signature: str, atoms: list[str], ranks: Sequence[int] | None = None) -> Changed:
        """Make these sorted atoms the beliefs of a predicate."""
        old = self.beliefs[signature].atoms()
        changed = Changed([], []) if old == atoms else Changed(_without(atoms, old), _without(old, atoms))
        if ranks is None and len(changed.added) + len(changed.removed) <= self.beliefs[signature].room():
            self.change(self.beliefs, signature, changed)
        else:
            self.replace(self.beliefs, Table(signature, Run(atoms, [0] * len(atoms) if ranks is None else ranks)))
        return changed

    def edit(self, edits: Mapping[str, Mapping[str, Any]]) -> dict[str, Changed]:
        """Apply a revision's edits. Returns, by predicate, the atoms that gained a first source or lost their last."""
        result: dict[str, Changed] = {}
        for name, changes in edits.items():
            self.update(self.state, name, changes)
            for signature, atoms in _grouped(changes).items() if name.startswith(FACTS) else ():
                changed = self._edit_told(signature, atoms, name, changes)
                result[signature] = _joined(result[signature], changed) if signature in result else changed
        return result

    def _edit_told(self, signature: str, atoms: list[str], section: str, changes: Mapping[str, Any]) -> Changed:
        if signature not in self.told:
            changed = Changed([atom for atom in atoms if changes[atom] is not None], [])
            self.change(self.told, signature, changed, section)
            return changed
        table, changed, new = self.told[signature], Changed([], []), dict[str, str | None]()
        for atom in atoms:
            holders, stays = table.get(atom), changes[atom] is not None
            if holders is None or holders == section:
                if stays == (holders is None):
                    new[atom] = section if stays else None
                    (changed.added if stays else changed.removed).append(atom)
            else:
                names = [name for name in _read_sections(holders) if name != section] + [section] * stays
                new[atom] = names[0] if len(names) == 1 else json.dumps(sorted(names))
        self.update(self.told, signature, new)
        return changed

    def undo(self, mark: int = 0) -> None:
        """Go back to when the journal had this length."""
        journal = self.journal
        while len(journal) > mark:
            family, name, key, old, _ = journal.pop()
            if key is None:
                _set(family, old)
            else:
                _put(family, name, key, old)

    def compact(self) -> None:
        """Give a new run to each table in the journal that has outgrown its own."""
        for family, name in {(entry[0].kind, entry[1]): entry[:2] for entry in self.journal}.values():
            table = family.get(name)
            if table is not None and len(table.changes) > _SMALL and len(table.changes) > table.room():
                family[name] = Table.of(name, table.whole())

    def settle(self) -> None:
        """Make the changes final."""
        self.compact()
        self.journal.clear()


class Sources(Mapping[str, tuple[str, ...]]):
    """For each told atom, the sections that hold it."""

    def __init__(self, view: View) -> None:
        self._view = view

    def __getitem__(self, atom: str) -> tuple[str, ...]:
        if not (sections := self._view.sections_of(atom)):
            raise KeyError(atom)
        return sections

    def __contains__(self, atom: object) -> bool:
        return isinstance(atom, str) and atom in self._view.told[signature_of(atom)]

    def __iter__(self) -> Iterator[str]:
        return (atom for table in self._view.told.values() for atom in table)

    def __len__(self) -> int:
        return sum(map(len, self._view.told.values()))


def _grouped(atoms: Collection[str]) -> dict[str, list[str]]:
    """A few keep their order, so that the calls which they cause are made in the order in which they were told."""
    if len(atoms) > _SMALL:
        return by_signature(atoms)
    groups: dict[str, list[str]] = {}
    for atom in atoms:
        groups.setdefault(signature_of(atom), []).append(atom)
    return groups


def _read_sections(holders: str | None) -> tuple[str, ...]:
    return () if holders is None else tuple(json.loads(holders)) if holders[0] == "[" else (holders,)


def _put(family: Family, name: str, key: str, value: Any) -> Any:
    table = family[name]
    old = table.put(key, value)
    if table.size <= 1:
        _set(family, table)
    return old


def _set(family: Family, table: Table) -> None:
    if table.size:
        family[table.name] = table
    else:
        family.pop(table.name, None)


def _without(atoms: list[str], others: list[str]) -> list[str]:
    if not atoms or not others:
        return atoms
    known = set(others)
    return [atom for atom in atoms if atom not in known]


def _joined(first: Changed, then: Changed) -> Changed:
    """Two changes in a row. An atom that only moved from one source to another is in neither list."""
    added = _without(first.added, then.removed) + _without(then.added, first.removed)
    return Changed(sorted(added), _without(first.removed, then.added) + _without(then.removed, first.added))
