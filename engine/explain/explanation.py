"""The public results: the tree of an explanation, and a repair."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from engine.errors import Diagnostic, Location
from engine.terms.values import Atom, Value

if TYPE_CHECKING:
    from rich.console import RenderableType

Kind = Literal[
    "told",
    "derived",
    "chosen",
    "call",
    "test",
    "absent",
    "aggregate",
    "matches",
    "missing",
    "rule",
    "failed",
    "fell",
    "changed",
    "violated",
    "conflict",
    "note",
]


@dataclass(eq=False, repr=False, slots=True)
class Explanation:
    """One step, with the steps that it rests on. A shared sub-proof is one object with several parents."""

    kind: Kind
    text: str
    """What the step is about: an atom, a premise or a call."""
    note: str = ""
    """What is said of it, for people. Programs read `details`."""
    atom: Atom | None = None
    location: Location | None = None
    """The author's rule or premise."""
    bindings: dict[str, Value] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    """Ready for JSON. The keys depend on the kind."""
    children: list[Explanation] = field(default_factory=list)

    def walk(self) -> Iterator[Explanation]:
        """Every step once, depth first, starting with this one."""
        seen, stack = set(), [self]
        while stack:
            if (step := stack.pop()) not in seen:
                seen.add(step)
                yield step
                stack += reversed(step.children)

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
