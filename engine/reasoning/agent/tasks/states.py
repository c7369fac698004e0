"""The steps of a plan as the pack's atoms describe them, and the causes of their reopening in words."""

from __future__ import annotations

import dataclasses
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from engine import Atom, Explanation, Graph
from engine.reasoning.agent.tasks.premises import Premise
from engine.terms.values import Value, write_prose

COLUMNS = {
    "agenda_step": 3,
    "agenda_rests_on": 3,
    "agenda_after": 2,
    "agenda_finished": 3,
    "agenda_done": 1,
    "agenda_ready": 1,
    "agenda_waits": 2,
    "agenda_reopened": 2,
}
"""The predicates that make up the state of a plan. The first column of each is the step."""

_MOST_CAUSES = 3


@dataclass(frozen=True)
class StepState:
    id: str
    title: str
    status: Literal["ready", "blocked", "done", "reopened"]
    rests_on: list[str]
    after: list[str]
    waits_for: list[str]
    """What keeps it from being finished now."""
    note: str
    """What was said when it was last finished."""
    reason: str = ""
    """Why it has reopened."""
    stamp: int | None = field(default=None, compare=False)
    causes: tuple[Atom, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("stamp", "causes")}

    def __str__(self) -> str:
        waiting = self.waits_for and f"waits for {', '.join(self.waits_for)}"
        remark = self.reason or waiting
        return f"{self.status:<9}{self.id}: {self.title}" + (f"  ({remark})" if remark else "")


def facts_of(graph: Graph, name: str, columns: int) -> list[Atom]:
    rows = graph.query(f"{name}({', '.join(f'A{place}' for place in range(columns))})")
    return [Atom(name, *row.values()) for row in rows]


def plan_atoms(graph: Graph) -> list[Atom]:
    """As of one revision, whoever else is writing."""
    with graph.supposing():
        return [atom for name, columns in COLUMNS.items() for atom in facts_of(graph, name, columns)]


def read_states(atoms: Iterable[Atom]) -> dict[str, StepState]:
    """In the order of the plan, and without their `reason`."""
    rows: dict[tuple[str, str], list[tuple[Any, ...]]] = defaultdict(list)
    for atom in sorted(atom for atom in atoms if COLUMNS.get(atom.name) == len(atom.args)):
        rows[atom.name, write_prose(atom.args[0])].append(atom.args[1:])
    states = {}
    for _, id, title in sorted((row[0][1], id, row[0][0]) for (name, id), row in rows.items() if name == "agenda_step"):
        stamp, note = next(iter(rows["agenda_finished", id]), (None, ""))
        causes = tuple(cause for (cause,) in rows["agenda_reopened", id])
        states[id] = StepState(
            id,
            title,
            "done"
            if rows["agenda_done", id]
            else "reopened"
            if causes
            else "ready"
            if rows["agenda_ready", id]
            else "blocked",
            [str(Premise.of(pattern, wanted == "present")) for pattern, wanted in rows["agenda_rests_on", id]],
            [write_prose(earlier) for (earlier,) in rows["agenda_after", id]],
            [_awaited(what) for (what,) in rows["agenda_waits", id]],
            note,
            stamp=stamp,
            causes=causes,
        )
    return states


def _awaited(what: Atom) -> str:
    (subject,) = what.args
    return f"step {write_prose(subject)}" if what.name == "step" else str(Premise.of(subject, what.name == "missing"))


class Reasons:
    """Puts causes into words. A lost belief is traced once, since that derives two past states again."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._falls: dict[Atom, str] = {}

    def added_to(self, state: StepState) -> StepState:
        causes = sorted(state.causes, key=lambda cause: cause.name != "lost")
        words: list[str] = []
        for cause in causes[:_MOST_CAUSES]:
            # A new value for a key is a loss and a gain, and the loss names both.
            if cause.name != "gained" or not any(f"by {Premise.of(cause.args[0])}" in said for said in words):
                words.append(self._words(cause.name, cause.args[0]))
        more = [f"and {len(causes) - _MOST_CAUSES} more"] * (len(causes) > _MOST_CAUSES)
        return dataclasses.replace(state, reason="; ".join(words + more))

    def _words(self, cause: str, subject: Value) -> str:
        match cause:
            case "lost":
                atom = Premise.of(subject).pattern
                if atom not in self._falls:
                    self._falls[atom] = _fall(self._graph.why_fell(atom))
                return self._falls[atom]
            case "gained":
                return f"{Premise.of(subject)} holds, and the step was finished without it"
            case "missing":
                return f"{Premise.of(subject)} does not hold"
            case "unfinished":
                return f"it builds on {write_prose(subject)}, which is open"
            case "redone":
                return f"it builds on {write_prose(subject)}, which was finished anew"
        return write_prose(subject)


def _fall(tree: Explanation) -> str:
    if tree.kind != "fell":
        return f"{tree.text} does not hold"
    roots = []
    for step in tree.walk():
        if step.details.get("cause") in ("retracted", "superseded"):
            rival = step.children[0].text if step.children else None
            roots.append(f"{step.text} was superseded by {rival}" if rival else f"{step.text} was retracted")
        elif step.kind == "changed" or (step.kind == "failed" and step.note == "no longer holds"):
            blockers = [child.text for child in step.children if step.kind == "failed"]
            roots.append(f"{blockers[0]} came to hold" if blockers else f"{step.text} {step.note}")
    said = ", ".join(roots[:_MOST_CAUSES])
    if tree.details["cause"] not in ("retracted", "superseded"):
        said = f"{tree.text} no longer holds" + (f", as {said}" if said else "")
    return f"{said} in revision {tree.details['revision']}" + (f" ({m})" if (m := tree.details["message"]) else "")
