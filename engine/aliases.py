"""The import paths of earlier releases. Importing an old path gives the very module that has taken its place."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "bridges.operations": "bridges.api",
    "engine.arithmetic": "engine.terms.arithmetic",
    "engine.calls": "engine.externals.calls",
    "engine.checking": "engine.history.checking",
    "engine.direct": "engine.beliefs.direct",
    "engine.numbers": "engine.terms.numbers",
    "engine.restoring": "engine.graph.restoring",
    "engine.schema": "engine.terms.schema",
    "engine.tables.dates": "engine.terms.dates",
    "engine.tables.numerals": "engine.terms.numerals",
    "engine.values": "engine.terms.values",
}
"""Old path and new. The entry of a package covers those of its modules that have none of their own."""


def present_name(name: str) -> str | None:
    package, rest = name, ""
    while package and package not in MOVED:
        package, _, last = package.rpartition(".")
        rest = f".{last}{rest}"
    return MOVED[package] + rest if package else None


class _Importer:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        new = present_name(name)
        return ModuleSpec(name, self, origin=new) if new else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ and module.__spec__.origin
        sys.modules[module.__name__] = importlib.import_module(module.__spec__.origin)


def install() -> None:
    # First, or the modules of a moved package would be loaded a second time, under their old names.
    sys.meta_path.insert(0, _Importer())
