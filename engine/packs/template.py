"""A new pack, small enough to read at once and complete enough to pass its own checks."""

from __future__ import annotations

from pathlib import Path
from string import Template

from engine.errors import InputError
from engine.packs.catalog import Catalog, all_packs
from engine.packs.manifest import ENGINE, checked_name
from engine.packs.pack import EXAMPLE
from engine.resources import resource


def write_pack(folder: Path) -> list[Path]:
    """Write a pack with the name of a folder that is new or empty. Returns its files."""
    name = checked_name(folder.resolve().name, "pack")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists already", hint="choose another name; nothing was written")
    if taken := Catalog(all_packs()).named(name):
        raise InputError(f"the pack name {name} is taken, by {taken[0].folder}", hint="choose another name")
    words = {
        "name": name,
        "stem": name.replace("-", "_"),
        "engine": f">={ENGINE.major}.{ENGINE.minor},<{ENGINE.major}.{ENGINE.minor + 1}",
    }
    own_name = "rules" if f"{name}.lp" == EXAMPLE else name
    folder.mkdir(parents=True, exist_ok=True)
    files = []
    for template in sorted(resource("rules/new-pack").glob("*.in")):
        files.append(file := folder / template.stem.replace("NAME", own_name))
        file.write_text(Template(template.read_text(encoding="utf-8")).substitute(words), encoding="utf-8")
    return files
