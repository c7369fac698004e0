"""Feed new atoms to the worker's long-lived Control, and add the instances that come back to the network."""

from __future__ import annotations

import time
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from engine.beliefs.network import Network, Node, Table
from engine.errors import Diagnostic
from engine.language.deltas import Deltas
from engine.language.filters import Filter
from engine.solver import messages
from engine.solver.client import Budget, Solver
from engine.terms.values import split_atom

_SLACK = 10_000
"""How much waste is borne, besides an amount in proportion to what is live, before any is cleared."""

_SMALLEST_SLICE = 200
_LARGEST_SLICE = 2000


class _Join(NamedTuple):
    """A clause, entered from the new atoms of one predicate."""

    part: str
    clause: int
    others: frozenset[int]
    """The predicates whose stored atoms it reads."""


def _by_table(nodes: Iterable[Node]) -> dict[Table, list[Node]]:
    """Those that have no id yet, each once. They get -1, which stays where only filters read them."""
    groups: dict[Table, list[Node]] = defaultdict(list)
    for node in nodes:
        if not node.id:
            node.id = -1
            groups[node.table].append(node)
    return groups


class Grounder:
    """Every instance whose premises all have an `id` is in the network.

    A false atom keeps its id and its instances for a while, so that its return needs no grounding. It is evicted as
    soon as it joins with a new atom, so that corrections do not multiply.
    """

    def __init__(self, deltas: Deltas, network: Network, table: Callable[[str], Table], solver: Solver) -> None:
        self._deltas = deltas
        self._network = network
        self._solver = solver
        self._shapes = [
            (len(clause.positive), table(clause.head), [table(signature) for signature in clause.negative])
            for clause in deltas.clauses
        ]
        self._filters: dict[Table, list[tuple[int, Filter]]] = defaultdict(list)
        self._joins: dict[int | str, list[_Join]] = defaultdict(list)
        for number, clause in enumerate(deltas.clauses):
            if clause.filter:
                self._filters[table(clause.positive[0])].append((number, clause.filter))
                continue
            inputs = [deltas.inputs[signature] for signature in clause.positive]
            for part in dict.fromkeys(inputs):
                others = frozenset(other for other in inputs if other != part or inputs.count(part) > 1)
                self._joins[part].append(_Join(f"join_{number}_{part}", number, others))
            if not inputs:
                self._joins["start"].append(_Join(f"join_{number}_start", number, frozenset()))
        self._stored: set[int] = set()
        """The predicates that the grounder has ever had an atom of."""
        self._forgotten: set[int | None] = set()
        """Those of which the present worker holds an atom that is gone."""
        self._under_way: list[_Join] = []
        self.waiting = False
        """Whether the worker owes a reply."""
        self._known: dict[int, Node] = {}
        self._last_id = 0
        self._gone: list[int] = []
        self._idle: OrderedDict[Node, None] = OrderedDict()
        """The false atoms that have an id, oldest first."""
        self._token = object()
        self.rounds = 0
        self.seconds: dict[int, float] | None = None
        """If set, each clause is grounded in a call of its own, and its time is added here."""
        self.warnings: list[Diagnostic] = []

    def start(self, budget: Budget) -> None:
        """Have clingo check the program, and ground the clauses that have no premises."""
        if self._joins:
            self._load(budget)
        if self._joins["start"]:
            self._send([], self._joins["start"], budget)

    def advance(self, budget: Budget) -> None:
        """Take the worker's reply, give it the next fresh atoms, then add the reply's instances.

        Atoms go in slices, so that the worker grounds one while the instances of the last are added here.
        """
        fresh = self._network.fresh
        reply = self._receive(budget) if self.waiting else None
        if fresh:
            size = min(max(len(fresh) // 2, _SMALLEST_SLICE), _LARGEST_SLICE)
            groups = _by_table([fresh.popleft() for _ in range(min(size, len(fresh)))])
            if joined := {table: nodes for table, nodes in groups.items() if table.input is not None}:
                if self._solver.tenant is not self._token:
                    self._load(budget)
                batches = self._number(joined)
                joins = [join for batch in batches for join in self._joins[batch[0]] if join.others <= self._stored]
                self._send(batches, joins, budget)
            for table, nodes in groups.items():
                self._match(table, nodes)
        if reply:
            self._add(reply)

    def _load(self, budget: Budget) -> None:
        """Give the worker the program, and every atom that a former worker knew."""
        compiled = self._deltas.compiled
        self._solver.tenant = None
        self._solver.call("start", (compiled.text,), budget, compiled)
        nodes = list(self._known.values())
        self._known, self._last_id, self._gone, self._forgotten = {}, 0, [], set()
        for node in nodes:
            node.id = 0
        if nodes:
            self._send(self._number(_by_table(nodes)), [], budget := Budget(budget.limits, len(nodes) / 10_000))
            self._receive(budget)
        self._solver.tenant = self._token

    def _match(self, table: Table, nodes: list[Node]) -> None:
        for clause, matcher in self._filters.get(table, ()):
            started = self.seconds is not None and time.perf_counter()
            _, heads, negated = self._shapes[clause]
            for node in nodes:
                if atoms := matcher.match(split_atom(node.text)[1]):
                    absent = tuple(map(Table.node, negated, atoms[1:])) if negated else ()
                    self._network.add(clause, heads.node(atoms[0]), (node,), absent)
            if self.seconds is not None:
                self.seconds[clause] += time.perf_counter() - started

    def _number(self, groups: dict[Table, list[Node]]) -> list[tuple[int, int, list[str]]]:
        batches = []
        for table, members in groups.items():
            assert table.input is not None
            self._stored.add(table.input)
            batches.append((table.input, self._last_id + 1, [node.text for node in members]))
            for number, node in enumerate(members, self._last_id + 1):
                node.id = number
                self._known[number] = node
            self._last_id += len(members)
        return batches

    def _send(self, batches: list[tuple[int, int, list[str]]], joins: list[_Join], budget: Budget) -> None:
        among = any(batch[0] in join.others for batch in batches for join in joins)
        collect = any(self._deltas.clauses[join.clause].collected for join in joins)
        parts, timed = (
            [join.part + "_careful" * bool(join.others & self._forgotten) for join in joins],
            self.seconds is not None,
        )
        self._solver.request("step", (batches, self._gone, parts, among, collect, timed), budget)
        self._gone, self._under_way, self.waiting = [], joins, True
        self.rounds += 1
        self._solver.used += 1 + sum([len(batch[2]) for batch in batches])

    def _receive(self, budget: Budget) -> list[str]:
        self.waiting = False
        lines, faults, seconds = self._solver.reply(budget, self._deltas.compiled)
        self._solver.used += len(lines)
        if faults:
            self.warnings += messages.faults(faults, self._deltas.compiled)
        if self.seconds is not None:
            for join, spent in zip(self._under_way, seconds, strict=True):
                self.seconds[join.clause] += spent
        return list(lines)

    def _add(self, lines: list[str]) -> None:
        add, shapes, known = self._network.add, self._shapes, self._known
        for line in lines:
            number, _, rest = line[1:-1].partition(",")
            clause = int(number)
            count, heads, negated = shapes[clause]
            *ids, head = rest.split(",", count)
            try:
                premises = tuple([known[int(identity)] for identity in ids])
            except KeyError:
                continue  # A premise is a sentinel, or is gone and gringo had not yet tested that.
            absent: tuple[Node, ...] = ()
            if negated:
                head, *texts = split_atom(f"({head})")[1]
                absent = tuple(map(Table.node, negated, texts))
            add(clause, heads.node(head), premises, absent)

    def tidy(self) -> None:
        """After a change: forget the atoms that are of no more use, and retire a worker that is mostly waste."""
        network, idle = self._network, self._idle
        for node in network.before:
            if not node.true and node.id:
                idle[node] = None
            elif idle:
                idle.pop(node, None)
        for node in network.wasteful:
            if not node.true and node.id:
                self._evict(node)
        network.wasteful.clear()
        while len(idle) > _SLACK // 10 and len(idle) > network.instances.total() // 3:
            self._evict(next(iter(idle)))
        for node in network.before:
            if not (node.true or node.id or node.mentions):
                node.table.nodes.pop(node.text, None)
        network.before.clear()
        if self._solver.used > _SLACK and self._solver.used > _SLACK + 2 * (
            len(self._known) + network.instances.total()
        ):
            self._solver.stop()

    def _evict(self, node: Node) -> None:
        self._idle.pop(node, None)
        if self._known.pop(node.id, None):
            self._gone.append(node.id)
            self._forgotten.add(node.table.input)
        node.id = 0
        self._network.before.setdefault(node, False)
        for instance in list(node.readers or ()):
            if node in instance.premises:
                self._network.drop(instance)
