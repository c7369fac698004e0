"""When a relation gains a column, its stored facts gain it too, and so its corrections outlast the change."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from engine.beliefs.integrity import Keys
from engine.errors import Diagnostic
from engine.history.sections import FACTS, OVERRULED
from engine.language.program import Program
from engine.ledger import Entry
from engine.terms.columns import arguments
from engine.terms.schema import NULL, Relation
from engine.terms.values import signature_of

if TYPE_CHECKING:
    from engine.history.draft import Draft


class Wider(NamedTuple):
    old: Relation
    new: Relation
    places: list[int]
    """Of each old column among the new ones."""

    def narrowed(self, atom: str) -> str:
        cells = arguments(atom)
        return f"{self.new.name}({','.join(cells[place] for place in self.places)})"

    def widened(self, atom: str, others: Sequence[str]) -> str:
        cells = dict(enumerate(others)) | dict(zip(self.places, arguments(atom), strict=True))
        return f"{self.new.name}({','.join(cells.values())})"


def wider(old: Program, new: Program) -> list[Wider]:
    """The declared relations that have all their former columns, by name, and more."""
    found = []
    for before in old.columns.relations if old is not new else ():
        same_name = [each for each in new.relations.values() if each.name == before.name]
        if len(same_name) == 1 and before.columns:
            names = [column.name for column in same_name[0].columns]
            if {column.name for column in before.columns} < set(names):
                found.append(Wider(before, same_name[0], [names.index(column.name) for column in before.columns]))
    return list({each.old.signature: each for each in found}.values())


def follow_rows(draft: Draft, overruled: Mapping[str, Entry], rows: Sequence[str]) -> Mapping[str, Entry]:
    """With each overruled fact that has only gained cells in place of its former self."""
    for each in wider(draft.workspace.program, draft.program) if overruled else ():
        now = {each.narrowed(row): row for row in rows if signature_of(row) == each.new.signature}
        overruled = {now.get(atom, atom): by for atom, by in overruled.items()}
    return overruled


def widen(draft: Draft, told: Iterable[str]) -> None:
    """A correction takes its new cells from the row that it overrules. Without one, they have to be optional."""
    workspace, keys = draft.workspace, Keys(draft.program.relations)
    for each in wider(workspace.program, draft.program):
        sections = sorted(name for name in {*workspace.state, *draft.edits} if name.startswith(OVERRULED))
        rows = dict(keys.keyed(atom for name in sections for atom in draft.section(name)))
        claimed, empty = dict(keys.keyed(told)), [str(NULL)] * len(each.new.columns)
        optional = all(kind.optional for at, (_, kind) in enumerate(each.new.columns) if at not in each.places)
        for atom in filter(draft.stays, workspace.view.told[each.old.signature]):
            key = keys.key(wide := each.widened(atom, empty)) or ""
            sources = [name for name in workspace.sources[atom] if draft.entry(name, atom) is not None]
            if key in claimed and each.narrowed(claimed[key]) != atom:
                message = f"{claimed[key]} replaces {atom}, from {sources[0].removeprefix(FACTS)}"
                draft.warnings.append(Diagnostic(message, None, "if need be, tell that again", severity="warning"))
            elif (row := claimed.get(key) or rows.get(key)) or optional:
                for name in sources:
                    draft.tell([each.widened(atom, arguments(row)) if row else wide], name.removeprefix(FACTS))
            else:
                continue
            for name in sources:
                draft.put(name, atom, None)
        for name in sections if optional else ():
            for atom, by in draft.section(name).items():
                if signature_of(atom) == each.old.signature:
                    draft.put(name, atom, None)
                    draft.put(name, each.widened(atom, empty), by)
