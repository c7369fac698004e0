"""A pack's rules as a graph gets them: with the pack's name before every name that its manifest does not list."""

from __future__ import annotations

import bisect
import functools
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from engine.errors import InputError, Location, Source
from engine.history.recordings import without_recordings
from engine.language import syntax as s
from engine.language.concepts import UNMET
from engine.language.parser import parse_file
from engine.language.renaming import places_to_rename, with_prefix
from engine.packs.pack import Pack


class Renamed(NamedTuple):
    written: Source
    text: str
    places: Sequence[int]
    """Where, in the written text, a prefix was put."""
    prefix: str

    def original(self, at: Location) -> Location:
        """The place in the author's file of a place in `text`."""
        starts = [place + index * len(self.prefix) for index, place in enumerate(self.places)]
        start, end = (offset - bisect.bisect_left(starts, offset) * len(self.prefix) for offset in at[1:])
        return Location(self.written, start, end)


def public_predicates(below: Sequence[Pack]) -> frozenset[str]:
    return frozenset({f"{UNMET}/2"}).union(*(pack.manifest.public for pack in below))


def private_constants(pack: Pack) -> frozenset[str]:
    defined = (statement.name for statement in pack.statements() if isinstance(statement, s.Const))
    return frozenset(defined).difference(pack.manifest.constants)


def renamed(below: Sequence[Pack]) -> list[Renamed]:
    """The rule files of the last pack, which depends on the others."""
    pack, public = below[-1], public_predicates(below)
    nodes = (statement for statement in pack.statements() if isinstance(statement, s.Concept))
    heads = [concept.head for concept in s.find(s.Concept, *nodes)]
    concepts = frozenset(head.name.lstrip("-") for head in heads if head.signature.lstrip("-") not in public)
    files = []
    for source in pack.rules:
        places = _places(source, public, concepts, private_constants(pack))
        text = with_prefix(self_contained(source, below), places, pack.prefix)
        files.append(Renamed(source, text, places, pack.prefix))
    return files


@functools.lru_cache(maxsize=512)
def _places(source: Source, public: frozenset[str], concepts: frozenset[str], constants: frozenset[str]) -> list[int]:
    return places_to_rename(parse_file(source), public, concepts, constants)


def blanked(text: str, at: Location) -> str:
    """With spaces in place of a span, so that all else keeps its line and column."""
    return text[: at.start] + re.sub(r"[^\n]", " ", text[at.start : at.end]) + text[at.end :]


def self_contained(source: Source, below: Sequence[Pack]) -> str:
    """A rule file's text without its `#include`s, which may name only files that are loaded with it anyway."""
    text = source.text
    if without_recordings(text) != text:
        hint = "keep them in a file such as example-answers.lp, and include that from the example"
        raise InputError(f"{source.name} holds recorded answers, and a pack's rules may not", hint=hint)
    for include in (statement for statement in parse_file(source) if isinstance(statement, s.Include)):
        loaded = {("..", pack.name, Path(file.name).name) for pack in below for file in pack.rules}
        parts = PurePosixPath(include.path).parts
        if parts not in loaded and ("..", below[-1].name, *parts) not in loaded:
            hint = "every .lp file beside pack.toml is loaded; name another pack under `dependencies`"
            raise InputError("a pack can include only its own rule files and its dependencies'", include.at, hint)
        text = blanked(text, include.at)
    return text
