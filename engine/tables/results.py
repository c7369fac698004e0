"""A query's bindings for other libraries: a column at a time, in Python's own types."""

from __future__ import annotations

import datetime
import importlib
from collections.abc import Sequence
from decimal import Context, Decimal
from fractions import Fraction
from types import ModuleType
from typing import Any

from engine.errors import InputError
from engine.terms.values import write_value

_ROUNDED = Context(prec=28)
_POLARS_DIGITS = 38


def plain(value: object) -> object:
    """A fraction is a `Decimal`: exact, or to 28 digits if it has no end. A name or a compound term is its text."""
    if isinstance(value, Fraction):
        text = write_value(value)
        return _ROUNDED.divide(value.numerator, value.denominator) if "r" in text else Decimal(text)
    if value is None or isinstance(value, int | datetime.date):
        return value
    return str(value) if isinstance(value, str) else write_value(value)


def _uniform(values: Sequence[object]) -> tuple[list[Any], type | None]:
    """The plain values and their one type, if they have one. Integers among decimals, or past 64 bits, are decimals."""
    column: list[Any] = list(map(plain, values))
    types = set(map(type, column)) - {type(None)}
    if types == {int, Decimal} or (types == {int} and any(abs(value or 0) >= 2**63 for value in column)):
        return [None if value is None else Decimal(value) for value in column], Decimal
    return column, types.pop() if len(types) == 1 else None


def _library(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise InputError(f"{name} is not installed", hint=f"pip install {name}") from None


def to_pandas(columns: dict[str, Sequence[object]]) -> Any:
    pandas = _library("pandas")

    def series(values: Sequence[object]) -> Any:
        column, kind = _uniform(values)
        # pandas would make floats of integers that have gaps.
        nullable = {int: "Int64", bool: "boolean"} if None in column else {}
        return pandas.Series(column, dtype=nullable.get(kind) if kind else object)

    return pandas.DataFrame({name: series(values) for name, values in columns.items()})


def to_polars(columns: dict[str, Sequence[object]]) -> Any:
    """A Polars column has one type, so terms of several kinds are texts, as are numbers of more than 38 digits."""
    polars = _library("polars")

    def series(name: str, values: Sequence[object]) -> Any:
        column, kind = _uniform(values)
        present = [value for value in column if value is not None]
        if kind is Decimal:
            scale = max(0, *(-value.as_tuple().exponent for value in present))
            room = _POLARS_DIGITS - max(0, *(value.adjusted() + 1 for value in present))
            endless = any(isinstance(value, Fraction) and "r" in write_value(value) for value in values)
            if scale <= room or (endless and room > 0):
                unit, digits = Decimal(1).scaleb(-min(scale, room)), Context(prec=_POLARS_DIGITS + 1)
                column = [None if value is None else digits.quantize(value, unit) for value in column]
                return polars.Series(name, column, polars.Decimal(_POLARS_DIGITS, min(scale, room)))
        elif kind:
            return polars.Series(name, column)
        return polars.Series(name, [None if value is None else str(value) for value in column], polars.String)

    return polars.DataFrame([series(name, values) for name, values in columns.items()])
