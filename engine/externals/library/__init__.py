"""The built-in external atoms. All are pure: none reads a clock, a file or the network."""

from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

from engine.externals.library import date, datetime, geo, math, regex, text

VERSIONS = {"date.parse": "2", "text.to_number": "2"}
"""Of the functions whose answers have changed since a release. The others have the version 1."""

LATER = ("datetime.", "regex.", "text.format_number", "text.passages", "llm.record", "llm.extract")
"""The built-ins that the first release lacked. A program may have taken such a name, and then keeps it."""


def functions() -> Iterator[tuple[str, Callable[..., Any]]]:
    """Each public function of each module, as `module.function`. A trailing `_` only avoids a Python name."""
    for module in (date, datetime, geo, math, regex, text):
        family = module.__name__.rpartition(".")[2]
        for name, value in vars(module).items():
            if isinstance(value, FunctionType) and value.__module__ == module.__name__ and name[0] != "_":
                yield f"{family}.{name.removesuffix('_')}", value
