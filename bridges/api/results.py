"""Results that several operations share. They are the command line's `--json`, with every list bounded."""

from __future__ import annotations

import json
from fractions import Fraction
from typing import Any

from pydantic import Field

from bridges.api.frame import PAGE, Result, page
from bridges.api.refusals import Remark
from engine import Change, Explanation
from engine.operations.changes import change_to_dict
from engine.tables import to_json

_LISTS = ("told", "retracted", "added", "removed", "answers")


def _exact(digits: str) -> float | str:
    number = float(digits)
    return number if abs(number) < 2**53 and Fraction(repr(number)) == Fraction(digits) else digits


def json_value(term: object) -> Any:
    """A term for JSON. A number that a double would round is a string of its digits, and a third is "1r3"."""
    return term if type(term) in (int, str) else json.loads(to_json(term), parse_float=_exact)


class CallAnswer(Result):
    request: str
    rows: list[list[str]]


class Changed(Result):
    """What a change did, or would do."""

    revision: int | None
    """Null if no revision was made: a preview, a diff, or a change that changed nothing."""
    author: str
    time: str
    message: str
    told: list[str]
    retracted: list[str]
    """The facts that lost a source, by retraction or by a newer value for their key."""
    added: list[str]
    """The beliefs that came, told or derived."""
    removed: list[str]
    """The beliefs that went."""
    rules: dict[str, str]
    """For each rule file that changed, the edit."""
    answers: list[CallAnswer]
    """The answers of external atoms that came into use."""
    totals: dict[str, int]
    """The whole length of each list, of which `limit` and `offset` chose a part."""
    warnings: list[Remark]

    @classmethod
    def of(cls, change: Change, limit: int = PAGE, offset: int = 0) -> Changed:
        fields: dict[str, Any] = change_to_dict(change)
        pages: dict[str, Any] = {name: page(fields[name], limit, offset) for name in _LISTS}
        return cls(
            **fields | pages,
            totals={name: len(fields[name]) for name in _LISTS},
            warnings=[Remark.about(warning) for warning in page(change.warnings, PAGE)],
        )


class Paired(Result):
    """The rows of one relation that differ."""

    relation: str
    key: list[str] | None
    columns: list[str]
    """The key, then each other column's old and new value and, for numbers, their difference."""
    rows: list[list[Any]]
    kinds: list[str]
    """For each row: changed, added or removed."""
    counts: dict[str, int]
    totals: dict[str, dict[str, Any]]
    """For each column of numbers, the old and new sum of the rows that differ, and the difference."""


class Compared(Changed):
    """What a change would do, or what differs between two revisions."""

    impact: list[Paired] = Field(default_factory=list)
    """For the relations that were asked for."""

    @classmethod
    def paired(cls, change: Change, relations: list[str] | str | None, limit: int, offset: int) -> Compared:
        names = [relations] if isinstance(relations, str) else relations or []
        tables = json_value(change.impact(*names).to_dicts(limit, offset)) if relations else []
        return cls(**dict(Changed.of(change, limit, offset)), impact=tables)


class ProofStep(Result):
    kind: str
    text: str
    note: str
    atom: str | None
    location: dict[str, Any] | None
    bindings: dict[str, str]
    details: dict[str, Any]
    children: list[int]
    """The steps that it rests on, as positions in the whole list."""


def lines_of(lines: list[str], left: int) -> str:
    return "\n".join([*lines, f"... and {left} more lines"] if left > 0 else lines)


class Explained(Result):
    """An explanation."""

    text: str
    """As a tree to read, of which `limit` and `offset` choose the lines."""
    steps: list[ProofStep]
    """The root comes first."""
    total: int
    """How many steps there are."""
    total_lines: int = 0
    revision: int

    @classmethod
    def of(cls, explanation: Explanation, revision: int, limit: int = PAGE, offset: int = 0) -> Explained:
        steps, lines = explanation.to_dict()["steps"], str(explanation).rstrip("\n").split("\n")
        text = lines_of(page(lines, limit, offset), len(lines) - offset - limit)
        shown = page(steps, limit, offset)
        return cls(text=text, steps=shown, total=len(steps), total_lines=len(lines), revision=revision)
