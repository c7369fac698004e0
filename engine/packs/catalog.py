"""Find the packs on this machine. Nothing is fetched, and no pack's code is imported."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import platformdirs

from engine.config import read_config
from engine.errors import InputError, did_you_mean
from engine.packs.manifest import FILE_NAME, is_name, key_of
from engine.packs.pack import Origin, Pack
from engine.resources import resource

ENTRY_POINTS = "tenet.packs"


def home() -> Path:
    """The folder of the user's own packs and bundles."""
    return Path(os.environ.get("TENET_HOME") or platformdirs.user_data_path("tenet"))


def packs_in(folder: Path, origin: Origin) -> list[Pack]:
    try:
        inner = sorted(folder.iterdir())
    except OSError:
        return []
    # os.path, since Path.is_file raises for a folder that may not be entered.
    return [Pack(each, origin) for each in inner if each.name[0] != "." and os.path.isfile(each / FILE_NAME)]  # noqa: PTH113


def shipped() -> list[Pack]:
    return packs_in(resource("rules"), "shipped")


def _installed() -> Iterator[Pack]:
    from importlib import metadata, util

    for entry in metadata.entry_points(group=ENTRY_POINTS):
        module, _, function = (part.strip() for part in entry.value.partition(":"))
        top, *inner = module.split(".")
        # Finding a top-level package runs none of it, whereas finding a module inside one would.
        spec = util.find_spec(top) if top.isidentifier() else None
        roots = [Path(root) for root in (spec and spec.submodule_search_locations) or ()]
        near = [root.joinpath(*inner[:depth]) for depth in range(len(inner), -1, -1) for root in roots]
        folder = next((each for each in near if (each / FILE_NAME).is_file()), next(iter(near), Path(module)))
        yield Pack(folder, "installed", entry.name, f"{module}:{function}" if function else None)


def _own() -> Iterator[Pack]:
    config = read_config()
    listed = config.checked("packs", {"paths": list[str]}).get("paths", [])
    for folder in (Path(), Path("packs"), *(config.path.parent / each for each in listed), home() / "packs"):
        yield from packs_in(folder, "user")


def _of_rooms() -> Iterator[Pack]:
    for folder in sorted(home().glob("rooms/*/packs")):
        if is_name(folder.parent.name):
            yield from packs_in(folder, "room")


def _distinct(packs: Iterable[Pack]) -> list[Pack]:
    found: dict[tuple[str, str], Pack] = {}
    for pack in packs:
        found.setdefault((os.path.realpath(pack.folder), pack.key), pack)
    return list(found.values())


def all_packs() -> list[Pack]:
    return _distinct([*shipped(), *_installed(), *_own(), *_of_rooms()])


class Catalog:
    def __init__(self, packs: Iterable[Pack]) -> None:
        self.packs = list(packs)

    def named(self, name: str) -> list[Pack]:
        """The packs that claim a name. A bundle's pack makes no claim beside its like, nor a snapshot beside any."""
        claims: list[Pack] = []
        same = [pack for pack in self.packs if pack.key == key_of(name)]
        for pack in [pack for pack in same if not pack.is_snapshot] or same:
            if not pack.room or not any(other.is_made_of(pack.essence()) for other in claims):
                claims.append(pack)
        return claims

    def find(self, wanted: str | os.PathLike[str]) -> Pack:
        """A pack by its name, as ROOM:NAME, or by the path of its folder or manifest."""
        path, (bundle, _, name) = Path(wanted), str(wanted).partition(":")
        if is_name(bundle) and is_name(name):
            inside = Catalog(pack for pack in self.packs if pack.room and pack.room.name == bundle)
            return self._only(str(wanted), inside.named(name))
        if is_name(wanted) and (self.named(wanted) or not (path / FILE_NAME).exists()):
            return self._only(wanted, self.named(wanted))
        folder = path.parent if path.name == FILE_NAME else path
        if not str(wanted) or not os.path.isfile(folder / FILE_NAME):  # noqa: PTH113
            hint = f"give a name from `tenet pack list`, or a folder that has a {FILE_NAME}"
            raise InputError(f"there is no rule pack called {str(wanted)!r}", hint=hint)
        return self._at(folder)

    def dependency(self, name: str, dependant: Pack) -> Pack:
        """The packs beside a bundle's, or beside one that was given by its path, come first: a set stays a set."""
        claims = Catalog(packs_in(dependant.folder.parent, "room")).named(name) if dependant.room else []
        if dependant.origin == "folder":
            beside = Catalog(packs_in(dependant.folder.resolve().parent, "folder"))
            claims = [self._at(pack.folder) for pack in beside.named(name)]
        claims = claims or self.named(name)
        if not claims:
            at, hint = dependant.manifest.locate("dependencies", name), "install or import it; nothing is fetched"
            raise InputError(f"the pack {dependant.name} depends on {name}, which is not here", at, hint)
        return self._only(name, claims)

    def _at(self, folder: Path) -> Pack:
        real = folder.resolve()
        known = (pack for pack in self.packs if pack.origin in ("shipped", "installed"))
        return next((pack for pack in known if pack.folder.resolve() == real), Pack(folder, "folder"))

    def _only(self, name: str, claims: list[Pack]) -> Pack:
        if not claims:
            hint = did_you_mean(name, {pack.key for pack in self.packs}) or "`tenet pack list` shows the packs"
            raise InputError(f"there is no rule pack called {name!r}", hint=hint)
        if len(claims) > 1:
            raise claimed_twice(name, claims)
        return claims[0]


def claimed_twice(name: str, claims: Iterable[Pack]) -> InputError:
    places = " and ".join(f"{pack.folder} ({pack.origin})" for pack in claims)
    hint = "rename or remove one of them, or give the folder of the one that you mean"
    return InputError(f"the pack name {name} is claimed twice: by {places}", hint=hint)
