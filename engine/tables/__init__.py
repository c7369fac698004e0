"""Facts from users' data files, and results back into them."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.tables.declarations import write_declarations
    from engine.tables.export import to_json, write_results, write_rows
    from engine.tables.facts import Contents, Row, infer_relations, read_contents, read_facts, read_rows
    from engine.tables.options import TableOptions

# Imported on first use, so that asking `suffixes` what a file is loads no reader.
_HOMES = {
    "declarations": ["write_declarations"],
    "export": ["to_json", "write_results", "write_rows"],
    "facts": ["Contents", "Row", "infer_relations", "read_contents", "read_facts", "read_rows"],
    "options": ["TableOptions"],
}

__all__ = [
    "Contents",
    "Row",
    "TableOptions",
    "infer_relations",
    "read_contents",
    "read_facts",
    "read_rows",
    "to_json",
    "write_declarations",
    "write_results",
    "write_rows",
]


def __getattr__(name: str) -> object:
    if home := next((home for home, names in _HOMES.items() if name in names), None):
        return getattr(importlib.import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
