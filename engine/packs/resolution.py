"""From the packs that a user names to all that must be loaded, or to the reason why they do not fit together."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterable
from dataclasses import dataclass, field

from engine.errors import InputError
from engine.limits import MAX_DEPTH
from engine.packs.catalog import Catalog, claimed_twice, shipped
from engine.packs.manifest import ENGINE, key_of
from engine.packs.pack import Pack


@dataclass
class Resolution:
    named: list[Pack]
    below: dict[Pack, list[Pack]] = field(default_factory=dict)
    """Each pack with itself and all that it depends on, directly or not. Dependencies come first."""

    @property
    def packs(self) -> list[Pack]:
        return list(self.below)

    def of(self, pack: Pack) -> Resolution:
        """The part that one pack needs."""
        below = {each: self.below[each] for each in self.below[pack]}
        return Resolution([each for each in self.named if each in below], below)


def resolve(wanted: Iterable[str | os.PathLike[str]], catalog: Catalog) -> Resolution:
    chosen: dict[str, Pack] = {}
    for pack in map(catalog.find, wanted):
        if not (first := chosen.setdefault(pack.key, pack)).folder.samefile(pack.folder):
            raise claimed_twice(pack.name, [first, pack])
    resolution = Resolution(list(chosen.values()))

    def visit(pack: Pack, dependants: tuple[str, ...]) -> list[Pack]:
        if pack in resolution.below:
            return resolution.below[pack]
        manifest, chain = pack.manifest, (*dependants, pack.name)
        if pack.name in dependants:
            message = f"rule packs depend on each other in a cycle: {' -> '.join(chain)}"
            raise InputError(message, manifest.locate("dependencies"), "move what they share into a third pack")
        if len(chain) > MAX_DEPTH:
            raise InputError(f"the dependencies of {chain[0]} nest more than {MAX_DEPTH} deep")
        _check_alone(pack)
        below: list[Pack] = []
        for needed in manifest.dependencies:
            key = key_of(needed.name)
            other = chosen[key] = chosen.get(key) or catalog.dependency(needed.name, pack)
            if not needed.specifier.contains(other.manifest.version, prereleases=True):
                message = f"version conflict: {pack.name} needs {needed}, and {other.name} is {other.manifest.version}"
                hint = f"widen the range, or put another version in place of {other.folder}"
                raise InputError(message, manifest.locate("dependencies", needed.name), hint)
            below += visit(other, chain)
        resolution.below[pack] = [*dict.fromkeys(below), pack]
        return resolution.below[pack]

    for pack in resolution.named:
        visit(pack, ())
    refuse_double_claims(resolution)
    return resolution


def _check_alone(pack: Pack) -> None:
    manifest = pack.manifest
    if not manifest.engine.contains(ENGINE, prereleases=True):
        message = f"the pack {pack.name} needs engine {manifest.engine}, and this is version {ENGINE}"
        raise InputError(message, manifest.locate("engine"), "use a version of the pack that is made for this engine")
    # A copy of a shipped pack may keep that pack's Python, which is the engine's own.
    if manifest.python and manifest.python not in (own.python for own in Catalog(shipped()).named(pack.name)):
        hint = "remove this line; a pack's Python comes from the entry point of an installed distribution"
        raise InputError("a manifest cannot name code to run", manifest.locate("python"), hint)


def refuse_double_claims(resolution: Resolution) -> None:
    """Two packs may provide one predicate only by agreement: a pack that both build on must read it."""
    for one, other in itertools.combinations(resolution.packs, 2):
        shared = [pack for pack in resolution.below[one] if pack in resolution.below[other]]
        agreed = {signature for pack in shared for signature in pack.manifest.public}
        if both := sorted(set(one.manifest.provides).intersection(other.manifest.provides) - agreed):
            message = f"`{both[0]}` is claimed twice: the packs {one.name} and {other.name} both provide it"
            hint = "rename it in one of them, or take it out of `provides` to make it private"
            raise InputError(message, other.manifest.locate("provides", both[0]), hint)
