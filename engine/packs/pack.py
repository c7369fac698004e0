"""One pack: its folder, where it comes from, and its files."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from engine.errors import InputError, Source
from engine.language.modules import read_source
from engine.language.parser import parse_file
from engine.language.renaming import Statement
from engine.limits import Limits
from engine.packs import seal
from engine.packs.manifest import FILE_NAME, Manifest, key_of, read_manifest

Origin = Literal["shipped", "installed", "user", "room", "folder"]

EXAMPLE = "example.lp"


def is_rule_file(name: str, pack: str) -> bool:
    """example.lp is no part of the rules, and neither is what goes with it, such as example-answers.lp."""
    stem, _, suffix = name.lower().rpartition(".")
    of_example = stem == "example" or (stem.startswith("example") and key_of(stem) != key_of(pack))
    return suffix == "lp" and not of_example and not name.startswith(".")


@dataclass(frozen=True)
class Pack:
    folder: Path
    origin: Origin
    entry_name: str | None = None
    entry_function: str | None = None
    """For an installed pack with Python, `module:function`."""

    @functools.cached_property
    def manifest(self) -> Manifest:
        if self.room:
            seal.read_intact(self.room, f"packs/{self.folder.name}/")
        manifest = read_manifest(self.folder)
        if self.entry_name and key_of(self.entry_name) != key_of(manifest.name):
            message = f"the entry point `{self.entry_name}` leads to a pack called {manifest.name}"
            raise InputError(message, manifest.locate("name"), "give both the same name")
        return manifest

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def key(self) -> str:
        """What it is looked up by, also if its manifest cannot be read."""
        if self.entry_name or self.origin in ("shipped", "room"):
            return key_of(self.entry_name or self.folder.name)
        try:
            return key_of(self.name)
        except InputError:
            return key_of(self.folder.name)

    @property
    def python(self) -> str | None:
        """The function that registers its externals."""
        return self.entry_function or self.manifest.python

    @property
    def prefix(self) -> str:
        """What stands before its private names."""
        return f"{self.name.replace('-', '_')}__"

    @functools.cached_property
    def rules(self) -> list[Source]:
        """The rule files as they are written, each under its path."""
        paths = (path for path in sorted(self.folder.iterdir()) if is_rule_file(path.name, self.name))
        return [read_source(path, Limits()) for path in paths]

    def statements(self) -> list[Statement]:
        return [statement for source in self.rules for statement in parse_file(source)]

    @property
    def room(self) -> Path | None:
        """The folder of the bundle that holds it."""
        return self.folder.parent.parent if self.origin == "room" else None

    @property
    def is_snapshot(self) -> bool:
        """Whether it was frozen here, from a pack that may since have moved on."""
        return bool(self.room and (self.room / seal.FROZEN_HERE).exists())

    def _is_essential(self, name: str) -> bool:
        return name == FILE_NAME or is_rule_file(name, self.key)

    def essence(self) -> dict[str, bytes]:
        """The files that make it what it is."""
        return {path.name: seal.read_file(path) for path in self.folder.iterdir() if self._is_essential(path.name)}

    def is_made_of(self, files: Mapping[str, bytes]) -> bool:
        theirs = {name: data for name, data in files.items() if "/" not in name and self._is_essential(name)}
        return self.folder.is_dir() and self.essence() == theirs

    def to_dict(self) -> dict[str, object]:
        where = {"origin": self.origin, "path": str(self.folder)} | ({"room": self.room.name} if self.room else {})
        try:
            manifest = self.manifest
        except InputError as error:
            return {"name": self.key, **where, "error": error.message}
        return {
            "name": manifest.name,
            "version": str(manifest.version),
            "description": manifest.description,
            **where,
            "python": bool(self.python),
            "engine": str(manifest.engine),
            "dependencies": list(map(str, manifest.dependencies)),
            **{key: list(getattr(manifest, key)) for key in ("reads", "provides", "decides", "constants", "externals")},
        }
