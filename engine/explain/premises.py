"""The steps for single premises, which proofs and why-nots share."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Protocol, TypeAlias

from engine.explain.captions import wording
from engine.explain.explanation import Explanation, Kind
from engine.explain.joins import Joins, Match, Tally
from engine.explain.terms import Env, Unbound, combinations, show
from engine.explain.world import World
from engine.externals.calls import Call
from engine.language import syntax as s
from engine.language.binding import Scope
from engine.terms.values import Value, read_value, write_prose

Cite: TypeAlias = Callable[[str], Explanation]
"""Gives the step for an atom that holds."""

MOST_MEMBERS = 20
"""How many of an aggregate's members are shown, unless the question says."""

_NEGATIONS = re.compile(r"^(not\s+)+")


class Prover(Protocol):
    """What a why-not needs of proofs. A failure cites atoms that hold, and the proof of `unmet` cites a failure."""

    world: World
    joins: Joins
    room: float

    def below(self) -> AbstractContextManager[None]: ...
    def step(self, atom: str) -> Explanation: ...
    def premises(self, found: Match, cite: Cite) -> list[Explanation]: ...
    def premise(self, found: Match, position: int, cite: Cite) -> list[Explanation]: ...
    def tallied(self, kind: Kind, literal: s.Node, tally: Tally, cite: Cite) -> Explanation: ...


def bindings(scope: Scope, env: Env, *more: s.Node | None) -> dict[str, Value]:
    names = [*scope.globals, *s.variables(*more)]
    return {name: read_value(env[name]) for name in names if name in env and not name.startswith(s.FRESH)}


def written(literal: s.Node, env: Env) -> str:
    """A premise in the author's variables. A failed `ensure` has turned its literal round, so the sign is ours."""
    if isinstance(literal, s.Aggregate):
        return "not " * literal.sign + _NEGATIONS.sub("", wording(literal.at))
    if isinstance(literal, s.Element | s.Theory):
        return wording(literal.at)
    return show(literal, {name: text for name, text in env.items() if name.startswith(s.FRESH)}, computed=False)


def compared(kind: Kind, literal: s.Comparison, env: Env) -> Explanation:
    step = Explanation(kind, written(literal, env), location=literal.at)
    forms = [show(literal, env, computed=False), show(literal, env)]
    if kind == "test" and literal.ops == ("=",):
        forms.pop()
    filled = ", that is ".join(form for form in dict.fromkeys(forms) if form != step.text)
    try:
        ranged = any(operation.op == ".." for operation in s.find(s.Operation, literal))
        step.details = {} if ranged else {"values": list(next(combinations(literal.terms, env), ()))}
    except Unbound:
        step.details = {}
    verdict = "holds" if kind == "test" else "is undefined" if step.details.get("values") == [] else "is false"
    step.note = verdict + (filled and f": {filled}")
    return step


def called(call: Call, text: str, literal: s.Node) -> Explanation:
    details: dict[str, Any] = {"name": call.name, "inputs": list(call.inputs), "rows": [list(row) for row in call.rows]}
    details |= {"model": call.model, "reply": call.reply, "version": call.version, "overridden": call.overridden}
    if call.name.startswith("llm."):
        details["prompt"] = write_prose(read_value(call.inputs[0]))
    note = "overridden" if call.overridden else f"answered by {call.model}" if call.model else "computed"
    return Explanation("call", text, note, location=literal.at, details=details)


def stamp(number: int, author: str, time: str) -> str:
    return f"(revision {number}, {author}, {time[:19].replace('T', ' ')})"
