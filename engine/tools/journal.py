"""The story of each call that has an effect: who approved it, when it started, and how it ended.

It is kept as notes in the ledger's record of calls. No fact can add to that, and no rollback or fork takes from it,
so an approval cannot be forged by a `tell`, or be used a second time.
"""

from __future__ import annotations

import datetime
import hashlib
import json
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from engine import Call, Graph, InputError, LedgerError
from engine.externals.calls import NOTE, Request
from engine.graph import internals
from engine.terms.values import read_value, write_value

_NAME = f"{NOTE}tool"
_FORMAT = "1"

Happening = Literal["waiting", "approved", "denied", "started", "done", "failed", "taken"]
"""`taken` follows `done` once a revision holds the output: from then on, the same request is a new call."""


class Event(NamedTuple):
    what: Happening
    time: str = ""
    by: str = ""
    """The person who decided."""
    key: str = ""
    """Which request made the call. Asked again, it gets the same output."""
    place: str = ""
    text: str = ""


@dataclass(frozen=True)
class Ticket:
    """A tool with its arguments, and all that has happened to calls of it."""

    tool: str
    arguments: str
    """As JSON."""
    scope: str = ""
    """The item of a run that makes the call. Equal calls of two items are two calls."""
    events: tuple[Event, ...] = ()

    @property
    def id(self) -> str:
        return digest(json.dumps([self.tool, self.arguments, self.scope]))

    @property
    def last(self) -> Event:
        return self.events[-1] if self.events else Event("taken")

    @property
    def status(self) -> str:
        return {"started": "in flight", "taken": "done"}.get(self.last.what, self.last.what)

    @property
    def open(self) -> bool:
        """Whether it needs a person."""
        return self.last.what in ("waiting", "started")

    def output_for(self, key: str) -> str | None:
        """What this request has been given before, if its call was made."""
        events = self.events if key else self.events[-1:]
        return next((event.text for event in events if event.what == "done" and event.key == key), None)

    def to_dict(self) -> dict[str, Any]:
        events = [{"what": e.what, "time": e.time, "by": e.by or None, "text": e.text or None} for e in self.events]
        call = {"tool": self.tool, "arguments": json.loads(self.arguments), "scope": self.scope or None}
        return {"ticket": self.id, "status": self.status, **call, "events": events}


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]


def _ticket(notes: Iterable[Call]) -> Ticket | None:
    """Each note says how many came before it. Of two that raced for a place, the first counts."""
    events: list[Event] = []
    call = None
    for note in notes:
        if note.version != _FORMAT:
            raise LedgerError(f"a note on a tool call has format {note.version}", hint="upgrade Tenet")
        entry = json.loads(str(read_value(note.rows[0][0])))
        if entry["number"] == len(events):
            events.append(Event(**entry["event"]))
            call = call or entry["call"]
    return Ticket(call[0], call[1], call[2], tuple(events)) if call else None


class Journal:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def _notes(self, id: str) -> list[Call]:
        return internals.record(self._graph).find_calls(Request(_NAME, (write_value(id),)))

    def ticket(self, tool: str, arguments: str, scope: str = "") -> Ticket:
        new = Ticket(tool, arguments, scope)
        return _ticket(self._notes(new.id)) or new

    def tickets(self) -> list[Ticket]:
        """All of them, in the order in which they first came up."""
        notes: dict[Request, list[Call]] = {}
        for note in reversed(self._graph.calls(notes=True)):
            if note.name == _NAME:
                notes.setdefault(note.request, []).append(note)
        return list(filter(None, map(_ticket, notes.values())))

    def add(self, ticket: Ticket, event: Event) -> Ticket | None:
        """Durable when it returns. None if another process has added to the ticket since it was read."""
        event = event._replace(time=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"))
        number = len(ticket.events)
        call = None if number else [ticket.tool, ticket.arguments, ticket.scope]
        entry = {"number": number, "call": call, "event": event._asdict(), "nonce": secrets.token_hex(8)}
        rows = ((write_value(json.dumps(entry)),),)
        note = Call(name=_NAME, inputs=(write_value(ticket.id),), rows=rows, kind="effectful", version=_FORMAT)
        internals.record(self._graph).record_calls([note])
        notes = self._notes(ticket.id)
        before = _ticket(notes[: notes.index(note)])
        if before and len(before.events) != number:
            return None
        return Ticket(ticket.tool, ticket.arguments, ticket.scope, (*ticket.events, event))

    def approve(self, id: str, by: str) -> Ticket:
        """Let the call be made once. For one that was in flight, that is once more."""
        return self._decide(id, "approved", by, ("waiting", "started", "denied"))

    def deny(self, id: str, by: str) -> Ticket:
        return self._decide(id, "denied", by, ("waiting", "started", "approved"))

    def confirm(self, id: str, by: str, output: str = "") -> Ticket:
        """Say that a call which was in flight did take effect, so that the work goes on without repeating it."""
        return self._decide(id, "done", by, ("started",), output)

    def _decide(self, id: str, what: Happening, by: str, after: tuple[Happening, ...], text: str = "") -> Ticket:
        if not (ticket := _ticket(self._notes(id))):
            raise InputError(f"there is no ticket {id}", hint="`tenet approvals list` shows them")
        last = ticket.last
        if last.what not in after:
            raise InputError(f"the call {id} is {ticket.status}", hint="`tenet approvals list` shows the open ones")
        if not (decided := self.add(ticket, Event(what, by=by, key=last.key, place=last.place, text=text))):
            raise InputError(f"the call {id} has changed meanwhile", hint="look at it again")
        return decided
