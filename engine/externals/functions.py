"""A Python function read as a relation: types from its annotations, rows from its result."""

from __future__ import annotations

import collections.abc
import datetime
import enum
import inspect
import itertools
import operator
import types
import typing
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, NamedTuple, Union

from engine.errors import ExternalError, InputError
from engine.terms.numbers import is_too_large, write_decimal, write_number
from engine.terms.schema import Type
from engine.terms.values import IDENTIFIER, Atom, Id, Value, read_value, write_value

MAX_ROWS = 100_000
"""The most rows that one call may give."""

Rows = tuple[tuple[str, ...], ...]

_NONE = type(None)
_COLLECTIONS = (
    list,
    set,
    frozenset,
    collections.abc.Iterator,
    collections.abc.Iterable,
    collections.abc.Generator,
    collections.abc.Sequence,
)
_USABLE = "use int, Fraction, float, Decimal, str, Id, bool, date, datetime, Literal, an Enum, Atom or Any"


def _unchanged(value: Any) -> Any:
    return value


class _Slot(NamedTuple):
    """An input or output: its type, and how a value of that type becomes what the annotation promises."""

    type: Type
    convert: Callable[[Any], Any] = _unchanged


_PLAIN: dict[object, _Slot] = {
    int: _Slot(Type("int")),
    Fraction: _Slot(Type("number"), Fraction),
    float: _Slot(Type("number"), float),
    Decimal: _Slot(Type("number"), lambda number: Decimal(write_decimal(number, digits=28))),
    str: _Slot(Type("text")),
    Id: _Slot(Type("id")),
    bool: _Slot(Type("bool"), Type("bool").to_python),
    datetime.date: _Slot(Type("date"), datetime.date.fromisoformat),
    datetime.datetime: _Slot(Type("datetime"), datetime.datetime.fromisoformat),
    Atom: _Slot(Type("any"), lambda value: Atom(str(value)) if isinstance(value, Id) else value),
    Any: _Slot(Type("any")),
    object: _Slot(Type("any")),
}


def _option(member: object) -> str:
    """The constant for a `Literal` string or an `Enum` member: its value if that is a name, else its name."""
    if not isinstance(member, enum.Enum):
        return member if isinstance(member, str) else repr(member)
    value = member.value
    return value if isinstance(value, str) and IDENTIFIER.fullmatch(value) else member.name.lower()


def _alternatives(annotation: Any) -> tuple[Any, ...]:
    is_union = typing.get_origin(annotation) in (Union, types.UnionType)
    return typing.get_args(annotation) if is_union else (annotation,)


def _without_none(annotation: Any) -> Any:
    rest = tuple(part for part in _alternatives(annotation) if part is not _NONE)
    return Union[rest] if rest else annotation  # noqa: UP007


def _enum_slot(members: Sequence[object], subject: str) -> _Slot:
    by_option = {_option(member): member for member in members}
    if len(by_option) < len(members) or not by_option or not all(map(IDENTIFIER.fullmatch, by_option)):
        raise InputError(
            f"the options of {subject} are not distinct constants: {', '.join(map(repr, members))}",
            hint="a constant starts with a to z, then has letters, digits or _",
        )
    return _Slot(Type("enum", tuple(by_option)), by_option.__getitem__)


def _slot(annotation: Any, subject: str) -> _Slot:
    if typing.get_origin(annotation) is Literal:
        return _enum_slot(typing.get_args(annotation), subject)
    if isinstance(annotation, enum.EnumType):
        return _enum_slot(list(annotation), subject)
    if hasattr(annotation, "__supertype__"):
        return _slot(annotation.__supertype__, subject)
    parts = _alternatives(annotation)
    if len(parts) > 1 and all(part in (int, Fraction, float, Decimal) for part in parts):
        exact = _PLAIN[next(part for part in (Fraction, Decimal, float) if part in parts)]
        return _Slot(
            exact.type, lambda number: number if int in parts and type(number) is int else exact.convert(number)
        )
    if not isinstance(annotation, collections.abc.Hashable) or annotation not in _PLAIN:
        raise InputError(f"{subject} cannot have the type {inspect.formatannotation(annotation)}", hint=_USABLE)
    return _PLAIN[annotation]


def _read_annotations(function: Callable[..., Any], name: str) -> tuple[inspect.Signature, dict[str, Any]]:
    if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
        raise InputError(f"&{name} is an async function", hint="wrap it in `asyncio.run`, with `concurrent=True`")
    try:
        signature = inspect.signature(function, eval_str=True)
        annotations = {key: parameter.annotation for key, parameter in signature.parameters.items()}
        annotations["return"] = signature.return_annotation
        given = {key: value for key, value in annotations.items() if value is not signature.empty}
        # `signature` sees through partials and callable objects; `get_type_hints` strips `Annotated`.
        return signature, typing.get_type_hints(types.SimpleNamespace(__annotations__=given))
    except Exception as error:
        raise InputError(
            f"cannot read the annotations of &{name}: {error}",
            hint="annotate a Python function with types that are defined at the top level of its module",
        ) from error


class TypedFunction:
    """Calls a function on engine values, and checks what it returns."""

    def __init__(self, function: Callable[..., Any], name: str) -> None:
        signature, hints = _read_annotations(function, name)
        slots: list[_Slot] = []
        self.required = 0
        for key, parameter in signature.parameters.items():
            mandatory = parameter.default is parameter.empty
            if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD):
                slots.append(_slot(_without_none(hints.get(key, Any)), f"the input `{key}` of &{name}"))
                self.required += mandatory
            elif mandatory and parameter.kind is not parameter.VAR_KEYWORD:
                raise InputError(f"the input `{key}` of &{name} has no fixed position", hint="use plain parameters")
        if "return" not in hints:
            raise InputError(f"&{name} has no return annotation", hint="add one such as `-> int`, or `-> None`")

        result = _without_none(hints["return"])
        self._optional = _NONE in _alternatives(hints["return"])
        self._many = typing.get_origin(result) in _COLLECTIONS and bool(typing.get_args(result))
        row = typing.get_args(result)[0] if self._many else result
        is_named_tuple = isinstance(row, type) and issubclass(row, tuple) and hasattr(row, "_fields")
        self._several = is_named_tuple or typing.get_origin(row) is tuple
        if is_named_tuple:
            columns = tuple(typing.get_type_hints(row).get(key, Any) for key in row._fields)
        else:
            columns = typing.get_args(row) if self._several else () if result is _NONE else (row,)

        self.inputs = tuple(slot.type for slot in slots)
        self.outputs = tuple(_slot(column, f"an output of &{name}").type for column in columns)
        self._converters = [slot.convert for slot in slots]
        self._function = function

    def __call__(self, values: Sequence[Value]) -> Rows:
        result = self._function(*map(operator.call, self._converters, values))
        if not self.outputs:
            return ((),)
        if result is None and self._optional:
            return ()
        if self._many and (isinstance(result, str) or not isinstance(result, Iterable)):
            raise ExternalError(f"it gave {_brief(result)}, not a collection of rows")
        items = result if self._many else (result,)
        rows = write_rows(self.outputs, items if self._several else zip(items))
        return tuple(sorted(rows)) if isinstance(result, set | frozenset) else rows


def _brief(value: object) -> str:
    try:
        text = repr(value)
    except ValueError:  # Python refuses to print an integer of thousands of digits.
        return "a huge number"
    return text if len(text) <= 80 else f"{text[:77]}..."


def _write_output(type_: Type, value: Any) -> str:
    if type(value) in (int, Fraction) and type_.name == "number" and not is_too_large(value):
        return write_number(value)
    if isinstance(value, enum.Enum) and type_.name == "enum":
        value = _option(value)
    elif isinstance(value, Id) and type_.name == "text":
        value = str(value)
    elif not isinstance(value, int) and hasattr(value, "__index__"):  # NumPy's integers
        value = operator.index(value)
    try:
        text = write_value(type_.from_python(value))
    except InputError as error:
        raise ExternalError(f"it gave {_brief(value)}: {error.message}", hint=error.hint) from None
    if not type_.admits(read_value(text)):
        raise ExternalError(f"it gave {_brief(value)}, which is not of type {type_}")
    return text


def write_rows(outputs: Sequence[Type], rows: Iterable[object]) -> Rows:
    """Rows of Python values as distinct rows of canonical texts, checked against the output types."""
    written = []
    for row in itertools.islice(rows, MAX_ROWS + 1):
        if not isinstance(row, tuple | list) or len(row) != len(outputs):
            raise ExternalError(f"it gave {_brief(row)}, not a row of ({', '.join(map(str, outputs))})")
        written.append(tuple(map(_write_output, outputs, row)))
    if len(written) > MAX_ROWS:
        raise ExternalError(f"it gave more than {MAX_ROWS:,} rows")
    return tuple(dict.fromkeys(written))
