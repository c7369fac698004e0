"""What a server's client can ask of Tenet. The REST routes and the MCP tools are made from this one list.

It needs the `serve` extra. The arguments that an operation shares with a command are in `engine.operations`.
"""

import importlib

from bridges.api.frame import Operation, Result
from bridges.api.refusals import BusyError, Refusal
from bridges.api.session import Session

__all__ = ["BusyError", "Operation", "Refusal", "Result", "Session", "operations"]

_MODULES = [
    "beliefs",
    "history",
    "council",
    "consensus",
    "thinking",
    "memory",
    "recall",
    "zooming",
    "reasoning",
]


def operations() -> list[Operation]:
    """The `OPERATIONS` of every module."""
    return [each for module in _MODULES for each in importlib.import_module(f"{__name__}.{module}").OPERATIONS]
