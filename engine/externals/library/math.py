"""&math: rounding, roots, logarithms and powers.

An irrational result has 15 significant digits. It is computed with `decimal`, so it is the same on every platform.
"""

import math
from decimal import Decimal
from fractions import Fraction

from engine.limits import MAX_DIGITS
from engine.terms.numbers import Number, round_half_away
from engine.terms.reals import approximate, power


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
    return root if root * root == x else approximate(Decimal.sqrt, x)


def log(x: Number, base: Number | None = None) -> Number:
    """The logarithm to a base; the natural one if no base is given."""
    if x <= 0:
        raise ValueError("only a number above zero has a logarithm")
    if base is None:
        return approximate(Decimal.ln, x)
    if base <= 0 or base == 1:
        raise ValueError("the base of a logarithm is above zero and is not 1")
    return approximate(lambda a, b: a.ln() / b.ln(), x, base)


def exp(x: Number) -> Number:
    """Euler's number to a power."""
    return approximate(Decimal.exp, x)


def pow_(base: Number, exponent: Number) -> Number:
    """A power; exact when the exponent is whole."""
    return power(base, exponent)
