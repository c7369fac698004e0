"""Solve rule files once, with a single fresh Control, where nothing needs the justification network."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from engine.beliefs.integrity import Keys, Types, WrongType
from engine.errors import Diagnostic, LimitError, Source
from engine.externals.registry import Registry
from engine.language import syntax as s
from engine.language.closed import Compiled, compile_closed
from engine.language.dependencies import derived_atoms
from engine.language.facts import signatures
from engine.language.modules import Module, read_modules
from engine.language.pitfalls import check_hyphens
from engine.language.program import Program
from engine.limits import Limits
from engine.solver import runs
from engine.solver.client import Budget, Solver
from engine.solver.solution import Solution
from engine.terms.values import RESERVED


class Files(NamedTuple):
    """Rule files, parsed and checked."""

    program: Program
    facts: list[str]
    """The plain facts."""
    computed: list[s.Rule]
    """The facts that have arithmetic, intervals or pools."""

    @classmethod
    def read(
        cls, paths: Sequence[Path | Source], constants: Mapping[str, str], limits: Limits, registry: Registry
    ) -> Files:
        return cls.of(read_modules(paths, os.path.realpath, limits), constants, limits, registry)

    @classmethod
    def of(
        cls, modules: Mapping[str, Module], constants: Mapping[str, str], limits: Limits, registry: Registry
    ) -> Files:
        program = Program(modules, constants, registry)
        reader, written = (
            program.reader(limits),
            [f for module in modules.values() for f in module.facts],
        )
        facts = [atom for fact in written if isinstance(fact, s.Facts) for atom in reader.atoms(fact)]
        return cls(
            program, facts, [rule for fact in written if isinstance(fact, s.Rule) for rule in program.prepare(fact)]
        )

    def compile(self) -> Compiled:
        program = self.program
        return compile_closed(
            [*self.computed, *program.rules, *program.key_constraints],
            self.facts,
            [*program.theories, *program.declarations],
        )

    def warnings(self) -> list[Diagnostic]:
        known = {atom.signature for atom in s.find(s.Pred, *self.computed)}
        found = self.program.warnings(known | signatures(self.facts), closed=True)
        found += check_hyphens(fact for module in self.program.modules.values() for fact in module.facts)
        return found + self.program.flow.check_facts(self.facts)

    def need_network(self) -> bool:
        """Calls, derived types and exact stratified sums are the host's work, and recordings are a ledger's."""
        program = self.program
        functions = {aggregate.function for aggregate in s.find(s.Aggregate, *program.split.stratified)}
        recorded = any("%@choice" in module.source.text for module in program.modules.values())
        return bool(program.sites or functions - {"", "#count"} or recorded) or not self._fit_relations()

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
        return not Keys(relations).update((), self.facts)


def solve_directly(
    paths: Sequence[Path], constants: Mapping[str, str], models: int, limits: Limits, solver: Solver | None = None
) -> Solution | None:
    """None if the files need a Graph, if only to explain why they have no answer set."""
    solver, budget, solution = solver or Solver(), Budget(limits), Solution()
    try:
        solver.start()
        files = Files.read(paths, constants, limits, Registry())
        if files.need_network():
            return None
        compiled, solution.relations = files.compile(), files.program.relations
        try:
            # The search for misspelt names has a core to itself while the worker grounds.
            outcome = runs.solve(
                solver, compiled, budget, models=models, meanwhile=lambda: solution.warnings.extend(files.warnings())
            )
        except LimitError as error:
            solution.error = files.program.name_growth(error, [*files.program.rules, *files.computed])
            return solution
    finally:
        solver.stop()
    hidden = RESERVED in compiled.text and files.program.shown is None
    solution.take(
        outcome,
        [[a for a in model if not a.startswith(RESERVED)] for model in outcome.models] if hidden else outcome.models,
    )
    solution.exhausted |= outcome.finished and not files.program.split.open_predicates
    solution.warnings += outcome.warnings
    solution.error = None if outcome.finished else budget.exceeded("time")
    return solution
