"""The types of columns and of external atoms' inputs and outputs, and the relations that `#relation` declares."""

from __future__ import annotations

import datetime
import enum
import re
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from engine.errors import Location
from engine.terms.values import IDENTIFIER, Id, Value, plain_value

TypeName = Literal["id", "int", "number", "text", "bool", "date", "datetime", "enum", "row", "any"]

NULL = Id("null")
"""A missing value in an optional column. Anywhere else it is a constant like any other."""

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)


def _is_date(text: str) -> bool:
    try:
        return bool(_ISO_DATE.fullmatch(text) and datetime.date.fromisoformat(text))
    except ValueError:
        return False


def write_datetime(moment: datetime.datetime) -> str:
    """The one spelling of a `datetime`. A time with a zone is given in UTC, so that the texts sort as the times do."""
    return datetime.datetime.isoformat(moment if moment.utcoffset() is None else moment.astimezone(datetime.UTC))


def _is_datetime(text: str) -> bool:
    try:
        return write_datetime(datetime.datetime.fromisoformat(text)) == text
    except (ValueError, OverflowError):
        return False


@dataclass(frozen=True)
class Type:
    """An `id` names a thing: a constant, an integer, a string or a compound term.

    A `date` and a `datetime` are ISO strings. A `row` is an integer, which a loader fills with the row's number.
    """

    name: TypeName
    options: tuple[str, ...] = ()
    optional: bool = False

    def __str__(self) -> str:
        return (f"enum({', '.join(self.options)})" if self.name == "enum" else self.name) + "?" * self.optional

    @property
    def present(self) -> Type:
        """The type of the values that are not missing."""
        return replace(self, optional=False) if self.optional else self

    def is_missing(self, value: Value) -> bool:
        return self.optional and isinstance(value, Id) and value == NULL

    def admits(self, value: Value) -> bool:
        if self.is_missing(value):
            return True
        match self.name:
            case "id":
                # `"bob"` beside `bob` would be two things that look alike, and are alike in Python.
                return not (isinstance(value, Fraction) or (type(value) is str and IDENTIFIER.fullmatch(value)))
            case "int" | "row":
                return isinstance(value, int)
            case "number":
                return isinstance(value, int | Fraction)
            case "text":
                return type(value) is str
            case "bool":
                return isinstance(value, Id) and value in ("true", "false")
            case "date":
                return type(value) is str and _is_date(value)
            case "datetime":
                return type(value) is str and _is_datetime(value)
            case "enum":
                return isinstance(value, Id) and value in self.options
        return True

    def to_python(self, value: Value) -> Any:
        """An admitted value as Python code expects it: a missing one is None, and `bool` and dates are Python's."""
        if self.is_missing(value):
            return None
        if self.name == "datetime":
            return datetime.datetime.fromisoformat(str(value))
        if self.name == "bool":
            return value == "true"
        return datetime.date.fromisoformat(str(value)) if self.name == "date" else value

    def from_python(self, value: object) -> object:
        """Where the type asks for a name, a `str` that reads as one is that name. None and NaN are missing."""
        if self.name == "enum" and isinstance(value, enum.Enum):
            value = value.value if value.value in self.options else value.name.lower()
        if (plain := value if type(value) in (str, int) else plain_value(value)) is None:
            return NULL if self.optional else value
        value = plain
        if self.name == "date" and isinstance(value, datetime.datetime) and value.time() == datetime.time():
            return value.date()
        if self.name == "datetime" and isinstance(value, datetime.datetime):
            return write_datetime(value)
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
