"""What is put to the council."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from engine import ExternalError, Id, InputError
from engine.limits import MAX_COUNCIL_TEXT
from engine.reasoning.council.seats import MAX_SEATS, Seat, read_seats
from engine.terms.replies import read_constant
from engine.terms.values import write_string

MAX_TEXT = MAX_COUNCIL_TEXT
MAX_ITEMS = 20


def checked(text: str, what: str) -> str:
    """Without white space at its ends."""
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"{what} is empty", hint="write it in words")
    if len(text) > MAX_TEXT:
        raise InputError(f"{what} is longer than {MAX_TEXT:,} characters", hint="shorten it")
    write_string(text)
    return text.strip()


def _listed(texts: Sequence[str], what: str) -> list[str]:
    listed = [texts] if isinstance(texts, str) else texts
    if len(listed) > MAX_ITEMS:
        raise InputError(f"{what} can be given at most {MAX_ITEMS} times", hint="keep those that matter most")
    return list(dict.fromkeys(checked(text, what) for text in listed))


@dataclass
class Matter:
    question: str
    facts: Sequence[str] = ()
    """Sentences that are given with the question, and become evidence."""
    evidence: Sequence[str] = ()
    """Atoms that the ledger believes. Without any, those that are closest to the question are offered."""
    options: Sequence[str] = ()
    """The positions. Without any, a seat frames the question."""
    seats: Sequence[Seat] = field(default_factory=read_seats)
    profile: str | None = None
    quorum: int | None = None
    """By default, more than half of the seats."""
    judge: str | None = None
    """On whom the forecasts wait, once they are due."""

    def __post_init__(self) -> None:
        self.question = checked(self.question, "the question")
        self.facts = _listed(self.facts, "a fact")
        self.evidence = _listed(self.evidence, "a belief")
        self.options = _listed(self.options, "an option")
        self.profile = checked(self.profile, "the profile") if self.profile and self.profile.strip() else None
        self.judge = None if self.judge is None else checked(self.judge, "the judge's name")
        if len(self.options) == 1:
            raise InputError("one option is no choice", hint="give two or more, or none to let the council frame them")
        if not 0 < len({seat.name for seat in self.seats}) == len(self.seats) <= MAX_SEATS:
            raise InputError(f"a council has 1 to {MAX_SEATS} seats, each with a name of its own")
        if self.quorum is not None and not 1 <= self.quorum <= len(self.seats):
            raise InputError(f"the quorum must be from 1 to {len(self.seats)}, the number of seats")

    def require_models(self, roles: Collection[str]) -> None:
        """Refuse, before anything is on record, a bench on which a seat has no model."""
        if "default" not in roles and (seat := next((s.name for s in self.seats if s.name not in roles), None)):
            hint = f"name one with --llm SPEC or --llm {seat}=SPEC, or choose a smaller bench"
            raise ExternalError(f"no model is named for the seat {seat}", hint=hint)

    @property
    def positions(self) -> dict[Id, str]:
        """Each option under its own name if all are short names, and else under a letter."""
        names = [read_constant(option) for option in self.options]
        usable = [name for name in names if name and len(name) <= 24 and name != "abstain"]
        if len(set(usable)) < len(names):
            usable = [Id(chr(ord("a") + number)) for number in range(len(names))]
        return dict(zip(usable, self.options, strict=True))

    @property
    def digest(self) -> str:
        """Tells whether a deliberation to resume or replay was on the same matter."""
        parts = [self.question, self.facts, self.evidence, self.options, self.seats, self.profile, self.quorum]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
