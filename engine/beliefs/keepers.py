"""The helper predicates that the host maintains: the values of aggregates, and the deadlines that have passed."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from sortedcontainers import SortedList

from engine.beliefs.network import Instance, Network, Node, Table
from engine.language.lowering import Aggregation, Deadline
from engine.terms.numbers import Number
from engine.terms.values import read_value, split_atom, term_order, write_value

HOST = -1
"""The clause number of an instance that a keeper vouches for."""


class Keeper:
    """Watches some predicates and, when their level is quiet, justifies atoms of its `output`."""

    def __init__(self, network: Network, output: Table, *watched: Table) -> None:
        self.output = output
        self.touched: dict[Node, None] = {}
        self._network = network
        self._name = output.signature.partition("/")[0]
        for table in watched:
            table.watcher = self.touch

    def touch(self, node: Node) -> None:
        self.touched[node] = None
        self._network.pending.add(self.output.level.number)

    def _vouch(self, premise: Node, *args: str) -> Instance:
        return self._network.add(HOST, self.output.node(f"{self._name}({','.join(args)})"), (premise,))

    def settle(self) -> None:
        raise NotImplementedError


class _Group:
    __slots__ = ("instance", "members", "node", "ordered", "total")

    def __init__(self) -> None:
        self.node: Node | None = None
        self.instance: Instance | None = None
        self.members: set[Node] = set()
        self.total: Number = 0
        self.ordered: SortedList[tuple[Any, str]] | None = None


class Aggregator(Keeper):
    """One accumulator for each group, over its distinct tuples."""

    def __init__(self, aggregation: Aggregation, network: Network, table: Callable[[str], Table]) -> None:
        self._elements = table(aggregation.element)
        super().__init__(network, table(aggregation.value), table(aggregation.group), self._elements)
        self._function = aggregation.function
        self._groups: dict[str, _Group] = {}

    def members(self, value: Node) -> list[Node]:
        """The element atoms behind a value."""
        return list(self._groups[split_atom(value.text)[1][0]].members)

    def settle(self) -> None:
        changed: dict[str, _Group] = {}
        for node in self.touched:
            key, *rest = split_atom(node.text)[1]
            group = changed[key] = self._groups.get(key) or self._groups.setdefault(key, _Group())
            if node.table is not self._elements:
                group.node = node if node.true else None
            elif node.true != (node in group.members):
                self._count(group, node, rest[0])
        self.touched.clear()
        for key, group in changed.items():
            value = self._value(group)
            if old := group.instance:
                if old.missing == 0 and old.head.text == f"{self._name}({key},{value})":
                    continue
                self._network.drop(old)
            group.instance = self._vouch(group.node, key, value) if group.node else None
            if not group.node and not group.members:
                del self._groups[key]

    def _count(self, group: _Group, node: Node, terms: str) -> None:
        (group.members.add if node.true else group.members.remove)(node)
        if self._function == "#count" or terms == "()":
            return
        text = split_atom(terms)[1][0]
        weight = read_value(text)
        if self._function in ("#min", "#max"):
            if group.ordered is None:
                group.ordered = SortedList()
            (group.ordered.add if node.true else group.ordered.remove)((term_order(weight), text))
        elif isinstance(weight, int | Fraction) and (weight > 0 or self._function == "#sum"):
            group.total += weight if node.true else -weight

    def _value(self, group: _Group) -> str:
        if self._function == "#min":
            return group.ordered[0][1] if group.ordered else "#sup"
        if self._function == "#max":
            return group.ordered[-1][1] if group.ordered else "#inf"
        return write_value(len(group.members) if self._function == "#count" else group.total)


class Deadlines(Keeper):
    """Keeps the watched values in order, so that a tick of the clock touches only those that it passes."""

    def __init__(self, deadline: Deadline, network: Network, table: Callable[[str], Table]) -> None:
        self._clock = table(deadline.clock)
        super().__init__(network, table(deadline.reached), self._clock, table(deadline.watch))
        self._op = deadline.op
        self._times: SortedList[tuple[Any, str]] = SortedList()
        self._watches: SortedList[tuple[Any, str]] = SortedList()
        self._watched: dict[str, Node] = {}
        self._reached: dict[str, Instance] = {}

    def clock(self) -> Node | None:
        """The clock atom that reaches furthest."""
        return self._clock.nodes[self._times[-1 if ">" in self._op else 0][1]] if self._times else None

    def _boundary(self) -> int:
        """The position in the watches at which those reached end, or for `<` begin."""
        if not self._times:
            return 0 if ">" in self._op else len(self._watches)
        time = self._times[-1 if ">" in self._op else 0][0]
        return self._watches.bisect_left((time, "\U0010ffff" if self._op in (">=", "<") else ""))

    def settle(self) -> None:
        entries = [(node, (term_order(read_value(split_atom(node.text)[1][-1])), node.text)) for node in self.touched]
        self.touched.clear()
        review = []
        for node, entry in entries:
            if node.table is not self._clock:
                self._watches.discard(entry)
                self._watched.pop(node.text, None)
                if instance := self._reached.pop(node.text, None):
                    self._network.drop(instance)
                if node.true:
                    self._watches.add(entry)
                    self._watched[node.text] = node
                    review.append(entry)
        before = self._boundary()
        for node, entry in entries:
            if node.table is self._clock:
                self._times.discard(entry)
                if node.true:
                    self._times.add(entry)
        after = self._boundary()
        edge = self._watches[after] if after < len(self._watches) else None
        for entry in [*review, *self._watches.islice(min(before, after), max(before, after))]:
            text = entry[1]
            reached = (edge is None or entry < edge) == (">" in self._op)
            if reached and text not in self._reached:
                self._reached[text] = self._vouch(self._watched[text], *split_atom(text)[1])
            elif not reached and text in self._reached:
                self._network.drop(self._reached.pop(text))
