"""Explaining beliefs, and trying changes to them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from engine.operations.arguments import OneAtom, Retract, Tell
from engine.operations.parameters import Parameter

if TYPE_CHECKING:
    from engine import Change, Explanation, Graph, Repairs


@dataclass
class Why:
    atom: OneAtom

    def run(self, graph: "Graph") -> "Explanation":
        return graph.why(self.atom)


class WhyNot(Why):
    def run(self, graph: "Graph") -> "Explanation":
        return graph.why_not(self.atom)


@dataclass
class WhyFell:
    atom: OneAtom

    def run(self, graph: "Graph") -> "Explanation":
        return graph.why_fell(self.atom)


@dataclass
class WhatIf:
    tell: Tell = None
    retract: Retract = None

    def run(self, graph: "Graph") -> "Change":
        return graph.what_if(self.tell or (), self.retract or ())


@dataclass
class FindRepairs:
    tell: Tell = None
    retract: Retract = None
    limit: Annotated[int, Parameter("The most repairs to list.", "N", ge=1, le=100)] = 3

    def run(self, graph: "Graph", atom: str | None) -> "Repairs":
        return graph.repairs(atom, tell=self.tell or (), retract=self.retract or (), limit=self.limit)
