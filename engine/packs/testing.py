"""Run a pack's rule tests, and find the rules that they would not miss."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from engine.errors import InputError, Location, Source
from engine.history.draft import source_name
from engine.language.renaming import mentions
from engine.limits import Limits
from engine.packs import externals
from engine.packs.loading import placeholders, texts
from engine.packs.pack import Pack
from engine.packs.privacy import blanked
from engine.packs.resolution import Resolution
from engine.testing import Report, Result
from engine.testing.mutants import removable_rules
from engine.testing.runner import judging, run_given
from engine.testing.trial import Given


def _given(resolution: Resolution, pack: Pack | None) -> Given:
    """A pack's own tests see its private names, and those of no other."""
    name_of = functools.partial(source_name, base=Path.cwd().resolve())
    if pack and not any(pack.folder.rglob("*.test")):
        raise InputError(f"the pack {pack.name} has no tests", hint=f"write them in {pack.folder / pack.name}.test")
    own = resolution.of(pack) if pack else resolution
    rules = texts(own, as_written=pack)
    written, theirs = {file.name for file in pack.rules} if pack else (), {text.name for text in rules}
    return Given(
        prepare=lambda graph: externals.register(graph, own),
        texts=[*rules, *placeholders(own, name_of)],
        externals=[
            call for each in own.packs for call in externals.calls_of(each) if call.name in each.manifest.externals
        ],
        covered=lambda name: name in written if pack else name not in theirs,
    )


def run_pack_tests(
    resolution: Resolution,
    paths: Sequence[Path] = (),
    *,
    match: str = "",
    limits: Limits | None = None,
    on_result: Callable[[Result], object] | None = None,
    coverage: bool = True,
) -> Report:
    """Run the tests of the packs that were named; or those at some `paths`, with the packs loaded."""
    limits = limits or Limits()
    if paths:
        return run_given(paths, _given(resolution, None), match, limits, on_result)
    parts = []
    for pack in resolution.named:
        given = _given(resolution, pack)
        given = given if coverage else given._replace(covered=lambda name: False)
        parts.append(run_given([pack.folder], given, match, limits, on_result))
    return Report(
        [result for part in parts for result in part.results],
        [error for part in parts for error in part.errors],
        sum(part.rules for part in parts),
        [at for part in parts for at in part.never_fired],
    )


def mutate(
    resolution: Resolution, *, deciding: bool = False, match: str = "", limits: Limits | None = None
) -> Iterator[tuple[Location, bool]]:
    """Drop each rule of the named packs in turn, or each `deciding` one, and say whether a test then fails.

    The tests must pass with all rules in place.
    """
    for pack in resolution.named:
        given = _given(resolution, pack)
        # Or a test would fail for naming a predicate that is gone, whatever it expects of it.
        known = {sign + signature for signature, _ in mentions(pack.statements()) for sign in ("", "-")}
        with judging([pack.folder], match, limits or Limits()) as any_fails:
            for at, derived in removable_rules(pack.statements()):
                if not deciding or derived.intersection(pack.manifest.decides):
                    mutant = given._replace(texts=_without(given.texts, at), known=known)
                    yield at, any_fails(mutant, [signature.partition("/")[0] for signature in derived])


def _without(sources: Sequence[Source], at: Location) -> list[Source]:
    return [Source(name, blanked(text, at) if name == at.file else text) for name, text in sources]
