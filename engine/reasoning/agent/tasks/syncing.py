"""What a host must do to its own list of tasks to make it match the plan."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from engine import Atom, Graph, InputError
from engine.graph.retrying import on_newest
from engine.reasoning.agent.tasks.states import COLUMNS, Reasons, StepState, facts_of, plan_atoms, read_states

Op: TypeAlias = Literal["create", "update", "complete", "reopen", "delete"]

_MARK = "agenda_synced"
_LONGEST_HOST = 200
_LONG_AGO = 200
"""A mark that lies this many revisions back is renewed even without a delta, so that it stays quick to find."""


@dataclass(frozen=True)
class Delta:
    op: Op
    step: StepState
    """As it is now, or as it last was if it is deleted."""

    def to_dict(self) -> dict[str, Any]:
        return {"op": self.op, **self.step.to_dict()}

    def __str__(self) -> str:
        step = self.step
        return f"{self.op:<9}{step.id}: {step.title}  ({step.reason or step.status})"


@dataclass(frozen=True)
class Sync:
    host: str
    deltas: list[Delta]
    since: int
    revision: int
    """The deltas lead from the plan of revision `since` to the plan of this one."""

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "deltas": [delta.to_dict() for delta in self.deltas]}

    def __str__(self) -> str:
        return "\n".join(map(str, self.deltas))


def plan_sync(graph: Graph, host: str = "default", *, since: int | None = None) -> Sync:
    """The net deltas since this host last asked, or since a revision: 0 gives the whole plan."""
    if not host.strip() or len(host) > _LONGEST_HOST:
        raise InputError(f"a host's name has 1 to {_LONGEST_HOST} characters")

    def answer(revision: int) -> Sync:
        start, distance = _last_asked(graph, host) if since is None else (since, 0)
        now, change = plan_atoms(graph), graph.diff(start, revision)
        added, removed = ([atom for atom in side if atom.name in COLUMNS] for side in (change.added, change.removed))
        before, after = read_states({*now} - {*added} | {*removed}), read_states(now)
        reasons = Reasons(graph)
        deltas = [Delta("delete", old) for id, old in before.items() if id not in after]
        deltas += [Delta(op, reasons.added_to(new)) for id, new in after.items() for op in _ops(before.get(id), new)]
        with graph.transaction(f"sync the plan with {host}", on=revision):
            if deltas or distance > _LONG_AGO or (since is not None and (before or after)):
                graph.retract([mark for mark in facts_of(graph, _MARK, 2) if mark.args[0] == host])
                graph.tell(Atom(_MARK, host, revision), source="plan")
        return Sync(host, deltas, start, revision)

    return on_newest(graph, answer)


def _ops(old: StepState | None, new: StepState) -> Iterator[Op]:
    if old is None:
        yield "create"
        if new.status == "done":
            yield "complete"
    elif new.status == "done" and old.status != "done":
        yield from _edits(old, new)
        yield "complete"
    elif (old.status == "done" and new.status != "done") or (new.status == "reopened" and new.stamp != old.stamp):
        yield from _edits(old, new)
        yield "reopen"
    elif old != new:
        yield "update"


def _edits(old: StepState, new: StepState) -> Iterator[Op]:
    if dataclasses.replace(old, title=new.title, rests_on=new.rests_on, after=new.after) != old:
        yield "update"


def _last_asked(graph: Graph, host: str) -> tuple[int, int]:
    """The revision that the host last saw, and how many came since.

    It is read from the log and not from the beliefs, since a rollback does not undo what a host was told. A mark that a
    rollback or a merge brought back does not name the revision just before its own.
    """
    size = 16
    while True:
        changes = graph.log(size)
        for distance, (change, previous) in enumerate(itertools.pairwise(changes)):
            if change.message.startswith("sync the plan") and Atom(_MARK, host, previous.revision) in change.told:
                return previous.revision or 0, distance
        if len(changes) < size:
            return 0, len(changes)
        size *= 8
