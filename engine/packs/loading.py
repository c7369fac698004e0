"""The texts that put some packs into a graph, and how a graph shows which packs it has."""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
import json
import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from engine.errors import EngineError, InputError, Location, Source
from engine.packs import externals, privacy
from engine.packs.catalog import Catalog, all_packs, shipped
from engine.packs.manifest import key_of
from engine.packs.pack import Pack, is_rule_file
from engine.packs.resolution import Resolution, refuse_double_claims, resolve

if TYPE_CHECKING:
    from engine.graph import Graph

Wanted = str | os.PathLike[str]

_STAMP = re.compile(r"pack:([\w-]+)@.*")
_PART = re.compile(r"(?:pack:|rules/)([\w-]+)/([^/]+)")


def load_pack(graph: Graph, name: Wanted, *others: Wanted) -> None:
    """Load packs and their dependencies as one revision. A graph that has them already is left as it is.

    A pack is given by its name or its folder. Externals that the pack's own Python does not bring are registered first.
    """
    wanted, sources = [name, *others], set(graph.sources)
    with contextlib.suppress(InputError):
        # Looking at every installed distribution would cost more than all the rest.
        resolution = resolve(wanted, Catalog(shipped()))
        if has_all(sources, resolution):
            return externals.register(graph, resolution)
    resolution = resolve_beside(sources, wanted)
    externals.register(graph, resolution)
    if not has_all(sources, resolution):
        externals.refuse_missing(graph, resolution)
        names = ", ".join(pack.name for pack in resolution.named)
        with in_authors_terms(resolution):
            graph.load(*texts(resolution, sources, only_new=True), message=f"load the {names} pack")
    return None


def resolve_beside(sources: Collection[str], wanted: Sequence[Wanted]) -> Resolution:
    """Resolve packs for a graph with these sources: they must also fit the packs that it has."""
    catalog = Catalog(all_packs())
    resolution = resolve(wanted, catalog)
    together, keys = Resolution([], dict(resolution.below)), {pack.key for pack in resolution.packs}
    for name in loaded_packs(sources):
        # A pack that is in the ledger and no longer on this machine has no manifest to compare.
        with contextlib.suppress(InputError):
            if key_of(name) not in keys:
                theirs = resolve([name], catalog)
                mine = {pack.key: pack for pack in together.packs}
                below = theirs.below[theirs.named[0]]
                together.below[theirs.named[0]] = [mine.get(pack.key, pack) for pack in below]
    refuse_double_claims(together)
    return resolution


def loaded_packs(sources: Collection[str]) -> list[str]:
    return sorted(found[1] for found in map(_STAMP.fullmatch, sources) if found)


def sources_of(name: str, sources: Collection[str]) -> list[str]:
    """Those of a graph's sources that make up a pack."""
    stamps = [each for each in sources if (found := _STAMP.fullmatch(each)) and key_of(found[1]) == key_of(name)]
    parts = (found for found in map(_PART.fullmatch, sources) if found and key_of(found[1]) == key_of(name))
    return stamps and [*stamps, *(found[0] for found in parts if is_rule_file(found[2], name))]


def has_all(sources: Collection[str], resolution: Resolution) -> bool:
    return all(stamp(below).name in sources for below in resolution.below.values())


def stamp(below: Sequence[Pack]) -> Source:
    """A text whose name records the version and the content of the last pack. It lets what the pack reads be empty."""
    pack = below[-1]
    content = [
        {Path(source.name).name: source.text for source in pack.rules},
        sorted(privacy.public_predicates(below)),
        pack.manifest.constants,
    ]
    digest = hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12]
    lines = [f"#defined {signature}.\n" for signature in (*pack.manifest.reads, *pack.manifest.provides)]
    return Source(f"pack:{pack.name}@{pack.manifest.version}+{digest}", "".join(lines) or "#program base.\n")


def _source_name(pack: Pack, file: Source) -> str:
    """Not its path: a ledger must know the file again wherever the pack is installed."""
    return f"{'rules/' if pack.origin == 'shipped' else 'pack:'}{pack.name}/{Path(file.name).name}"


def texts(
    resolution: Resolution, sources: Collection[str] = (), *, only_new: bool = False, as_written: Pack | None = None
) -> list[Source]:
    """What to load into a graph that has `sources`. An empty text removes what an earlier version left there.

    The pack `as_written` keeps its private names and its paths, as its own tests and its author see it.
    """
    found: dict[str, str] = {}
    for pack, below in resolution.below.items():
        name, text = stamp(below)
        if only_new and name in sources:
            continue
        found |= dict.fromkeys(sources_of(pack.name, sources), "") | {name: text}
        if pack == as_written:
            found |= {file.name: privacy.self_contained(file, below) for file in pack.rules}
        else:
            found |= {_source_name(pack, file.written): file.text for file in privacy.renamed(below)}
    return [Source(*entry) for entry in found.items()]


def placeholders(resolution: Resolution, name_of: Callable[[Path], str]) -> list[Source]:
    """Empty texts to follow `texts`, so that a file which includes a pack's rule file does not bring it in twice."""
    folders = [(pack, pack.folder) for pack in resolution.packs]
    folders += [
        (pack, top.folder.resolve().parent / pack.name) for top in resolution.named for pack in resolution.packs
    ]
    names = (name_of(folder / Path(file.name).name) for pack, folder in folders for file in pack.rules)
    return [Source(name, "") for name in dict.fromkeys(names)]


@contextlib.contextmanager
def in_authors_terms(resolution: Resolution) -> Iterator[None]:
    """Make an error in a pack's rules point at the file, line and column that its author wrote."""
    try:
        yield
    except EngineError as error:
        files = {
            (_source_name(pack, file.written), file.text): file
            for pack, below in resolution.below.items()
            for file in privacy.renamed(below)
        }

        def original(at: Location | None) -> Location | None:
            return files[at.source].original(at) if at and at.source in files else at

        error.location = original(error.location)
        error.diagnostics = [dataclasses.replace(each, location=original(each.location)) for each in error.diagnostics]
        raise
