"""What the rules say of each piece, in words for people."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from engine.terms.numbers import Number
from engine.terms.values import Atom, Id, write_prose

if TYPE_CHECKING:
    from engine.graph import Graph

Status = Literal["done", "ready", "waiting", "failed", "blocked"]

_WORDS = {
    "cycle": "{} is in a cycle of needs",
    "unmet_need": "{} needs {}, which nothing gives",
    "name_taken": "{} is the name of both a piece and an input",
    "unknown_method": "{} uses the method {}, which is not in the stock",
    "wrong_count": "{} uses the method {}, which takes {} inputs",
    "too_deep": "{} would open a sub-plan too deep",
    "unreadable": "the reply is unreadable: {}",
    "refused": "the plan is refused: {}",
    "reported": "{}",
    "undefined": "{}({}, {}) has no value",
    "unknown_name": "the formula uses {}, which is none of its inputs",
    "ambiguous": "{} in its formula may or may not be the corrected input; state the problem anew",
    "unused": "no formula has the corrected input {}, which may still bear on them; state the problem anew",
    "untraced": "{} in its formula has no source, so it may rest on the corrected input; state the problem anew",
    "not_a_number": "{} is not a number",
}


@dataclass(frozen=True)
class PieceState:
    name: str
    """The name of a part is `parent.part`."""
    status: Status
    instruction: str
    uses: tuple[str, ...]
    """The inputs and pieces that its needs refer to."""
    value: Number | str | bool | None = None
    reason: str = ""
    """Why it has failed or is blocked."""
    prompt: str | None = None
    """All that a model or the caller is shown for it."""


def dotted(piece: Atom | str) -> str:
    return ".".join(map(dotted, piece.args)) if isinstance(piece, Atom) else str(piece)


def in_words(reason: Any) -> str:
    if isinstance(reason, Atom) and reason.name in _WORDS:
        return _WORDS[reason.name].format(*map(in_words, reason.args))
    return write_prose(reason)


def _blocking(origin: Atom | str, reason: Atom | str) -> str:
    if reason == "no_value":
        return f"{origin} has no value"
    if isinstance(reason, Atom) and reason.name == "withdrawn":
        return f"{origin} was withdrawn: {reason.args[0]}"
    return in_words(reason) if origin == "main" else f"{dotted(origin)} failed: {in_words(reason)}"


def _grouped(pairs: Iterable[tuple[Any, str]]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = defaultdict(list)
    for piece, text in pairs:
        groups[dotted(piece)].append(text)
    return groups


def read_states(graph: Graph) -> dict[str, PieceState]:
    """Every piece, after those that it uses."""
    query = graph.query
    values = {dotted(row["P"]): row["V"] for row in query("product(P, V)")}
    prompts = {dotted(row["P"]): row["T"] for row in query("piece_prompt(P, T)")}
    ready = {dotted(row["P"]) for row in query("piece_ready(P, _)")}
    failed = _grouped((row["P"], in_words(row["R"])) for row in query("piece_failed(P, R)"))
    blocked = _grouped((row["P"], _blocking(row["O"], row["R"])) for row in query("piece_blocked(P, O, R)"))
    needs = sorted(query("piece_uses(P, K, _, S)"), key=lambda row: row["K"])
    copied = query("piece_copies(P, _, S)")
    uses = _grouped((row["P"], dotted(row["S"])) for row in (*needs, *query("piece_traced(P, _, S, _)"), *copied))
    parts = _grouped((row["Plan"], dotted(row["P"])) for row in query("piece_in(P, Plan, _)"))
    instructions = {dotted(row["P"]): row["I"] for row in query("piece(P, _, I, _)")}

    def state(name: str) -> PieceState:
        tests: dict[Status, Any] = {"done": values, "failed": failed, "blocked": blocked, "ready": ready}
        status: Status = next((status for status, names in tests.items() if name in names), "waiting")
        value = values.get(name)
        reason = "; ".join(failed.get(name) or blocked.get(name, ()))
        value = value == "true" if isinstance(value, Id) else value
        return PieceState(
            name, status, instructions[name], tuple(dict.fromkeys(uses[name])), value, reason, prompts.get(name)
        )

    states: dict[str, PieceState] = {}
    stack = [(name, False) for name in reversed(instructions)]
    seen = set()
    while stack:
        name, after_sources = stack.pop()
        if after_sources:
            states[name] = state(name)
        elif name in instructions and name not in seen:
            seen.add(name)
            stack += [(name, True), *((source, False) for source in reversed(uses[name] + parts[name]))]
    return states
