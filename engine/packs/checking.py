"""Every mistake in a pack that shows without running its rules: above all, where they and the manifest disagree."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from engine.errors import Diagnostic, InputError, Location, did_you_mean
from engine.externals.registry import Registry
from engine.graph.checking import check_files, registry_after
from engine.language import syntax as s
from engine.language.dependencies import derived_atoms
from engine.language.modules import read_source
from engine.language.parser import parse_file
from engine.language.renaming import facts_in, mentions
from engine.limits import Limits
from engine.packs import externals, privacy
from engine.packs.loading import placeholders, texts
from engine.packs.manifest import KEYS
from engine.packs.pack import EXAMPLE, Pack
from engine.packs.resolution import Resolution
from engine.testing.reader import read_cases

if TYPE_CHECKING:
    from engine.graph import Graph


def _warning(message: str, at: Location | None, hint: str | None) -> Diagnostic:
    return Diagnostic(message, at, hint, severity="warning")


def check_pack(pack: Pack, resolution: Resolution, limits: Limits) -> list[Diagnostic]:
    """Errors and warnings about one of the packs of a resolution."""
    own = resolution.of(pack)

    def prepare(graph: Graph) -> None:
        externals.register(graph, own)
        externals.stand_in(graph, own)

    found = [*_check_keys(pack), *_check_tests(pack, limits)]
    try:
        privacy.renamed(own.packs)
        found += [*_check_predicates(own.packs), *_check_externals(pack)]
        registry = registry_after(prepare)
        of_rules = check_files(texts(own, as_written=pack), {}, limits, {}, registry)
        said = {each.location[:2] for each in found if each.location}
        found += [each for each in of_rules if not each.location or each.location[:2] not in said]
        if not any(each.severity == "error" for each in of_rules):
            found += _check_example(pack, own, limits, registry)
    except InputError as error:
        found += error.diagnostics
    return list(dict.fromkeys(found))


def _check_keys(pack: Pack) -> Iterator[Diagnostic]:
    manifest = pack.manifest
    for key in (key for key in manifest.keys if key not in KEYS):
        hint = did_you_mean(key, KEYS) or f"the keys are {', '.join(KEYS)}"
        yield _warning(f"`{key}` means nothing in a manifest", manifest.locate(key), hint)
    if "engine" not in manifest.keys:
        yield _warning("the manifest gives no engine range", manifest.locate("version"), 'add engine = ">=0.1,<0.2"')


def _check_tests(pack: Pack, limits: Limits) -> Iterator[Diagnostic]:
    files = sorted(pack.folder.rglob("*.test"))
    if not files:
        yield _warning(f"the pack {pack.name} has no tests", None, f"write them in {pack.folder / pack.name}.test")
    for file in files:
        try:
            read_cases(file, limits)
        except InputError as error:
            yield from error.diagnostics


def _derived(pack: Pack) -> set[str]:
    found: set[str] = set()
    for node in s.find(s.Node, *(each for each in pack.statements() if isinstance(each, s.Node))):
        if isinstance(node, s.Facts):
            found.update(signature for signature, _ in facts_in(node))
        elif isinstance(node, s.Rule | s.Concept):
            found.update(atom.signature.lstrip("-") for atom in derived_atoms(node.head))
    return found


def _check_predicates(below: Sequence[Pack]) -> Iterator[Diagnostic]:
    pack, public = below[-1], privacy.public_predicates(below)
    manifest, statements, derived = pack.manifest, pack.statements(), _derived(pack)
    first = dict(reversed(list(mentions(statements))))
    if not pack.rules:
        yield Diagnostic(f"the pack {pack.name} has no rules", None, f"write them in {pack.folder / pack.name}.lp")
    for signature in sorted(first.keys() - derived - public):
        hint = did_you_mean(signature, derived | public) or "list it under `reads`, so that a driver can tell it"
        yield Diagnostic(f"`{signature}` is private, and no rule of the pack gives it", first[signature], hint)

    inherited = privacy.public_predicates(below[:-1])
    for key, known, verb in (("provides", {*first, *inherited}, "mentions"), ("decides", derived, "derives")):
        for signature in (each for each in getattr(manifest, key) if each.lstrip("-") not in known):
            hint = did_you_mean(signature, known) or f"take it out of `{key}`"
            yield Diagnostic(f"no rule of the pack {verb} `{signature}`", manifest.locate(key, signature), hint)
    for signature in (each for each in manifest.reads if each.lstrip("-") not in {*first, *inherited}):
        hint = did_you_mean(signature, first) or "take it out of `reads`"
        yield _warning(f"no rule of the pack reads `{signature}`", manifest.locate("reads", signature), hint)

    defined = {statement.name for statement in statements if isinstance(statement, s.Const)}
    for name in (name for name in manifest.constants if name not in defined):
        hint = did_you_mean(name, defined) or f"add `#const {name} = ...`"
        yield Diagnostic(f"the pack has no constant `{name}`", manifest.locate("constants", name), hint)
    for statement in statements:
        if isinstance(statement, s.Declaration) and statement.kind == "#show":
            yield _warning("this hides the atoms of everyone who loads the pack", statement.at, f"move it to {EXAMPLE}")


def _check_externals(pack: Pack) -> Iterator[Diagnostic]:
    manifest, standard = pack.manifest, Registry().names()
    used = {call.name: call.at for call in reversed(externals.calls_of(pack))}
    for name in sorted(used.keys() - set(manifest.externals)):
        message, hint = f"the manifest does not list the external `{name}`", f'add "{name}" to `externals`'
        yield _warning(message, used[name], hint) if name in standard else Diagnostic(message, used[name], hint)
    for name in manifest.externals:
        at = manifest.locate("externals", name)
        if name not in used and not pack.python:
            yield _warning(f"no rule of the pack uses `{name}`", at, "take it out of `externals`")
        elif name not in standard and not pack.python and pack.origin != "shipped":
            hint = did_you_mean(name, standard) or "install the pack with an entry point, or register it in the driver"
            yield _warning(f"`{name}` is not built in, and this pack has no Python", at, hint)


def _check_example(pack: Pack, own: Resolution, limits: Limits, registry: Registry) -> Iterator[Diagnostic]:
    if not (example := pack.folder / EXAMPLE).is_file():
        yield _warning(f"the pack {pack.name} has no example", None, f"write one in {example}")
        return
    private = {signature for signature, _ in mentions(pack.statements())} - privacy.public_predicates(own.packs)
    for signature, at in dict(reversed(list(mentions(parse_file(read_source(example, limits)))))).items():
        if signature in private:
            hint = "to reach the pack's, list it under `reads` or `provides`"
            yield _warning(f"`{signature}` is private to the pack, so this is another predicate", at, hint)
    rules = [*texts(own), *placeholders(own, os.path.realpath)]
    for each in check_files([*rules, example], {}, limits, {}, registry):
        if each.severity == "error" or (each.location and each.location.source not in rules):
            yield each
