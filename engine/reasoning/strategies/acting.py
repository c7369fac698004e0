"""Tools for a strategy that uses the tool-requests pack: a calculator, and those of the caller's Toolbox."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from engine import Atom, EngineError, Graph, Id, InputError
from engine.reasoning.strategies.planner.formulas import read_formula
from engine.terms.arithmetic import Refused, Undefined, calculate, operation_name
from engine.terms.numbers import Number
from engine.terms.reals import power
from engine.terms.values import Value, write_prose
from engine.tools import Tool, Toolbox
from engine.tools.tool import read_arguments

CALCULATOR = Tool(
    "calculate",
    "Work out arithmetic exactly, such as (3 + 4) * 12.5.",
    {"type": "object", "properties": {"expression": {"type": "string"}}, "required": ["expression"]},
)
_SIGNS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/"}
_FUNCTIONS: dict[str, Callable[[Number, Number], Number]] = {"min": min, "max": max, "power": power}


def tool_facts(toolbox: Toolbox) -> list[Atom]:
    """Without the run, which is to be their first argument."""
    return [Atom("reason_tool", n, str(tool)) for n, tool in enumerate([CALCULATOR, *toolbox.describe()], 1)]


def serve_tools(graph: Graph, toolbox: Toolbox, only: Callable[[Value], bool]) -> int:
    """Settle the calls that are due, and return their number."""
    due = graph.query("tool_due(Id, Tool, Arguments)")
    sums = [row for row in due if only(row["Id"]) and row["Tool"] == CALCULATOR.name]
    for row in sums:
        asked = Atom("asked", row["Tool"]), Atom("asked", row["Arguments"])
        fact = Atom("tool_served", row["Id"], *asked, *_calculated(row["Arguments"]))
        graph.tell(fact, source="tools", message="calculate")
    return len(sums) or toolbox.serve(graph, only)


def _calculated(arguments: Value) -> tuple[Id, str]:
    try:
        if "expression" not in (given := read_arguments(arguments)):
            raise InputError('it takes {"expression": "..."}')
        return Id("done"), write_prose(_value(read_formula(str(given["expression"]))))
    except (EngineError, Refused, Undefined, ArithmeticError, ValueError) as error:
        return Id("failed"), f"the calculation failed: {error.message if isinstance(error, EngineError) else error}"


def _value(formula: Atom) -> Number:
    match formula:
        case Atom("number", (int() | Fraction() as number,)):
            return number
        case Atom("apply", (name, left, right)) if name in _FUNCTIONS:
            return _FUNCTIONS[name](_value(left), _value(right))
        case Atom("apply", (name, left, right)) if name in _SIGNS:
            return calculate(operation_name(_SIGNS[name], 2, exact=True), _value(left), _value(right))
    raise InputError("it takes only numbers, + - * / ^, brackets, sum, average, min and max")
