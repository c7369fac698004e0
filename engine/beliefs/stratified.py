"""The stratified part of a program, kept up to date at the cost of what each change touches."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterable

from engine.beliefs.answers import Answers, Asker, Oracle
from engine.beliefs.grounder import Grounder
from engine.beliefs.keepers import Aggregator, Deadlines, Keeper
from engine.beliefs.network import Level, Network, Node, Table
from engine.errors import EngineError, LimitError
from engine.language import syntax as s
from engine.language.closed import compile_closed
from engine.language.deltas import compile_deltas
from engine.language.dependencies import components, derives, reads
from engine.language.program import Program
from engine.limits import MAX_DEPTH
from engine.solver import runs
from engine.solver.client import Budget, Solver
from engine.terms.values import RESERVED, depth_of, signature_of

_SLICE = 2000
_LONGEST_ATOM = 1_000_000
_ROUNDS_BEFORE_LEAP = 128
_ATOMS_A_ROUND = 30
"""A round of grounding costs about as much as passing this many atoms through a fresh Control."""


class Stratified:
    def __init__(self, program: Program, solver: Solver) -> None:
        self.program = program
        self._solver = solver
        lowering = program.lowering
        self.deltas = compile_deltas(lowering.clauses)

        edges: dict[str, set[str]] = defaultdict(set)
        for clause in self.deltas.clauses:
            edges[clause.head].update(clause.positive, clause.negative)
        for _, *inputs, output in [*lowering.aggregations, *lowering.deadlines]:
            edges[output].update(inputs)
        for site in program.sites:
            edges[site.answer].add(site.request)
        # Predicates that do not depend on each other share a level, and so share rounds and batches of calls.
        self._depth: dict[str, int] = {}
        self._recursive: set[str] = set()
        for members in components(edges):
            below = {signature for member in members for signature in edges.get(member, ())}
            depth = max((self._depth.get(signature, 0) + 1 for signature in below), default=int(members[0] in edges))
            self._depth |= dict.fromkeys(members, depth)
            if not below.isdisjoint(members):
                self._recursive.update(members)

        self.network = network = Network(max(self._depth.values(), default=0) + 1)
        self.tables: dict[str, Table] = {}
        for signature in {name for clause in self.deltas.clauses for name in clause.positive}:
            self.table(signature).read = True
        self.grounder = Grounder(self.deltas, network, self.table, solver)
        self.answers = Answers(program.sites, network, self.table)
        keepers: list[Keeper] = [Aggregator(aggregation, network, self.table) for aggregation in lowering.aggregations]
        keepers += [Deadlines(deadline, network, self.table) for deadline in lowering.deadlines]
        self.keepers = {keeper.output: keeper for keeper in [*keepers, *self.answers.askers]}
        self._keepers_at: dict[Level, list[Keeper]] = defaultdict(list)
        for keeper in self.keepers.values():
            self._keepers_at[keeper.output.level].append(keeper)

    def table(self, signature: str) -> Table:
        if signature not in self.tables:
            self.tables[signature] = Table(
                signature,
                self.network.levels[self._depth.get(signature, 0)],
                recursive=signature in self._recursive,
                internal=signature.startswith(RESERVED),
                input=self.deltas.inputs.get(signature),
            )
        return self.tables[signature]

    def node(self, atom: str) -> Node:
        return self.table(signature_of(atom)).node(atom)

    def find(self, atom: str) -> Node | None:
        table = self.tables.get(signature_of(atom))
        return table.nodes.get(atom) if table else None

    def true_atoms(self, signatures: Iterable[str]) -> list[str]:
        return [atom for name in signatures if name in self.tables for atom in self.tables[name].true_atoms()]

    def tell(self, atoms: Iterable[str], budget: Budget) -> None:
        """Many atoms are taken in by slices, so that the worker can start on the first while the rest are read."""
        network, remaining = self.network, iter(atoms)
        while batch := list(itertools.islice(remaining, _SLICE)):
            for atom in batch:
                network.tell(self.table(signature_of(atom)).node(atom))
            if len(batch) == _SLICE:
                network.relabel(network.levels[0])
                self.grounder.advance(budget)

    def settle(self, oracle: Oracle, budget: Budget) -> None:
        """Bring every level up to date, lowest first. After an error of the oracle it can be called again."""
        network = self.network
        if self.grounder.waiting:
            network.pending.add(0)
        while network.pending:
            level = network.levels[min(network.pending)]
            try:
                self._settle_level(level, oracle, budget)
            except LimitError as error:
                busy = {name for name, table in self.tables.items() if table.level is level}
                raise self.program.name_growth(error, self.program.split.stratified, busy) from None
            network.pending.discard(level.number)

    def _settle_level(self, level: Level, oracle: Oracle, budget: Budget) -> None:
        network, keepers = self.network, self._keepers_at.get(level)
        grounder = self.grounder
        rounds, first_round, leap_after = 0, grounder.rounds, _ROUNDS_BEFORE_LEAP
        while True:
            network.relabel(level)
            if network.fresh and (rounds := rounds + 1) > 2:
                upcoming = list(itertools.islice(network.fresh, _SLICE))
                _refuse_huge_terms(upcoming)
                budget.watch(len(upcoming) + 10)
                if grounder.rounds - first_round >= leap_after and not grounder.waiting:
                    network.fresh += self._leap(level, leap_after, budget)
                    leap_after *= 2
            if network.fresh or grounder.waiting:
                grounder.advance(budget)
                continue
            if not (keepers and (due := [keeper for keeper in keepers if keeper.touched])):
                return
            # Calls come last, when all that could still withdraw a request has been heard.
            if local := [keeper for keeper in due if not isinstance(keeper, Asker)]:
                for keeper in local:
                    keeper.settle()
            else:
                with budget.paused():
                    self.answers.settle([keeper for keeper in due if isinstance(keeper, Asker)], oracle)

    def _leap(self, level: Level, rounds: int, budget: Budget) -> list[Node]:
        """A long chain takes a round for each link. Once that costs more, let a fresh Control find where it ends.

        The atoms are only made known to the grounder; the network still decides which are true.
        """
        own = {name for name, table in self.tables.items() if table.level is level and table.recursive}
        rules = [rule for rule in self.program.lowering.clauses if derives(rule) <= own]
        inputs = own.union(*map(reads, rules))
        if not rules or sum(len(self.table(name).nodes) for name in inputs) > rounds * _ATOMS_A_ROUND:
            return []
        shows = [s.Declaration("#show", name, at=rules[0].at) for name in own]
        try:
            outcome = runs.solve(self._solver, compile_closed(rules, self.true_atoms(inputs), shows), budget)
        except EngineError as error:
            if isinstance(error, LimitError):
                raise
            return []  # The network meets the same fault, and reports it if it lasts.
        nodes = [self.node(atom) for model in outcome.models for atom in model]
        for node in nodes:
            self.network.before.setdefault(node, node.true)
        _refuse_huge_terms(nodes)
        return [node for node in nodes if node.table.read]


def _refuse_huge_terms(nodes: Iterable[Node]) -> None:
    for node in nodes:
        if len(node.text) > 2 * MAX_DEPTH and node.table.recursive and not node.told:
            if len(node.text) > _LONGEST_ATOM:
                raise LimitError(f"stopped at the limit of {_LONGEST_ATOM:,} characters for a recursive atom")
            # Helper atoms wrap the author's terms in up to two more levels.
            if depth_of(node.text) > MAX_DEPTH + 1 + 2 * node.table.internal:
                raise LimitError(f"stopped at the limit of {MAX_DEPTH} for the depth of a term")
