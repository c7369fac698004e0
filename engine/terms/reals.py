"""Results that may be irrational. They have 15 significant digits, the same on every platform."""

import decimal
import math
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction

from engine.limits import MAX_DIGITS
from engine.terms.numbers import Number

_DIGITS = 15
_GUARD_DIGITS = 25


def approximate(compute: Callable[..., Decimal], *numbers: Number) -> Fraction:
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


def power(base: Number, exponent: Number) -> Number:
    """A power; exact when the exponent is whole."""
    if base == 0 and exponent < 0:
        raise ValueError("zero has no negative power")
    if exponent.denominator != 1:
        if base < 0:
            raise ValueError("a negative number has only whole powers")
        return approximate(Decimal.__pow__, base, exponent)
    if Fraction(math.log10(max(abs(base.numerator), base.denominator))) * abs(exponent.numerator) >= MAX_DIGITS:
        raise ValueError(f"the result has more than {MAX_DIGITS} digits")
    return Fraction(base) ** exponent.numerator
