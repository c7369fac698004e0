"""What think mode answers."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from engine import Atom, Change, Explanation


def _texts(atoms: Iterable[Atom]) -> list[str]:
    return list(map(str, atoms))


@dataclass(frozen=True)
class Failure:
    """One premise that a proposal does not meet."""

    kind: Literal["type", "key", "constraint", "ensure", "underived", "goal"]
    premise: str
    reason: str
    location: str | None = None
    explanation: Explanation | None = None

    def to_dict(self) -> dict[str, Any]:
        tree = self.explanation and str(self.explanation).rstrip("\n")
        return {**vars(self), "explanation": tree}

    def __str__(self) -> str:
        return f"{self.premise}  {self.reason}"


@dataclass(frozen=True)
class Option:
    """A whole proposal that passes the gate."""

    facts: tuple[Atom, ...]
    retract: tuple[Atom, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {"facts": _texts(self.facts), "retract": _texts(self.retract)}

    def __str__(self) -> str:
        return "; ".join([*(f"retract {atom}" for atom in self.retract), *_texts(self.facts)])


@dataclass(frozen=True)
class Hints:
    options: list[Atom]
    complete: bool
    """Whether every candidate was tried."""
    tried: int
    refused: dict[Atom, Failure]
    """The first few candidates that did not pass."""

    def to_dict(self) -> dict[str, Any]:
        refused = [{"fact": str(atom), "reason": str(failure)} for atom, failure in self.refused.items()]
        return {"options": _texts(self.options), "complete": self.complete, "tried": self.tried, "refused": refused}

    def __str__(self) -> str:
        return "\n".join(_texts(self.options))


@dataclass(frozen=True)
class Verdict:
    status: Literal["admitted", "refused", "untrusted"]
    facts: tuple[Atom, ...]
    failures: list[Failure] = field(default_factory=list)
    options: list[Option] = field(default_factory=list)
    change: Change | None = None
    """What was written."""

    @property
    def admitted(self) -> bool:
        return self.status == "admitted"

    def to_dict(self) -> dict[str, Any]:
        change = self.change
        return {
            "status": self.status,
            "admitted": self.admitted,
            "facts": _texts(self.facts),
            "failures": [failure.to_dict() for failure in self.failures],
            "options": [option.to_dict() for option in self.options],
            "added": _texts(change.added if change else ()),
            "removed": _texts(change.removed if change else ()),
            "revision": change.revision if change else None,
        }

    def __str__(self) -> str:
        lines = [f"{self.status}: {'; '.join(_texts(self.facts))}".removesuffix(": ")]
        for failure in self.failures:
            lines += [f"  failed: {failure.premise}" + (f"  ({failure.location})" if failure.location else "")]
            lines += [f"    {failure.reason}"]
        lines += [f"  option: {option}" for option in self.options]
        return "\n".join([*lines, str(self.change)] if self.change else lines)
