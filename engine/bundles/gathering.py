"""Make a bundle from packs and template libraries that are on this machine."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from engine.bundles.bundle import Bundle
from engine.bundles.checking import admit
from engine.bundles.paths import belongs_in_pack
from engine.errors import InputError
from engine.limits import Limits
from engine.packs.catalog import Catalog, all_packs
from engine.packs.manifest import checked_name
from engine.packs.resolution import resolve
from engine.packs.seal import Seal, read_file, sha256, visible_files


def sealed(name: str, description: str, files: Mapping[str, bytes], limits: Limits) -> Bundle:
    report = admit(files, name, limits)
    return Bundle(Seal(name, description, {path: sha256(data) for path, data in sorted(files.items())}, report), files)


def gather(
    name: str,
    packs: Sequence[str] = (),
    stocks: Sequence[Path] = (),
    *,
    description: str = "",
    limits: Limits | None = None,
    on_left_out: Callable[[Path], object] = lambda path: None,
) -> Bundle:
    """The packs come with their dependencies, but for the shipped ones, which every receiver has."""
    checked_name(name, "room")
    files: dict[str, bytes] = {}
    resolution = resolve(packs, Catalog(all_packs()))
    for pack in (pack for pack in resolution.packs if pack.origin != "shipped" or pack in resolution.named):
        if pack.python:
            hint = "share a pack with Python as a distribution with an entry point"
            raise InputError(f"the pack {pack.name} has Python, and a bundle holds rules alone", hint=hint)
        for path in visible_files(pack.folder):
            if belongs_in_pack(path.name):
                files[f"packs/{pack.name}/{path.relative_to(pack.folder).as_posix()}"] = read_file(path)
            else:
                on_left_out(path)
    for library in stocks:
        data = _read_stock(library)
        if files.setdefault(f"stocks/{library.stem}.stock", data) != data:
            raise InputError(f"two template libraries are called {library.stem}", hint="rename one of them")
    return sealed(name, description, files, limits or Limits())


def _read_stock(path: Path) -> bytes:
    from engine.reasoning.numeric.answering.library import TemplateLibrary

    TemplateLibrary.load(path)  # The gates would refuse it too, but under its name in the bundle.
    return read_file(path)
