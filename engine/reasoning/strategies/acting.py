"""Tools for a strategy that uses the tool-requests pack: a calculator, and those of the caller's Toolbox."""

from __future__ import annotations

import json
from collections.abc import Callable

from engine import Atom, EngineError, Graph, Id, InputError
from engine.reasoning.strategies.planner.formulas import read_formula, value_of
from engine.terms.arithmetic import Refused, Undefined
from engine.terms.records import object_schema
from engine.terms.values import Value, write_prose
from engine.tools import Tool, Toolbox
from engine.tools.tool import read_arguments

CALCULATOR = Tool(
    "calculate",
    "Work out arithmetic exactly, such as (3 + 4) * 12.5.",
    {"type": "object", "properties": {"expression": {"type": "string"}}, "required": ["expression"]},
)
_PLAIN = ("string", "integer", "number", "boolean", "array", "object")


def tool_facts(toolbox: Toolbox) -> list[Atom]:
    """Without the run, which is to be their first argument."""
    tools = [CALCULATOR, *toolbox.describe()]
    calls = [object_schema({tool.name: _arguments(tool)}) for tool in tools]
    listed = (Atom("reason_tool", n, str(tool)) for n, tool in enumerate(tools, 1))
    return [*listed, Atom("reason_tool_schema", json.dumps({"anyOf": calls}))]


def _arguments(tool: Tool) -> dict[str, object]:
    """Their names and plain types. The tool checks the rest, of which a back end may not know every keyword."""
    given = tool.arguments.get("properties", {})
    kinds = {name: kind.get("type") if isinstance(kind, dict) else None for name, kind in given.items()}
    required = [name for name in given if name in tool.arguments.get("required", ())]
    plain = {name: {"type": kind} if kind in _PLAIN else {} for name, kind in kinds.items()}
    return object_schema(plain, required) if given else {"type": "object"}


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
        return Id("done"), write_prose(value_of(read_formula(str(given["expression"]))))
    except (EngineError, Refused, Undefined, ArithmeticError, ValueError) as error:
        return Id("failed"), f"the calculation failed: {error.message if isinstance(error, EngineError) else error}"
