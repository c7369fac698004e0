"""The `@` functions that compiled rules call. None raises: no result is an empty list."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from clingo import Function, Number, String, Symbol, SymbolType, Tuple_

from engine.solver.scales import Scales
from engine.solver.symbols import from_number, from_text, to_number, to_text
from engine.terms.arithmetic import TOTAL, Refused, Undefined, calculate, describe
from engine.terms.numbers import is_too_large, whole_if_possible
from engine.terms.values import read_value, term_order, write_prose

Result = Symbol | Sequence[Symbol]

_TRUTH = (Number(0), Number(1))
_ORDERS = {name: getattr(operator, name) for name in ("lt", "le", "gt", "ge", "eq", "ne")}


def _apply(name: str, symbols: Sequence[Symbol]) -> Symbol:
    operands: list[Any] = [to_number(symbol) for symbol in symbols]
    if None not in operands:
        return from_number(calculate(name, *operands))
    symbol = symbols[operands.index(None)]
    if name == "neg" and symbol.type is SymbolType.Function:
        return Function(symbol.name, symbol.arguments, not symbol.positive)
    raise Undefined(f"{str(symbol)[:80]} is not a number")


def _compare(tests: Sequence[Callable[[Any, Any], bool]], *symbols: Symbol) -> Symbol:
    keys: list[Any] = [to_number(symbol) for symbol in symbols]
    if None in keys:
        keys = [term_order(read_value(str(symbol))) for symbol in symbols]
    if len(tests) == 1:
        return _TRUTH[tests[0](*keys)]
    return _TRUTH[all(test(*pair) for test, pair in zip(tests, itertools.pairwise(keys), strict=True))]


class Functions:
    """A name such as `add_3` is the operation `add` at site 3."""

    def __init__(self) -> None:
        self.scales = Scales()
        self.faults: dict[tuple[int, str], tuple[str, str]] = {}
        """By site and severity, the first message and hint of the operations that have no fault rule."""

    def __getattr__(self, name: str) -> Callable[..., Result]:
        first, *rest = name.split("_")
        function: Callable[..., Result]
        if first in _ORDERS:
            function = functools.partial(_compare, [_ORDERS[op] for op in (first, *rest)])
        elif first == "fault":
            function = functools.partial(self._find_fault, rest[0])
        elif first in ("weight", "limit", "unscale", "cost"):
            function = functools.partial(getattr(self.scales, first), int(rest[0]))
        elif len(rest) == 1 and rest[0].isdigit():
            function = functools.partial(self._calculate, first, int(rest[0]))
        else:
            raise AttributeError(f"unknown external `{name}`")
        setattr(self, name, function)
        return function

    def _calculate(self, name: str, site: int, *symbols: Symbol) -> Result:
        try:
            return _apply(name, symbols)
        except (Undefined, Refused) as error:
            if name in TOTAL:
                severity, message, hint = describe(error)
                self.faults.setdefault((site, severity), (message, hint))
            return []

    def _find_fault(self, name: str, *symbols: Symbol) -> Result:
        try:
            _apply(name, symbols)
        except (Undefined, Refused) as error:
            return Tuple_([String(part) for part in describe(error)])
        return []

    def num(self, text: Symbol) -> Symbol:
        return from_text(text.string)

    def format(self, *pieces: Symbol) -> Symbol:
        return String("".join(write_prose(read_value(str(piece))) for piece in pieces))

    def call(self, *symbols: Symbol) -> Result:
        return self._builtin("call", symbols)

    def test(self, *symbols: Symbol) -> Result:
        return self._builtin("test", symbols)

    def fails(self, *symbols: Symbol) -> Result:
        return self._builtin("fails", symbols)

    def _builtin(self, kind: str, symbols: Sequence[Symbol]) -> Result:
        from engine.externals.builtins import TERMS

        return list(map(from_text, TERMS[kind](*map(to_text, symbols))))

    def solve(self, value: Symbol, factor: Symbol, offset: Symbol, integral: Symbol) -> Result:
        """The X for which `factor * X + offset` is the value."""
        total, times, plus = to_number(value), to_number(factor), to_number(offset)
        assert times
        assert plus is not None
        if total is None:
            if plus or times not in (1, -1) or value.type is not SymbolType.Function:
                return []
            return value if times == 1 else _apply("neg", [value])
        found = total - plus if times == 1 else whole_if_possible(Fraction(total - plus) / times)
        among_integers = total.denominator == times.denominator == plus.denominator == 1
        if is_too_large(found) or (found.denominator != 1 and among_integers and integral.number):
            return []
        return from_number(found)
