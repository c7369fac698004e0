"""What a step of an explanation holds. The renderers read no more than this."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from engine.errors import Location
from engine.terms.values import Atom, Value

Kind = Literal[
    "told",
    "derived",
    "chosen",
    "call",
    "test",
    "absent",
    "aggregate",
    "matches",
    "excluded",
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
class Step:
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
    children: list[Self] = field(default_factory=list)

    def walk(self) -> Iterator[Self]:
        """Every step once, depth first, starting with this one."""
        seen, stack = set(), [self]
        while stack:
            if (step := stack.pop()) not in seen:
                seen.add(step)
                yield step
                stack += reversed(step.children)
