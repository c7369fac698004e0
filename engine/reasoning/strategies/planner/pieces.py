"""Pieces as Python values, as lines of text, and as the terms that the rules read."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass

from engine.errors import InputError
from engine.reasoning.strategies.planner.formulas import checked_name, names_in, read_formula
from engine.terms.values import Atom, Id

_MAX_WRITTEN = 500
_LINE = re.compile(
    r"(?:[-*] +|[0-9]+[.)] +)?(?P<name>\w+) *(?:= *(?P<formula>[^#]+)(?:# *(?P<note>.*))?"
    r"|\((?P<needs>[\w, ]*)\) *(?P<method>\w*) *(?:: *(?P<instruction>.*))?)"
)
_ATTEMPT = re.compile(r"(?:[-*] +|[0-9]+[.)] +)?(?:[\w ]+=|\w+\()")


@dataclass(frozen=True)
class Piece:
    """One step of a plan. Its product goes by its name. `formula` or `parts` take the place of `method`."""

    name: str
    instruction: str = ""
    needs: Sequence[str] = ()
    _: KW_ONLY
    method: str = "text"
    """`text`, `number`, `bool`, `calculation`, `formulas`, `plan`, `host`, or the name of a stock method."""
    formula: str | None = None
    """Its names count as needs."""
    parts: Sequence[Piece] = ()
    """A sub-plan, whose last piece gives the product."""


def read_plan(text: str) -> list[Piece]:
    """A piece for each line of the form `name = formula` or `name(needs) method: instruction`. Other talk is left."""
    pieces = []
    for number, written in enumerate(text.splitlines(), 1):
        line = written.replace("`", "").strip()
        if not (found := _LINE.fullmatch(line)):
            if _ATTEMPT.match(line):
                raise InputError(f"line {number} is neither `name = formula` nor `name(needs) method: instruction`")
        elif found["formula"]:
            pieces.append(Piece(found["name"], found["note"] or "", formula=found["formula"].strip()))
        else:
            needs = tuple(found["needs"].replace(",", " ").split())
            pieces.append(Piece(found["name"], found["instruction"] or "", needs, method=found["method"] or "text"))
    if not pieces:
        raise InputError("no line is `name = formula` or `name(needs) method: instruction`")
    return pieces


def _method(piece: Piece) -> Atom | Id:
    if piece.formula is not None and piece.parts:
        raise InputError(f"the piece {piece.name} has both a formula and parts")
    if piece.formula is not None:
        return Atom("formula", read_formula(piece.formula))
    if piece.parts:
        return Id("parts")
    if piece.method in ("calculation", "formulas", "plan", "host"):
        return Id(piece.method)
    return Atom("ask" if piece.method in ("text", "number", "bool") else "stock", checked_name(piece.method))


def _items(pieces: Sequence[Piece]) -> Iterator[Atom]:
    for name, count in Counter(piece.name for piece in pieces).items():
        if count > 1:
            raise InputError(f"{count} pieces are called {name}")
    for piece in pieces:
        name, method = checked_name(piece.name), _method(piece)
        needs = [piece.needs] if isinstance(piece.needs, str) else list(piece.needs)
        if isinstance(method, Atom) and method.name == "formula":
            needs = list(dict.fromkeys([*needs, *names_in(method.args[0])]))
        yield Atom("piece", name, method, piece.instruction, len(needs))
        yield from (Atom("need", name, position, checked_name(need)) for position, need in enumerate(needs, 1))


def piece_id(plan: Atom | Id, name: str) -> Atom | Id:
    return checked_name(name) if plan == "main" else Atom("part", plan, checked_name(name))


def plan_facts(pieces: Sequence[Piece], plan: Atom | Id) -> Iterator[Atom]:
    yield from (Atom(f"plan_{item.name}", plan, *item.args) for item in _items(pieces))
    for piece in pieces:
        if piece.parts:
            parent = piece_id(plan, piece.name)
            yield from plan_facts(piece.parts, parent)
            yield Atom("plan_result", parent, Id(piece.parts[-1].name))


def plan_items(read: Callable[[], Sequence[Piece]]) -> list[Atom]:
    """The pieces, needs and result of a plan, or why it is unreadable."""
    try:
        if len(pieces := read()) > _MAX_WRITTEN:
            raise InputError(f"it has more than {_MAX_WRITTEN} pieces")
        return [*_items(pieces), Atom("result", Id(pieces[-1].name))]
    except InputError as error:
        return [Atom("unreadable", error.message)]


def written_plan(text: str) -> list[Atom]:
    """`&planner.plan`: the items of a plan in lines."""
    return plan_items(lambda: read_plan(text))


def written_formula(text: str) -> Atom:
    """`&planner.formula`: the formula on the last line of a reply, after any `name =`, or why it is unreadable."""
    lines = [line for line in text.replace("`", "").splitlines() if line.strip()] or [""]
    try:
        return Atom("formula", read_formula(lines[-1].rpartition("=")[2].strip().removesuffix(".")))
    except InputError as error:
        return Atom("unreadable", error.message)
