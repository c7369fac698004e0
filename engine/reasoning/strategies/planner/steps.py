"""From the record in which a model gives a plan to its pieces."""

from __future__ import annotations

import contextlib
import dataclasses
import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from engine.errors import EngineError
from engine.reasoning.numeric.steps import WorkedSolution, read_solution
from engine.reasoning.strategies.planner.formulas import numbers_in, read_formula, value_of
from engine.reasoning.strategies.planner.pieces import Piece, plan_items, written_plan
from engine.terms.arithmetic import Refused, Undefined
from engine.terms.numbers import Number
from engine.terms.values import Atom, Id, write_prose

_NAME = re.compile(r"(?<![\w.])[a-z]\w*\b(?! *\()")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_NO_VALUE = EngineError, Refused, Undefined, ArithmeticError, ValueError
_RESERVED = ("main", "not")


def _formula(name: str, text: str, instruction: str = "") -> Piece:
    """Where a formula calls no function, a comma can only part thousands."""
    return Piece(name, instruction, formula=text if re.search(r"[a-z] *\(", text) else _THOUSANDS.sub("", text))


def _pieces(plan: Atom) -> Iterator[Piece]:
    match plan:
        case Atom("solution" | "formulas", (*_, tuple(steps), str(answer))):
            yield from (_formula(*step.args) for step in steps)
            yield _formula("answer", answer)
        case Atom("plan", (_, tuple(steps))):
            for task, name, method, uses in (step.args for step in steps):
                needs = tuple(dict.fromkeys(_NAME.findall(uses)))
                yield (
                    _formula(name, uses, task) if method == "formula" else Piece(name, task, needs, method=str(method))
                )


def _uses(piece: Piece) -> Sequence[str]:
    return _NAME.findall(piece.formula) if piece.formula else piece.needs


def _apart(pieces: Sequence[Piece]) -> Iterator[Piece]:
    """A name that is given again, as in `total = total * 2`, means the latest piece of that name."""
    taken, latest = {*_RESERVED, *(piece.name for piece in pieces)}, dict[str, str]()
    for piece in pieces:
        name, number = piece.name, 1
        while name in taken and (piece.name in latest or piece.name in _RESERVED):
            name = f"{piece.name}_{(number := number + 1)}"
        formula = piece.formula and _NAME.sub(lambda found: latest.get(found[0], found[0]), piece.formula)
        needs = tuple(latest.get(need, need) for need in piece.needs)
        yield dataclasses.replace(piece, name=name, formula=formula, needs=needs)
        latest[piece.name] = name
        taken.add(name)


def _copies(pieces: Iterable[Piece], values: dict[str, Number]) -> Iterator[tuple[str, Number, str]]:
    """Each number in a formula that is the result of an earlier piece, as the 20 in `monday = 25 * 0.8; 20 + 2`.

    `values` gains the results.
    """
    results: dict[Number, str] = {}
    for piece in pieces:
        with contextlib.suppress(*_NO_VALUE):
            formula = read_formula(piece.formula or "")
            yield from ((piece.name, x, results[x]) for x in dict.fromkeys(numbers_in(formula)) if x in results)
            values[piece.name] = value_of(formula, values)
            results |= {values[piece.name]: piece.name} if formula.name == "apply" else {}


def _needed(pieces: Sequence[Piece], copies: Sequence[tuple[str, Number, str]]) -> list[Piece]:
    """Those that the last one rests on. A false start that the model gave up is no flaw."""
    uses = {piece.name: [*_uses(piece), *(of for name, _, of in copies if name == piece.name)] for piece in pieces}
    needed = [*uses][-1:]
    for name in needed:
        needed += [use for use in dict.fromkeys(uses.get(name, ())) if use not in needed]
    return [piece for piece in pieces if piece.name in needed]


def _is_written_as(value: Number, stated: Number) -> bool:
    """Prose may round a fraction, give it as a percentage, or say "a fall of"."""
    readings = {abs(Fraction(value)) * scale for scale in (1, 100)}
    return any(
        abs(x - abs(Fraction(stated))) <= (0 if x == int(x) else max(x / 200, Fraction(1, 200))) for x in readings
    )


def _reworked(working: WorkedSolution) -> Number | None:
    """What its answer would be if each of its calculations were right."""
    results: list[Number] = []
    meant: dict[object, Number] = {}
    with contextlib.suppress(*_NO_VALUE):
        for step in () if working.is_program else working.steps:
            left, right = (
                Atom("number", meant.get(each.value, each.value) if each.step is None else results[each.step])
                for each in step.operands
            )
            results.append(value_of(Atom("apply", Id(step.operation), left, right)))
            meant |= {} if step.claimed is None else {step.claimed: results[-1]}
    return meant.get(working.answer)


def written_steps(plan: Atom, working: str) -> list[Atom]:
    """`&planner.steps`: as `&planner.plan`, from a record, and with `copies(Name, X, Earlier)`."""
    if plan.name == "text":
        return written_plan(plan.args[0])
    if not (pieces := list(_apart(list(_pieces(plan))))):
        return [Atom("unreadable", "it has no step")]
    values: dict[str, Number] = {}
    copies = [] if plan.name == "plan" else list(_copies(pieces, values))
    value, solution = values.get(pieces[-1].name), read_solution(working)
    stated = solution.answer
    if (
        value is not None
        and isinstance(stated, Fraction)
        and not (_is_written_as(value, stated) or value == _reworked(solution))
    ):
        return [Atom("unreadable", f"its formulas give {write_prose(value)}, and its working {write_prose(stated)}")]
    noted = (Atom("copies", Id(name), number, Id(earlier)) for name, number, earlier in copies)
    return [*plan_items(lambda: _needed(pieces, copies)), *noted]
