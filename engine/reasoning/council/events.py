"""What a revision did to the council, read from the ledger's log."""

from __future__ import annotations

from collections.abc import Iterator

from engine import Change
from engine.reasoning.council.record import label
from engine.reasoning.council.results import Event
from engine.reasoning.council.words import clip
from engine.terms.values import Value

_SUMMARISED = "question position claim forecast status validity verdict leads grade score error dissent authority"
_WATCHED = frozenset(f"council_{name}" for name in _SUMMARISED.split())


def touched(change: Change) -> set[Value]:
    """The deliberations whose entries in the index are out of date."""
    return {atom.args[0] for atom in (*change.added, *change.removed) if atom.name in _WATCHED and atom.args}


def events(change: Change) -> Iterator[tuple[Value, Event]]:
    """Each change of a grade or a status, with its deliberation."""
    states: dict[tuple[Value, str], list[str | None]] = {}
    reasons = {}
    for side, atoms in enumerate((change.removed, change.added)):
        for atom in atoms:
            match atom.name, atom.args:
                case "council_status", (d, status) if status != "sitting":
                    states.setdefault((d, label(d)), [None, None])[side] = label(status)
                case "council_grade", (d, seat, outcome, day, by, evidence):
                    subject = f"{label(d)}/{label(seat)}"
                    states.setdefault((d, subject), [None, None])[side] = label(outcome)
                    if side:
                        reasons[subject] = f"graded by {by} on {day}: {evidence}"
    cause = _cause(change) if states else ""
    for (d, subject), (before, after) in states.items():
        because = reasons.get(subject, cause)
        yield d, Event(change.revision or 0, change.time, change.author, subject, before, after, because)


def _cause(change: Change) -> str:
    if change.message:
        return change.message
    edits = [f"edited {name}" for name in change.rules]
    edits += [f"retracted {atom}" for atom in change.retracted[:3]] + [f"told {atom}" for atom in change.told[:3]]
    return "; ".join(clip(edit, 200) for edit in edits)
