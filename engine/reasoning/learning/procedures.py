"""Solved sub-graphs as steps: a name, and the formula that writes it."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from engine.errors import InputError
from engine.reasoning.strategies.planner.formulas import checked_name, names_in, read_formula
from engine.reasoning.strategies.planner.pieces import read_plan
from engine.reasoning.strategies.planner.states import dotted
from engine.terms.numbers import Number, write_number
from engine.terms.values import Atom, Id

if TYPE_CHECKING:
    from engine.reasoning.strategies.planner import Planner

Procedure = dict[Id, Atom]

_MAX_STEPS = 50
_MAX_TERMS = 200
_SIGNS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "power": "^"}
_CONDITION = re.compile(r"\s*(\w+)\s*(<=|>=|<|>|=)(.+)", re.DOTALL)


def _apply(operation: Id, left: Atom, right: Atom) -> Atom:
    """`a * b` and `b * a` are one step, so that each supports the same method."""
    if operation in ("add", "multiply", "min", "max"):
        left, right = sorted((left, right), key=str)
    elif operation not in _SIGNS:
        raise InputError(
            "a step gives a number, and cannot " + ("compare" if operation == "greater" else f"use {operation}")
        )
    return Atom("apply", operation, left, right)


def _canonical(formula: Atom) -> Atom:
    if formula.name != "apply":
        return formula
    operation, left, right = formula.args
    return _apply(operation, _canonical(left), _canonical(right))


def write_formula(formula: Atom, inner: bool = False) -> str:
    if formula.name != "apply":
        return str(formula.args[0]) if formula.name == "name" else write_number(formula.args[0])
    operation, *terms = formula.args
    if operation not in _SIGNS:
        return f"{operation}({', '.join(map(write_formula, terms))})"
    text = f" {_SIGNS[operation]} ".join(write_formula(term, inner=True) for term in terms)
    return f"({text})" if inner else text


def read_condition(text: str) -> tuple[Id, str, Atom]:
    if not (found := _CONDITION.fullmatch(text)):
        hint = "write a name, one of < <= = >= >, and a formula: `total >= net`"
        raise InputError(f"{text!r} is not a postcondition", hint=hint)
    return checked_name(found[1]), found[2], _canonical(read_formula(found[3].strip()))


def written_steps(text: str, inputs: Collection[str], goal: str) -> Procedure:
    """The steps that lead to the goal, in a plan of `name = formula` lines. A line that restates an input is left."""
    steps: Procedure = {}
    for piece in read_plan(text):
        if piece.formula is None or piece.name in inputs:
            continue
        if piece.name in steps:
            raise InputError(f"it works out {piece.name} twice")
        formula = _canonical(read_formula(piece.formula))
        if unknown := [name for name in names_in(formula) if name not in inputs and name not in steps]:
            raise InputError(f"it uses {unknown[0]}, which is no input and no earlier step")
        steps[checked_name(piece.name)] = formula
    if goal not in steps:
        raise InputError(f"it does not work out {goal}")
    if len(steps) > _MAX_STEPS:
        raise InputError(f"it has more than {_MAX_STEPS} steps")
    needed = {goal}
    for name in reversed(steps):
        needed.update(names_in(steps[name]) if name in needed else ())
    return {name: formula for name, formula in steps.items() if name in needed}


def solved_steps(planner: Planner) -> tuple[dict[str, Number], Procedure]:
    """The numbers that a plan was given, and its finished pieces of arithmetic. A sub-plan becomes one formula.

    A number that a model or the driver gave as a piece's answer counts as an input: nothing shows how it was found.
    """
    query = planner.graph.query
    numbers = {dotted(row["P"]): row["X"] for row in query("product_number(P, X)")}
    formulas = {dotted(row["P"]): row["F"] for row in query("piece_formula(P, F)")}
    sources = {(dotted(row["P"]), row["N"]): dotted(row["S"]) for row in query("piece_uses(P, _, N, S)")}
    results = {dotted(row["P"]): f"{dotted(row['P'])}.{row['N']}" for row in query("plan_result(P, N)")}
    terms = 0

    def written(piece: str) -> Atom:
        if piece in results:
            return written(results[piece])
        if piece not in formulas:
            raise InputError(f"{piece} is no formula")
        return inlined(piece, formulas[piece])

    def inlined(piece: str, term: Atom) -> Atom:
        nonlocal terms
        if (terms := terms + 1) > _MAX_TERMS:
            raise InputError(f"{piece} is too long as one formula")
        if term.name == "apply":
            return _apply(term.args[0], inlined(piece, term.args[1]), inlined(piece, term.args[2]))
        if term.name == "number":
            return term
        source = sources[piece, term.args[0]]
        return written(source) if "." in source else Atom("name", Id(source))

    inputs, steps = {}, Procedure()
    for name in (name for name in numbers if "." not in name):
        try:
            terms = 0
            steps[Id(name)] = written(name)
        except InputError:
            inputs[name] = numbers[name]
    return inputs, steps
