"""The graph on which `rules/stock` decides one question after another."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction

from engine.graph import Graph
from engine.limits import Limits
from engine.packs import load_pack
from engine.reasoning.numeric.answering.facts import Q, template_facts
from engine.reasoning.numeric.templates import Template
from engine.terms.values import Atom

_CHANGES_PER_GRAPH = 250
"""A graph keeps its history, so it is replaced now and then."""


class Decider:
    def __init__(self, templates: Sequence[Template], threshold: Fraction | None, limits: Limits | None = None) -> None:
        self._lasting = {fact for each in enumerate(templates) for fact in template_facts(*each)}
        self._lasting |= set() if threshold is None else {Atom("threshold", threshold)}
        self._limits = limits
        self._graph: Graph | None = None
        self._told: set[Atom] = set()

    def close(self) -> None:
        if self._graph:
            self._graph.close()
        self._graph, self._told = None, set()

    def pose(self, facts: Iterable[Atom]) -> Graph:
        """The graph with these facts in place of the last question's."""
        if self._graph and self._graph.revision >= _CHANGES_PER_GRAPH:
            self.close()
        wanted = set(facts) - self._lasting
        try:
            if not self._graph:
                self._graph = Graph(limits=self._limits)
                load_pack(self._graph, "stock")
                self._graph.tell([Atom("asked", Q), *self._lasting])
            with self._graph.transaction():
                self._graph.retract(self._told - wanted)
                self._graph.tell(wanted - self._told)
        except BaseException:
            self.close()
            raise
        self._told = wanted
        return self._graph
