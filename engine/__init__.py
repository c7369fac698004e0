"""Tenet: typed facts and rules, with beliefs that follow their premises."""

import importlib
from typing import TYPE_CHECKING

from engine import aliases

if TYPE_CHECKING:
    from engine.errors import ConstraintError, EngineError, ExternalError, InputError, LedgerError, LimitError
    from engine.explain import Explanation, Repair, Repairs
    from engine.externals.calls import Call
    from engine.externals.model import Completion, Model, Question, ScriptedModel
    from engine.graph import Graph
    from engine.graph.asynchronous import AsyncGraph
    from engine.graph.subscribers import Matches
    from engine.history.change import Change
    from engine.history.impact import Impact
    from engine.history.travel import MergeError
    from engine.limits import Limits
    from engine.solver.options import SolverOptions
    from engine.solver.solution import Solution
    from engine.terms.values import Atom, Id

aliases.install()

# Imported on first use, so that the worker process and `--help` load only what they need.
_HOMES = {
    "externals.calls": ["Call"],
    "errors": ["ConstraintError", "EngineError", "ExternalError", "InputError", "LedgerError", "LimitError"],
    "explain": ["Explanation", "Repair", "Repairs"],
    "externals.model": ["Completion", "Model", "Question", "ScriptedModel"],
    "graph": ["Graph"],
    "graph.asynchronous": ["AsyncGraph"],
    "graph.subscribers": ["Matches"],
    "history.change": ["Change"],
    "history.impact": ["Impact"],
    "history.travel": ["MergeError"],
    "limits": ["Limits"],
    "solver.options": ["SolverOptions"],
    "solver.solution": ["Solution"],
    "terms.values": ["Atom", "Id"],
}

__all__ = [
    "AsyncGraph",
    "Atom",
    "Call",
    "Change",
    "Completion",
    "ConstraintError",
    "EngineError",
    "Explanation",
    "ExternalError",
    "Graph",
    "Id",
    "Impact",
    "InputError",
    "LedgerError",
    "LimitError",
    "Limits",
    "Matches",
    "MergeError",
    "Model",
    "Question",
    "Repair",
    "Repairs",
    "ScriptedModel",
    "Solution",
    "SolverOptions",
]


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"engine.{home}"), name)
    raise AttributeError(f"module 'engine' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
