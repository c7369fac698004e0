"""&math: rounding, roots, logarithms and powers.

An irrational result has 15 significant digits. It is computed with `decimal`, so it is the same on every platform.
"""

import decimal
import math
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction

from engine.limits import MAX_DIGITS
from engine.terms.numbers import Number, round_half_away

_DIGITS = 15
_GUARD_DIGITS = 25


def _approximate(compute: Callable[..., Decimal], *numbers: Number) -> Fraction:
    # Operands keep all their digits, or the logarithm of a number very near 1 would be 0.
    operand_digits = max(n.numerator.bit_length() + n.denominator.bit_length() for n in numbers) // 3
    context = decimal.Context(
        prec=_DIGITS + _GUARD_DIGITS + operand_digits,
        rounding=decimal.ROUND_HALF_UP,
        Emin=-MAX_DIGITS,
        Emax=MAX_DIGITS,
        traps=[decimal.Overflow, decimal.Underflow, decimal.InvalidOperation, decimal.DivisionByZero],
    )
    with decimal.localcontext(context) as local:
        try:
            operands = [Decimal(n.numerator) / n.denominator for n in numbers]
            local.prec = _DIGITS + _GUARD_DIGITS
            result = compute(*operands)
            local.prec = _DIGITS
            return Fraction(+result)
        except (decimal.Overflow, decimal.Underflow):
            raise ValueError(f"the result has more than {MAX_DIGITS} digits") from None


def round_(x: Number, places: int = 0) -> Number:
    """Round to a number of decimal places; a half goes away from zero."""
    if abs(places) > MAX_DIGITS:
        raise ValueError(f"a number has at most {MAX_DIGITS} places")
    return round_half_away(x, places)


def floor(x: Number) -> int:
    """The greatest integer that is not above the number."""
    return math.floor(x)


def ceil(x: Number) -> int:
    """The least integer that is not below the number."""
    return math.ceil(x)


def abs_(x: Number) -> Number:
    """The number without its sign."""
    return x if x >= 0 else -x


def min_(x: Number, y: Number) -> Number:
    """The smaller of two numbers."""
    return min(x, y)


def max_(x: Number, y: Number) -> Number:
    """The larger of two numbers."""
    return max(x, y)


def sqrt(x: Number) -> Number:
    """The square root; exact when it is rational."""
    if x < 0:
        raise ValueError("a negative number has no square root")
    root = Fraction(math.isqrt(x.numerator), math.isqrt(x.denominator))
    return root if root * root == x else _approximate(Decimal.sqrt, x)


def log(x: Number, base: Number | None = None) -> Number:
    """The logarithm to a base; the natural one if no base is given."""
    if x <= 0:
        raise ValueError("only a number above zero has a logarithm")
    if base is None:
        return _approximate(Decimal.ln, x)
    if base <= 0 or base == 1:
        raise ValueError("the base of a logarithm is above zero and is not 1")
    return _approximate(lambda a, b: a.ln() / b.ln(), x, base)


def exp(x: Number) -> Number:
    """Euler's number to a power."""
    return _approximate(Decimal.exp, x)


def pow_(base: Number, exponent: Number) -> Number:
    """A power; exact when the exponent is whole."""
    if base == 0 and exponent < 0:
        raise ValueError("zero has no negative power")
    if exponent.denominator != 1:
        if base < 0:
            raise ValueError("a negative number has only whole powers")
        return _approximate(Decimal.__pow__, base, exponent)
    if Fraction(math.log10(max(abs(base.numerator), base.denominator))) * abs_(exponent) >= MAX_DIGITS:
        raise ValueError(f"the result has more than {MAX_DIGITS} digits")
    return Fraction(base) ** exponent.numerator
