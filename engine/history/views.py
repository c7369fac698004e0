"""The view of any revision, from a stored or a live one and what the history says has changed. Nothing is derived."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from engine.history.sections import RULES
from engine.ledger import Edits, Ledger, Revision
from engine.terms.columns import by_signature
from engine.terms.values import RESERVED
from engine.view.storage import Storage
from engine.view.table import Table
from engine.view.view import Changed, View

DECLARATIONS = "declarations"
"""The note that has each module's text without its rules, and an empty key to say that it is complete."""


class Way(NamedTuple):
    """What leads from one revision to another."""

    edits: Edits
    added: list[str]
    removed: list[str]


def combined(all_edits: Iterable[Edits]) -> Edits:
    result: Edits = {}
    for edits in all_edits:
        for name, changes in edits.items():
            result.setdefault(name, {}).update(changes)
    return result


def net_change(undo: Sequence[Revision], redo: Sequence[Revision]) -> tuple[list[str], list[str]]:
    """The beliefs that come and go when some revisions are undone and others then made."""
    added: set[str] = set()
    removed: set[str] = set()
    for came, went in [*((each.removed, each.added) for each in undo), *((each.added, each.removed) for each in redo)]:
        for atoms, here, there in ((set(came), added, removed), (set(went), removed, added)):
            here |= atoms - there
            there -= atoms
    return sorted(added), sorted(removed)


def way_between(ledger: Ledger, old: int, new: int) -> Way:
    """The edits set each key that a revision on the way has touched, whether or not it differs."""
    undo, redo = ledger.path_between(old, new)
    edits = combined(revision.edits for revision in [*undo, *redo])
    if undo:  # A revision does not say what its edits replaced.
        state = ledger.state(new)
        edits = {name: {key: state.get(name, {}).get(key) for key in keys} for name, keys in edits.items()}
    return Way(edits, *net_change(undo, redo))


def apply_record(view: View, edits: Mapping[str, Mapping[str, object]], added: list[str], removed: list[str]) -> None:
    """The history has no helpers and no ranks, so the view loses those, and the notes that vouch for them."""
    view.edit(edits)
    came, went = by_signature(added), by_signature(removed)
    for signature in came.keys() | went.keys():
        view.change(view.beliefs, signature, Changed(came.get(signature, []), went.get(signature, [])))
    for name in [name for name in view.beliefs if name.startswith(RESERVED)]:
        view.replace(view.beliefs, Table(name))
    for name in [name for name in view.notes if name != DECLARATIONS or RULES in edits]:
        view.replace(view.notes, Table(name))


def view_at(ledger: Ledger, storage: Storage, revision: int, near: tuple[View, int] | None = None) -> View:
    """`near` is a view that may be used up, with its revision."""
    if near and near[1] == revision:
        return near[0]
    with ledger.reading():
        if view := storage.read(revision):
            return view
        start = near[1] if near else storage.nearest(revision)
        view = near[0] if near else storage.read(start)
        if view is None:
            view, start = View(), 0
        apply_record(view, *way_between(ledger, start, revision))
    view.settle()
    view.stored = False
    return view
