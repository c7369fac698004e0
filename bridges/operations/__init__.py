"""What a client can ask of Tenet, each written once. The REST routes and the MCP tools are made from this list."""

import importlib

from bridges.operations.frame import Operation, Result
from bridges.operations.refusals import BusyError, Refusal
from bridges.operations.session import Session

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
