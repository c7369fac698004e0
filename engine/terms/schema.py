"""The types of columns and of external atoms' inputs and outputs, and the relations that `#relation` declares."""

from __future__ import annotations

import datetime
import re
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from engine.errors import Location
from engine.terms.values import IDENTIFIER, Id, Value

TypeName = Literal["id", "int", "number", "text", "bool", "date", "enum", "any"]

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)


def _is_date(text: str) -> bool:
    try:
        return bool(_ISO_DATE.fullmatch(text) and datetime.date.fromisoformat(text))
    except ValueError:
        return False


@dataclass(frozen=True)
class Type:
    """An `id` names a thing: a constant, an integer, a string or a compound term. A `date` is an ISO string."""

    name: TypeName
    options: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"enum({', '.join(self.options)})" if self.name == "enum" else self.name

    def admits(self, value: Value) -> bool:
        match self.name:
            case "id":
                # `"bob"` beside `bob` would be two things that look alike, and are alike in Python.
                return not (isinstance(value, Fraction) or (type(value) is str and IDENTIFIER.fullmatch(value)))
            case "int":
                return isinstance(value, int)
            case "number":
                return isinstance(value, int | Fraction)
            case "text":
                return type(value) is str
            case "bool":
                return isinstance(value, Id) and value in ("true", "false")
            case "date":
                return type(value) is str and _is_date(value)
            case "enum":
                return isinstance(value, Id) and value in self.options
        return True

    def to_python(self, value: Value) -> Any:
        """An admitted value as Python code expects it: `bool` and `date` become Python's own."""
        if self.name == "bool":
            return value == "true"
        return datetime.date.fromisoformat(str(value)) if self.name == "date" else value

    def from_python(self, value: object) -> object:
        """Where the type asks for a name, a `str` that reads as one is that name."""
        if self.name in ("id", "enum") and type(value) is str and IDENTIFIER.fullmatch(value):
            return Id(value)
        return value


class Column(NamedTuple):
    name: str
    type: Type


@dataclass(frozen=True)
class Relation:
    """`key` holds column positions, or is None if there is no key. With `key()` the relation has at most one row."""

    name: str
    columns: tuple[Column, ...]
    key: tuple[int, ...] | None = None
    open: bool = False
    """Whether repairs may tell and retract facts of this relation."""
    location: Location | None = field(default=None, compare=False, repr=False)

    @property
    def signature(self) -> str:
        return f"{self.name}/{len(self.columns)}"
