"""Why an atom holds, why not, why it fell, what is to blame for a refusal, and how to mend it."""

import importlib
from typing import TYPE_CHECKING

from engine.explain.explanation import Explanation, Repair, Repairs

if TYPE_CHECKING:
    from engine.explain.mending import repairs
    from engine.explain.questions import why, why_fell, why_not
    from engine.explain.refusals import blame

__all__ = ["Explanation", "Repair", "Repairs", "blame", "repairs", "why", "why_fell", "why_not"]

_HOMES = {"blame": "refusals", "repairs": "mending", **dict.fromkeys(("why", "why_fell", "why_not"), "questions")}
"""Imported on first use, so that a proof does not wait for the searches."""


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
