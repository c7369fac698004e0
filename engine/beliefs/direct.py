"""Solve rule files once, with a single fresh Control, where no belief has to be kept up to date."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from engine.beliefs.integrity import Keys, Types, WrongType
from engine.errors import ConstraintError, Diagnostic, InputError, LimitError, Source
from engine.externals.registry import Registry
from engine.language import syntax as s
from engine.language.closed import Compiled, compile_closed
from engine.language.dependencies import derived_atoms, derives
from engine.language.directives import is_action, unused_projection
from engine.language.facts import signatures
from engine.language.modules import Module, NeedsSteps, read_modules
from engine.language.pitfalls import check_hyphens
from engine.language.program import Program
from engine.limits import Limits
from engine.solver import runs, settled
from engine.solver.client import Budget, Solver
from engine.solver.options import SolverOptions
from engine.solver.solution import Solution, beyond_bounds, not_proved, out_of_time
from engine.terms.values import RESERVED

if TYPE_CHECKING:
    from engine.language.parts import Parts

_CHOICE = re.compile("%@(?:choice|unproved)")


class Files(NamedTuple):
    """Rule files, parsed and checked."""

    program: Program
    facts: list[str]
    """The plain facts."""
    computed: list[s.Rule]
    """The facts that have arithmetic, intervals or pools."""
    parts: Parts | None = None
    """If the program is grounded part by part."""
    placed: Sequence[tuple[s.Part | None, list[str]]] = ()
    """Then, the plain facts with their parts."""

    @classmethod
    def read(
        cls,
        paths: Sequence[Path | Source],
        constants: Mapping[str, str],
        limits: Limits,
        registry: Registry,
    ) -> Files:
        modules, parts = _read_modules(paths, limits, allow_scripts=False)
        return cls.of(modules, constants, limits, registry, parts)

    @classmethod
    def of(
        cls,
        modules: Mapping[str, Module],
        constants: Mapping[str, str],
        limits: Limits,
        registry: Registry,
        parts: Parts | None = None,
    ) -> Files:
        program = Program(modules, constants, registry)
        reader, written = program.reader(limits), [fact for module in modules.values() for fact in module.facts]
        placed = [
            (parts.of(fact) if parts else None, reader.atoms(fact)) for fact in written if isinstance(fact, s.Facts)
        ]
        computed = [rule for fact in written if isinstance(fact, s.Rule) for rule in program.prepare(fact)]
        return cls(program, [atom for _, atoms in placed for atom in atoms], computed, parts, placed)

    def compile(self) -> Compiled:
        program = self.program
        if self.parts:
            return self.parts.compile(program, self.computed, self.placed)
        rules = [*self.computed, *program.rules, *program.key_constraints]
        return compile_closed(rules, self.facts, [*program.theories, *program.declarations])

    def warnings(self, closed: bool = True) -> list[Diagnostic]:
        known = {atom.signature for atom in s.find(s.Pred, *self.computed)}
        # All the facts need a look only if a few of them do not already give every predicate that is read.
        known |= signatures(self.facts[:: 1 + len(self.facts) // 997])
        given = known.union(self.program.relations, *map(derives, self.program.written))
        if (self.program.signatures | {one.signature for one in self.program.declarations}) - given - {""}:
            known |= signatures(self.facts)
        found = self.program.warnings(known, closed)
        found += check_hyphens(fact for module in self.program.modules.values() for fact in module.facts)
        return found + self.program.flow.check_facts(self.facts)

    def need_network(self) -> bool:
        """Calls, derived types and exact stratified sums are the host's work, and recordings are a ledger's."""
        program = self.program
        functions = {aggregate.function for aggregate in s.find(s.Aggregate, *program.split.stratified)}
        recorded = any(_CHOICE.search(module.source.text) for module in program.modules.values())
        return (
            bool(program.sites or program.failures or functions - {"", "#count"} or recorded)
            or not self._fit_relations()
        )

    def _fit_relations(self) -> bool:
        """Whether all atoms of declared relations are plain facts, and those are in order."""
        relations = self.program.relations
        if not relations:
            return True
        declared = {relation.name for relation in relations.values()}
        derived = (atom for rule in [*self.program.rules, *self.computed] for atom in derived_atoms(rule.head))
        if any(atom.name.lstrip("-") in declared for atom in derived):
            return False
        try:
            Types(relations).check(self.facts)
        except WrongType:
            return False
        return not Keys(relations).clashes(self.facts)


def _read_modules(
    paths: Sequence[Path | Source], limits: Limits, allow_scripts: bool
) -> tuple[dict[str, Module], Parts | None]:
    if not allow_scripts:
        with contextlib.suppress(NeedsSteps):
            return read_modules(paths, os.path.realpath, limits), None
    from engine.language.parts import Parts

    parts = Parts(paths, os.path.realpath, limits, allow_scripts)
    if parts.scripts or parts.incremental:
        return parts.modules, parts
    return read_modules(paths, os.path.realpath, limits), None


def solve_directly(
    paths: Sequence[Path | Source],
    constants: Mapping[str, str],
    models: int | None,
    limits: Limits,
    solver: Solver | None = None,
    *,
    options: SolverOptions | None = None,
    allow_scripts: bool = False,
    data: Callable[[dict[str, Module]], list[str]] | None = None,
) -> Solution | None:
    """None if the files need a Graph.

    `data` gives the facts of data files, and adds a module for each header. Only a program with parts takes them here.
    """
    solver, budget, solution, options = solver or Solver(), Budget(limits), Solution(), options or SolverOptions()
    try:
        solver.start()
        modules, parts = _read_modules(paths, limits, allow_scripts)
        if data and not parts:
            return None
        rows = data(modules) if data else []
        files = Files.of(modules, constants, limits, Registry(), parts)
        if not parts and files.need_network():
            return None
        program, solution.relations = files.program, files.program.relations
        solution.columns = {each.signature: each for each in program.columns.relations}
        if rows:
            files = files._replace(facts=files.facts + rows, placed=[*files.placed, (None, rows)])
        compiled = files.compile()
        try:
            outcome = (_drive if files.parts else _solve)(files, compiled, solver, budget, models, options, solution)
        except LimitError as error:
            solution.error = program.name_growth(error, [*program.rules, *files.computed])
            return solution
    finally:
        solver.stop()
    hidden = program.shown is None and RESERVED in compiled.text
    solution.take(outcome, _without_helpers if hidden else lambda atoms: atoms, options)
    solution.warnings += outcome.warnings
    if models not in (None, 1) and not options.projection:
        solution.warnings += unused_projection([*program.declarations, *program.rules])
    if files.parts:
        for model in solution.models if program.relations else ():
            _check_relations(program, model)
    else:
        solution.exhausted |= outcome.finished and not program.split.open_predicates
    if not outcome.finished and outcome.costs and limits.accept_best:
        solution.warnings += [not_proved(outcome.costs)] * (solution.status != "optimum")
    elif not outcome.finished:
        solution.error = solution.error or out_of_time(budget, outcome)
    elif solution.status == "unsatisfiable" and not solution.error:
        if options.bounds:
            solution.error = beyond_bounds(options)
        elif files.parts:
            solution.error = ConstraintError(f"solve call {len(outcome.searches)}, the last, found no answer set")
    return solution


def _without_helpers(atoms: list[str]) -> list[str]:
    return [atom for atom in atoms if not atom.startswith(RESERVED)]


def _check_relations(program: Program, atoms: list[str]) -> None:
    Types(program.relations).check(atoms)
    keys = Keys(program.relations)
    if clashes := keys.clashes(atoms):
        raise keys.error(clashes)


def _solve(
    files: Files,
    compiled: Compiled,
    solver: Solver,
    budget: Budget,
    models: int | None,
    options: SolverOptions,
    solution: Solution,
) -> runs.Outcome:
    def meanwhile() -> None:
        """The search for misspelt names has a core to itself while the worker grounds."""
        solution.warnings = files.warnings()

    is_settled = all(is_action(rule, "#show") for rule in files.program.split.searched)
    for_clasp = options.task(models, heuristics=False)["arguments"]  # Only clasp can tell whether they are valid.
    if is_settled and not for_clasp and (outcome := settled.ground(solver, compiled, budget, meanwhile)):
        return outcome
    return runs.solve(solver, compiled, budget, models=models, options=options, meanwhile=meanwhile)


def _drive(
    files: Files,
    compiled: Compiled,
    solver: Solver,
    budget: Budget,
    models: int | None,
    options: SolverOptions,
    solution: Solution,
) -> runs.Outcome:
    from engine.solver.driving import drive

    program, parts = files.program, files.parts
    assert parts
    for site in program.sites:
        message = f"`&{site.name}` cannot be called in a program that has a script or is solved step by step"
        raise InputError(message, site.at, "work its values out beforehand, or in a function of a script")
    _check_relations(program, files.facts)
    task, steps = runs.task_for(compiled, options, models), parts.steps(program.constants.values)
    driven = drive(solver, compiled, budget, task, steps, parts.scripts)
    solution.printed, solution.error = driven.printed, driven.error
    if driven.has_main:  # It may add any fact or rule, ground any part, and register a propagator.
        theories = {atom.at for atom in s.find(s.Theory, *program.rules)}
        solution.warnings += [one for one in files.warnings(closed=False) if one.location not in theories]
    else:
        solution.warnings += [*files.warnings(), *parts.unused()]
    return driven.outcome
