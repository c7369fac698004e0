"""The import paths and names of earlier releases. Each gives the very object that has taken its place."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

MOVED = {
    "bridges.operations": "bridges.api",
    "engine.arithmetic": "engine.terms.arithmetic",
    "engine.calls": "engine.externals.calls",
    "engine.checking": "engine.graph.checking",
    "engine.cli.forge": "engine.cli.train",
    "engine.cli.room": "engine.cli.bundle",
    "engine.direct": "engine.beliefs.direct",
    "engine.externals.replies": "engine.terms.replies",
    "engine.externals.typed_in": "engine.language.typed_in",
    "engine.numbers": "engine.terms.numbers",
    "engine.reasoning.adapters": "engine.reasoning.numeric.adapters",
    "engine.reasoning.asking": "engine.reasoning.numeric.answering.asking",
    "engine.reasoning.documents": "engine.reasoning.numeric.documents",
    "engine.reasoning.forge": "engine.reasoning.numeric.training",
    "engine.reasoning.forge.training": "engine.reasoning.numeric.training.rankers",
    "engine.reasoning.gates": "engine.reasoning.numeric.gates",
    "engine.reasoning.givens": "engine.reasoning.numeric.quantities",
    "engine.reasoning.givens.given": "engine.reasoning.numeric.quantities.quantity",
    "engine.reasoning.givens.words": "engine.terms.english",
    "engine.reasoning.learning.plans": "engine.reasoning.learning.procedures",
    "engine.reasoning.learning.screening": "engine.graph.screening",
    "engine.reasoning.packs": "engine.packs",
    "engine.reasoning.planner": "engine.reasoning.strategies.planner",
    "engine.reasoning.planner.planner": "engine.reasoning.strategies.planner.driver",
    "engine.reasoning.pools": "engine.graph.pools",
    "engine.reasoning.ranking": "engine.reasoning.numeric.ranking",
    "engine.reasoning.requests": "engine.packs.requests",
    "engine.reasoning.revising": "engine.reasoning.numeric.gates.feedback",
    "engine.reasoning.revisions": "engine.graph.retrying",
    "engine.reasoning.rooms": "engine.bundles",
    "engine.reasoning.rooms.gates": "engine.bundles.checking",
    "engine.reasoning.runs": "engine.runs",
    "engine.reasoning.steps": "engine.reasoning.numeric.steps",
    "engine.reasoning.stock": "engine.reasoning.numeric.answering",
    "engine.reasoning.stock.file": "engine.reasoning.numeric.answering.library",
    "engine.reasoning.stock.shapes": "engine.reasoning.numeric.templates",
    "engine.reasoning.tasks": "engine.reasoning.agent.tasks",
    "engine.reasoning.tasks.plan": "engine.reasoning.agent.tasks.memory",
    "engine.reasoning.thinking": "engine.reasoning.agent.thinking",
    "engine.reasoning.tools": "engine.tools",
    "engine.reasoning.voting": "engine.reasoning.numeric.gates.voting",
    "engine.restoring": "engine.graph.restoring",
    "engine.schema": "engine.terms.schema",
    "engine.tables.dates": "engine.terms.dates",
    "engine.tables.numerals": "engine.terms.numerals",
    "engine.values": "engine.terms.values",
}
"""Old path and new. The entry of a package covers those of its modules that have none of their own."""

RENAMED = {
    "engine.reasoning.numeric.documents.prose": {"sentence_spans": "engine.terms.sentences:sentence_spans"},
    "engine.cli.change": {"what_if": "engine.cli.what_if:what_if"},
    "engine.files": {name: f"engine.tables.suffixes:{name}" for name in ("DATA_SUFFIXES", "is_data_file")},
    "engine.history.audit": {"dump": "engine.history.dumping:dump"},
    "engine.externals.jobs": {"write_settings": "engine.externals.record:write_settings"},
    "bridges.studio.tables": {name: f"bridges.studio.grid:{name}" for name in ("Belief", "Beliefs")},
    "bridges.api.results": {"Step": "ProofStep"},
    "bridges.api.thinking": {name: f"engine.operations.thinking:{name}" for name in ("Goal", "Ignore", "Pattern")},
    "engine.bundles": {
        "Room": "Bundle",
        "export_room": "export_bundle",
        "freeze_room": "freeze_bundle",
        "import_room": "import_bundle",
        "list_rooms": "list_bundles",
        "open_room": "open_bundle",
        "refreeze_room": "refreeze_bundle",
    },
    "engine.bundles.bundle": {"Room": "Bundle"},
    "engine.bundles.store": {
        "export_room": "export_bundle",
        "freeze_room": "freeze_bundle",
        "import_room": "import_bundle",
        "list_rooms": "list_bundles",
        "open_room": "open_bundle",
        "refreeze_room": "refreeze_bundle",
    },
    "engine.cli.bundle": {"Stocks": "Libraries", "import_room": "import_bundle", "list_rooms": "list_bundles"},
    "engine.cli.train": {"forge": "train"},
    "engine.language.syntax": {"Step": "ConceptStep"},
    "engine.reasoning.agent.tasks": {"Step": "TaskStep", "Plan": "TaskPlan"},
    "engine.reasoning.agent.tasks.memory": {"Step": "TaskStep", "Plan": "TaskPlan"},
    "engine.reasoning.learning.procedures": {"Steps": "Procedure"},
    "engine.reasoning.numeric.answering.answer": {"Step": "Calculation"},
    "engine.reasoning.numeric.answering.library": {"Stock": "TemplateLibrary"},
    "engine.reasoning.numeric.quantities": {"Given": "Quantity"},
    "engine.reasoning.numeric.quantities.quantity": {"Given": "Quantity"},
    "engine.reasoning.numeric.steps": {"Step": "WorkedStep", "Steps": "WorkedSolution"},
    "engine.reasoning.numeric.templates": {"Shape": "Template"},
    "engine.reasoning.numeric.training": {"forge": "train_library"},
}
"""By present module, the names that it once had. Each is now `name` in the same module, or `module:name` in another."""


def _follow(name: str) -> str | None:
    package, rest = name, ""
    while package and package not in MOVED:
        package, _, last = package.rpartition(".")
        rest = f".{last}{rest}"
    return MOVED[package] + rest if package else None


def _under_moved_packages() -> dict[str, str]:
    """`from old.package import module` looks for the module's old name under the package's new one."""
    paths = {}
    for old, new in MOVED.items():
        package, _, last = old.rpartition(".")
        if (moved := _follow(package)) and f"{moved}.{last}" != new:
            paths[f"{moved}.{last}"] = new
    return paths


_HALF_MOVED = _under_moved_packages()


def present_name(name: str) -> str | None:
    return _follow(name) or _HALF_MOVED.get(name)


class _WithOldNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        names, members = RENAMED[module.__name__], vars(module)
        own_getattr = members.get("__getattr__")
        members |= {old: members[new] for old, new in names.items() if new in members}
        if "__all__" in members:
            members["__all__"] = [*members["__all__"], *names]

        # What has gone to another module is fetched on first use, since that module may import this one.
        def fetch(name: str) -> object:
            if name in names:
                home, _, new = names[name].rpartition(":")
                return getattr(importlib.import_module(home or module.__name__), new)
            if own_getattr:
                return own_getattr(name)
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

        members["__getattr__"] = fetch


class _Importer:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if new := present_name(name):
            return ModuleSpec(name, self, origin=new)  # type: ignore[arg-type]
        if name in RENAMED and (spec := PathFinder.find_spec(name, path)) and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _WithOldNames(name, spec.loader.path)
            return spec
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ and module.__spec__.origin
        sys.modules[module.__name__] = importlib.import_module(module.__spec__.origin)


def install() -> None:
    # First, or the modules of a moved package would be loaded a second time, under their old names.
    sys.meta_path.insert(0, _Importer())
