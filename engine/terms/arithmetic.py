"""The exact operations. The compiler folds constants with them, and the worker calls them while grounding."""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction

from engine.limits import MAX_DIGITS
from engine.terms.numbers import SMALL, Number, is_too_large, is_wide, whole_if_possible, write_number


class Undefined(Exception):
    """As in clingo, the rule does not apply for these values. It earns a warning."""


class Refused(Exception):
    """Any result would mislead, so it is an error. The arguments are a message and a hint."""


def describe(error: Undefined | Refused) -> tuple[str, str, str]:
    """The severity, the message and the hint."""
    if isinstance(error, Refused):
        return "error", error.args[0], error.args[1]
    return "warning", str(error), "the rule does not apply to this value; add a test for it if that is intended"


def _whole(what: str, hint: str, *numbers: Number) -> list[int]:
    for number in numbers:
        if number.denominator != 1:
            raise Refused(f"{what} is for integers, but {write_number(number)} reached it", hint)
    return [number.numerator for number in numbers]


def _divide(left: Number, right: Number) -> Number:
    if not right:
        raise Undefined(f"{write_number(left)} is divided by zero")
    return Fraction(left) / right


def _divide_integers(left: Number, right: Number) -> Number:
    if type(left) is type(right) is int and right:
        return left // right if (left < 0) == (right < 0) else -(-left // right)
    hint = "for exact division declare the column `number`, write a decimal such as `2.0`, or use a #concept"
    return int(_divide(*_whole("this division", hint, left, right)))


def _remainder(left: Number, right: Number) -> Number:
    return left - right * (
        _divide_integers(left, right) if type(left) is type(right) is int else int(_divide(left, right))
    )


def _power(base: Number, exponent: Number) -> Number:
    [times] = _whole("an exponent", "use `&math.pow[Base, Exponent](Result)`, which rounds", exponent)
    if not base and times < 0:
        raise Undefined("0 is raised to a negative power")
    bits = max(abs(base.numerator), base.denominator).bit_length() - 1
    if bits * abs(times) > 4 * MAX_DIGITS:
        raise _too_large()
    return Fraction(base) ** times


def _power_of_integers(base: Number, exponent: Number) -> Number:
    """clingo makes 0 of an integer raised to a negative power."""
    return 0 if base and base.denominator == exponent.denominator == 1 and exponent < 0 else _power(base, exponent)


def _bitwise(function: Callable[..., int]) -> Callable[..., Number]:
    return lambda *numbers: function(*_whole("a bit operation", "round it first, with `&math.round`", *numbers))


def _check_interval(*ends: Number) -> Number:
    for end in _whole("an interval", "round it first, with `&math.floor`", *ends):
        if is_wide(end):
            raise Refused(f"an interval cannot reach {end}", f"count up to at most {SMALL}, and add an offset")
    return 0


def _too_large() -> Refused:
    return Refused(f"this result has more than {MAX_DIGITS} digits", "round it with `&math.round`, or bound the rule")


_OPERATIONS: dict[str, Callable[..., Number]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "neg": operator.neg,
    "abs": abs,
    "div": _divide,
    "idiv": _divide_integers,
    "mod": _remainder,
    "pow": _power,
    "ipow": _power_of_integers,
    "and": _bitwise(operator.and_),
    "or": _bitwise(operator.or_),
    "xor": _bitwise(operator.xor),
    "not": _bitwise(operator.invert),
    "range": _check_interval,
}

TOTAL = frozenset({"add", "sub", "mul", "neg", "abs"})
"""The operations that have a result for all numbers."""

_UNARY = {"-": "neg", "|": "abs", "~": "not"}
_BINARY = {"+": "add", "-": "sub", "*": "mul", "/": "idiv", "\\": "mod", "**": "ipow"}
_BINARY |= {"&": "and", "?": "or", "^": "xor", "..": "range"}


def operation_name(op: str, operands: int, exact: bool) -> str:
    name = (_UNARY if operands == 1 else _BINARY)[op]
    return name.removeprefix("i") if exact else name


def calculate(name: str, *numbers: Number) -> Number:
    result = _OPERATIONS[name](*numbers)
    if type(result) is int and -SMALL < result < SMALL:
        return result
    if is_too_large(result):
        raise _too_large()
    return whole_if_possible(result)
