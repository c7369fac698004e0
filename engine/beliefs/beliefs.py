"""All that holds under one program: the stratified part, one answer set of the rest, and the checks on both."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from engine.beliefs.answers import Oracle
from engine.beliefs.integrity import Keys, Types
from engine.beliefs.network import Node
from engine.beliefs.search import Inconsistent as Inconsistent
from engine.beliefs.search import Listing as Listing
from engine.beliefs.search import Search
from engine.beliefs.stratified import Stratified
from engine.errors import ConstraintError, Diagnostic, Location
from engine.externals.calls import Call, Request
from engine.language.dependencies import complement
from engine.language.exact import FAULT
from engine.language.lowering import VIOLATED
from engine.language.program import Program
from engine.solver import messages
from engine.solver.client import Budget, Solver
from engine.terms.values import read_atom, signature_of


class Delta(NamedTuple):
    added: list[str]
    removed: list[str]
    warnings: list[Diagnostic]


class Beliefs:
    """After an update that raised an error of a check or a call, the reverse update restores it; see `steady`."""

    def __init__(self, program: Program, solver: Solver) -> None:
        self.program = program
        self.solver = solver
        self.stratified = Stratified(program, solver)
        self.search = Search(program, solver, self._true_atoms)
        self.types = Types(program.relations)
        self.keys = Keys(program.relations)
        self.chosen: dict[str, dict[str, None]] = {}
        """The atoms of the open predicates in the answer set that is believed, by signature."""
        self.searches = 0
        self.rechosen = False
        """Whether the last update searched, or was given a choice."""
        self.steady = True
        """False while the network is being changed. If an update ends that way, these beliefs are unusable."""
        self._started = False

    def holds(self, atom: str) -> bool:
        if self.chosen and atom in self.chosen.get(signature_of(atom), ()):
            return True
        node = self.stratified.find(atom)
        return node is not None and node.true

    def atoms(self, signature: str) -> list[str]:
        if signature in self.search.open:
            return list(self.chosen.get(signature, ()))
        return self.stratified.true_atoms([signature])

    def signatures(self) -> set[str]:
        return {name for name, table in self.stratified.tables.items() if not table.internal} | self.search.open

    def signatures_with_facts(self) -> set[str]:
        return {
            name for name, table in self.stratified.tables.items() if any(node.told for node in table.nodes.values())
        }

    def all_atoms(self) -> list[str]:
        return [atom for signature in self.signatures() for atom in self.atoms(signature)]

    def choice(self) -> list[str]:
        return [atom for atoms in self.chosen.values() for atom in atoms]

    def update(
        self,
        told: Collection[str],
        untold: Iterable[str],
        answers: Iterable[str],
        oracle: Oracle,
        budget: Budget,
        *,
        choice: Collection[str] | None = None,
        search: bool = True,
        former: Collection[str] | None = None,
        listing: Listing | None = None,
    ) -> Delta:
        """`answers` names those that were replaced. A `choice` is adopted; a search tries the `former` one first."""
        stratified, network = self.stratified, self.stratified.network
        self.steady = False
        first, self._started = not self._started, True
        stratified.grounder.seconds = defaultdict(float) if listing and listing.timed else None
        if first:
            stratified.grounder.start(budget)
        for atom in untold:
            network.untell(stratified.node(atom))
        stratified.tell(told, budget)
        stratified.answers.refresh(answers)
        stratified.settle(_Steadying(self, oracle) if stratified.answers.askers else oracle, budget)

        changed = [node for node, was in network.before.items() if node.true != was]
        risen = [node for node in changed if node.true]
        added = [node.text for node in risen if not node.table.internal]
        removed = [node.text for node in changed if not node.true and not node.table.internal]
        clashes = self.keys.update(removed, added)
        stratified.grounder.tidy()
        warnings, stratified.grounder.warnings = stratified.grounder.warnings, []
        self.steady = True

        warnings += self._check(risen, clashes)
        if self.search.rules or listing:
            affected = first or any(node.table.signature in self.search.inputs for node in changed)
            if search and (affected or listing or former is not None):
                self.searches += 1
                choice = self.search.choose(
                    budget, former if former is not None or first else self.choice(), listing, warnings
                )
            added, removed = (
                [node.text for node in changed if node.true == truth and self._is_stratified(node)]
                for truth in (True, False)
            )
            if choice is not None:
                self._adopt(choice, added, removed)
        self.rechosen = choice is not None
        return Delta(added, removed, warnings)

    def _is_stratified(self, node: Node) -> bool:
        return not node.table.internal and node.table.signature not in self.search.open

    def _check(self, risen: list[Node], clashes: list[tuple[str, str]]) -> list[Diagnostic]:
        helpers = [node for node in risen if node.table.internal]
        faults = [read_atom(node.text).args for node in helpers if node.text.startswith(FAULT)]
        warnings = (
            messages.faults([(site, *rest) for site, rest in faults], self.stratified.deltas.compiled) if faults else []
        )
        if self.program.relations:
            self.types.check([node.text for node in risen if not node.told])
        if clashes:
            raise self.keys.error(clashes)
        tables = self.stratified.tables
        opposed = {table for table in {node.table for node in risen} if complement(table.signature) in tables}
        for node in risen if opposed else ():
            if node.table in opposed and (other := self.stratified.find(complement(node.text))) and other.true:
                atom = node.text.lstrip("-")
                raise ConstraintError(f"both {atom} and -{atom} would hold", hint="retract a fact behind one of them")
        if violations := [node for node in helpers if node.text.startswith(VIOLATED)]:
            raise Inconsistent(violations)
        return warnings

    def _true_atoms(self, signatures: Iterable[str] | None) -> list[str]:
        return self.stratified.true_atoms(self.signatures() - self.search.open if signatures is None else signatures)

    def _adopt(self, choice: Collection[str], added: list[str], removed: list[str]) -> None:
        old, new = set(self.choice()), set(choice)
        added += sorted(new - old)
        removed += sorted(old - new)
        chosen: dict[str, dict[str, None]] = {}
        for atom in choice:
            chosen.setdefault(signature_of(atom), {})[atom] = None
        self.chosen = chosen


class _Steadying:
    """While a call is under way the network is at rest, so a failure there leaves it fit for the reverse update."""

    def __init__(self, beliefs: Beliefs, oracle: Oracle) -> None:
        self._beliefs, self._oracle = beliefs, oracle

    def answer(self, requests: Sequence[tuple[Request, str, Location]]) -> list[tuple[str, Call]]:
        self._beliefs.steady = True
        answers = self._oracle.answer(requests)
        self._beliefs.steady = False
        return answers
