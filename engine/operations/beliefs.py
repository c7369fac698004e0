"""Explaining beliefs, and trying changes to them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from engine.operations.arguments import Retract, Tell
from engine.operations.parameters import Parameter

if TYPE_CHECKING:
    from pathlib import Path

    from engine import Change, Explanation, Graph, Repairs
    from engine.errors import Source

Asked = Annotated[
    str,
    Parameter(
        "One atom, with `_` for any value.",
        "ATOM",
        positional=True,
        min_length=1,
        examples=["adult(ann)", "age(ann,_)"],
    ),
]


@dataclass
class Why:
    atom: Asked
    depth: Annotated[int | None, Parameter("Go only so many rules deep.", "N", ge=1)] = None
    members: Annotated[int, Parameter("Fold an aggregate that has more members.", "N", ge=0, le=10_000)] = 20
    words: Annotated[bool, Parameter("Use the sentences that the rules give with #sentence.")] = False

    def run(self, graph: "Graph") -> "Explanation":
        return graph.why(self.atom, depth=self.depth, members=self.members, words=self.words)


class WhyNot(Why):
    def run(self, graph: "Graph") -> "Explanation":
        return graph.why_not(self.atom, depth=self.depth, members=self.members, words=self.words)


@dataclass
class WhyFell:
    atom: Asked

    def run(self, graph: "Graph") -> "Explanation":
        return graph.why_fell(self.atom)


@dataclass
class WhatIf:
    tell: Tell = None
    retract: Retract = None

    def run(
        self,
        graph: "Graph",
        load: "Sequence[Path | Source]" = (),
        source: str | None = None,
        constants: Mapping[str, object] | None = None,
        **options: Any,
    ) -> "Change":
        """A command loads files, and a server only the texts that it is sent."""
        tell, retract = self.tell or (), self.retract or ()
        return graph.what_if(tell, retract, load=load, source=source, constants=constants, **options)


@dataclass
class FindRepairs:
    tell: Tell = None
    retract: Retract = None
    limit: Annotated[int, Parameter("The most repairs to list.", "N", ge=1, le=100)] = 3

    def run(self, graph: "Graph", atom: str | None) -> "Repairs":
        return graph.repairs(atom, tell=self.tell or (), retract=self.retract or (), limit=self.limit)
