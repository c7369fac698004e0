"""The public results: the tree of an explanation, and a repair."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from engine.errors import Diagnostic
from engine.explain.steps import Kind as Kind
from engine.explain.steps import Step
from engine.terms.values import Atom

if TYPE_CHECKING:
    from rich.console import RenderableType


@dataclass(eq=False, repr=False, slots=True)
class Explanation(Step):
    """One step, with the steps that it rests on. A shared sub-proof is one object with several parents."""

    children: list[Explanation] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """`{"steps": [...]}`, the root first. Children are positions in that list, so that JSON never nests deeply."""
        from engine.explain import graphs

        return graphs.as_dict(self)

    def to_mermaid(self) -> str:
        from engine.explain import graphs

        return graphs.as_mermaid(self)

    def to_dot(self) -> str:
        from engine.explain import graphs

        return graphs.as_dot(self)

    def __str__(self) -> str:
        from engine.explain import outlines

        return outlines.as_text(self)

    def __repr__(self) -> str:
        return f"<Explanation {self.kind} {self.text!r}>"

    def __rich__(self) -> RenderableType:
        from engine.explain import outlines

        return outlines.as_rich(self)

    def _repr_html_(self) -> str:
        from engine.explain import outlines

        return outlines.as_html(self)


@dataclass
class Repair:
    """Facts to tell and to retract, in one change. A told value supersedes the old one for its key, as ever."""

    tell: list[Atom]
    retract: list[Atom]

    def __str__(self) -> str:
        steps = [*(f"retract {atom}" for atom in self.retract), *(f"tell {atom}" for atom in self.tell)]
        return "; ".join(steps) or "change nothing"


class Repairs(list[Repair]):
    """The repairs that were found. `warnings` is empty unless the search was cut short."""

    def __init__(self, repairs: Iterable[Repair] = ()) -> None:
        super().__init__(repairs)
        self.warnings: list[Diagnostic] = []
