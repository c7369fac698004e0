"""clingo's symbols, to and from canonical text.

A wide number is a constant whose name is the number's text. No program can spell one, it prints as it should, and
clingo sorts it above the integers and below every other term.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from fractions import Fraction

from clingo import Function, Infimum, Number, String, Supremum, Symbol, SymbolType, Tuple_

from engine.terms import numbers
from engine.terms.values import Atom, Extreme, Id, Value, read_value

_REMEMBERED = 1 << 17
_LINE_BREAK = Function("\n")


@functools.lru_cache(_REMEMBERED)
def from_number(number: numbers.Number) -> Symbol:
    return Function(numbers.write_number(number)) if numbers.is_wide(number) else Number(int(number))


@functools.lru_cache(_REMEMBERED)
def to_number(symbol: Symbol) -> numbers.Number | None:
    kind = symbol.type
    if kind is SymbolType.Number:
        return symbol.number
    if kind is SymbolType.Function and (name := symbol.name).lstrip("-")[:1].isdigit():
        return numbers.read_number(name)
    return None


def from_value(value: Value) -> Symbol:
    match value:
        case int() | Fraction():
            return from_number(value)
        case Id():
            return Function(value.lstrip("-"), (), value[0] != "-")
        case str():
            return String(value)
        case Atom(name, args):
            return Function(name.lstrip("-"), [from_value(arg) for arg in args], name[0] != "-")
        case tuple():
            return Tuple_([from_value(item) for item in value])
    return Infimum if value is Extreme.INF else Supremum


@functools.lru_cache(_REMEMBERED)
def from_text(text: str) -> Symbol:
    return from_value(read_value(text))


@functools.lru_cache(_REMEMBERED)
def to_text(symbol: Symbol) -> str:
    return str(symbol)


def to_lines(symbols: Sequence[Symbol]) -> list[str]:
    """Each symbol's text. Printing one tuple is several times faster than printing each."""
    spaced = [_LINE_BREAK] * (2 * len(symbols))
    spaced[::2] = symbols
    return str(Tuple_(spaced))[1:-3].split(",\n,") if spaced else []
