"""Every mistake in a set of files that shows without grounding, solving or calling."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine import tables
from engine.beliefs.direct import Files
from engine.beliefs.integrity import Keys, Types, WrongType
from engine.errors import Diagnostic, InputError, Location, Source, in_text_order
from engine.externals.registry import Registry
from engine.history import recordings
from engine.language.facts import signatures
from engine.language.modules import Module
from engine.language.pitfalls import check_hyphens, check_spellings
from engine.language.program import Program
from engine.language.recovery import MAX_ERRORS, Recovery
from engine.limits import Limits
from engine.solver.client import Budget, Solver
from engine.tables.suffixes import is_data_file

if TYPE_CHECKING:
    from engine.graph import Graph

_MAX_BAD_FACTS = 20
_MAX_ROUNDS = 10


def registry_after(prepare: Callable[[Graph], object]) -> Registry:
    """The external atoms that a graph has once a function has registered its own."""
    from engine.graph import Graph, internals

    with Graph() as graph:
        prepare(graph)
        return internals.registry(graph)


def check_files(
    paths: Sequence[Path | Source],
    constants: Mapping[str, str],
    limits: Limits,
    options: Mapping[str, Any],
    registry: Registry | None = None,
    rest: Collection[str] | None = None,
) -> list[Diagnostic]:
    """Errors and warnings in the order of the text. A faulty statement is left out, and the others are still checked.

    With `rest`, the files are a part of a program whose rest gives those signatures, and clingo is not asked.
    """
    data = [path for path in paths if isinstance(path, Path) and is_data_file(path, options.get("relation"))]
    recovery = Recovery([path for path in paths if path not in data], limits)
    found: list[Diagnostic] = []
    rows: dict[Path, list[str]] = {}
    declared = {each.signature: each for module in recovery.modules.values() for each in module.relations}
    for path in data:
        try:
            contents = tables.read_contents(path, declared, tables.TableOptions(**options), limits, found)
            rows[path], recovery.modules[str(path)] = contents.facts, Module.of_header(str(path), contents.inferred)
        except InputError as error:
            found += error.diagnostics
    if files := _without_faults(recovery, constants, limits, registry or Registry()):
        program, facts = files.program, _Facts(files.program, limits)
        for step in (facts.read_rule_files, lambda: _ask_clingo(files, limits) if rest is None else None):
            try:
                step()
            except InputError as error:
                found += error.diagnostics
        for path, atoms in rows.items():
            found += check_spellings(program.written, atoms, path.name)
            facts.atoms += atoms
        found += check_hyphens(fact for module in program.modules.values() for fact in module.facts)
        found += program.flow.check_facts(facts.atoms)
        found += [error for _, error in zip(range(_MAX_BAD_FACTS), facts.errors(), strict=False)]
        named = program.signatures | {declaration.signature for declaration in program.declarations}
        given = {*signatures(facts.atoms), *filter(recovery.may_give, named), *(rest or ())}
        found += [*facts.reader.warnings, *program.warnings(given, closed=True)]
    return in_text_order(map(recovery.as_written, [*recovery.errors, *recovery.own(found)]))


def _without_faults(
    recovery: Recovery, constants: Mapping[str, str], limits: Limits, registry: Registry
) -> Files | None:
    for _ in range(_MAX_ROUNDS):
        try:
            return Files.of(recovery.modules, constants, limits, registry, recovery.parts)
        except InputError as error:
            if not recovery.leave_out(error.diagnostics) or len(recovery.errors) >= MAX_ERRORS:
                break
    return None


class _Facts:
    def __init__(self, program: Program, limits: Limits) -> None:
        self._program = program
        self._statements = [fact for module in program.modules.values() for fact in module.facts]
        self.reader = program.reader(limits)
        self.atoms: list[str] = []

    def read_rule_files(self) -> None:
        self.atoms += [atom for fact in self._statements for atom in self.reader.atoms(fact)]
        for module in self._program.modules.values():
            recordings.read(module.source)

    def _locate(self, atom: str) -> Location | None:
        return self.reader.locate(atom, self._statements)

    def errors(self) -> Iterator[Diagnostic]:
        """Lazily, since locating a fact means finding it again."""
        types, keys = Types(self._program.relations), Keys(self._program.relations)
        for atom in self.atoms if self._program.relations else ():
            try:
                types.check([atom])
            except WrongType as error:
                yield Diagnostic(error.message, self._locate(atom) or error.location, error.hint)
        for pair in keys.clashes(self.atoms):
            clash = keys.error([pair])
            yield Diagnostic(clash.message, self._locate(pair[1]) or clash.location, clash.hint)


def _ask_clingo(files: Files, limits: Limits) -> None:
    compiled, solver = files.compile(), Solver()
    try:
        solver.call("check", (compiled.text,), Budget(limits), compiled)
    finally:
        solver.stop()
