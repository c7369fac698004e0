"""`--pack` on the commands that load rules."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from engine.errors import InputError, Source
from engine.externals.registry import Registry
from engine.graph.checking import registry_after
from engine.history.draft import source_name
from engine.packs import externals, loading
from engine.packs.resolution import Resolution

if TYPE_CHECKING:
    from engine.graph import Graph


def _declare(graph: Graph, resolution: Resolution) -> None:
    externals.register(graph, resolution)
    externals.stand_in(graph, resolution)


def declarer(names: Sequence[str]) -> Callable[[Graph], None]:
    """A function that registers the packs' externals, for any number of graphs."""
    return functools.partial(_declare, resolution=loading.resolve_beside((), names))


def for_graph(graph: Graph, names: Sequence[str], db: Path | None, with_files: bool) -> list[Source]:
    """Register the packs' externals, and give the texts to load ahead of the user's files."""
    sources = graph.sources
    resolution = loading.resolve_beside(sources, names)
    _declare(graph, resolution)
    if not with_files:
        return loading.texts(resolution, sources, only_new=True)
    name_of = functools.partial(source_name, base=db.resolve().parent if db else Path.cwd().resolve())
    return [*loading.texts(resolution, sources), *loading.placeholders(resolution, name_of)]


def for_reading(graph: Graph, names: Sequence[str]) -> None:
    """A ledger that is only read gains no rules, so the packs bring their externals alone."""
    sources = graph.sources
    resolution = loading.resolve_beside(sources, names)
    if absent := [pack.name for pack in resolution.named if not loading.sources_of(pack.name, sources)]:
        hint = f"load it first: tenet tell --pack {absent[0]} --db FILE"
        raise InputError(f"the ledger does not have the pack {absent[0]}", hint=hint)
    _declare(graph, resolution)


def for_files(names: Sequence[str]) -> tuple[list[Source], Registry]:
    """The texts and the externals of some packs, for a command that has no graph."""
    resolution = loading.resolve_beside((), names)
    registry = registry_after(lambda graph: _declare(graph, resolution))
    return [*loading.texts(resolution), *loading.placeholders(resolution, os.path.realpath)], registry


def to_unload(graph: Graph, names: Sequence[str]) -> list[Source]:
    """Empty texts in place of those of some packs."""
    sources, blanks = graph.sources, []
    for name in names:
        if not (parts := loading.sources_of(name, sources)):
            hint = f"its packs are: {', '.join(loading.loaded_packs(sources)) or 'none'}"
            raise InputError(f"the ledger does not have the pack {name}", hint=hint)
        blanks += [Source(part, "") for part in parts]
    return blanks
