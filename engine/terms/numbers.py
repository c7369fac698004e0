"""Exact numbers: `int` when whole, else `Fraction`; written `2.5` when that terminates, else `1r3`."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

from engine.errors import InputError
from engine.limits import MAX_DIGITS

Number = int | Fraction

SMALL = 2**31 - 1
"""The largest magnitude that clingo can hold and negate. A number beyond it, or a fraction, is called wide."""

_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"000000000")
_TOO_LARGE: int = 10**MAX_DIGITS


def whole_if_possible(number: Number) -> Number:
    return number.numerator if number.denominator == 1 else number


def magnitude_of(number: Number) -> Number:
    return number if number >= 0 else -number


def is_wide(number: Number) -> bool:
    return number.denominator != 1 or abs(number.numerator) > SMALL


def digit_outline(text: str) -> bytes:
    """The text with every digit a zero, in which runs of digits are found far faster than by a pattern."""
    return text.encode().translate(_DIGITS_AS_ZEROS)


def may_have_wide(text: str) -> bool:
    outline = digit_outline(text)
    return b"0.0" in outline or b"0r0" in outline or b"0000000000" in outline


def is_too_large(number: Number) -> bool:
    return abs(number.numerator) >= _TOO_LARGE or number.denominator >= _TOO_LARGE


def read_number(text: str) -> Number:
    """Read `-12`, `2.50` or `1r3`."""
    if len(text) > MAX_DIGITS and any(len(part) > MAX_DIGITS for part in text.lstrip("-").replace(".", "").split("r")):
        raise InputError(f"a number may have at most {MAX_DIGITS} digits")
    if "." not in text and "r" not in text:
        return int(text)
    whole, _, decimals = text.partition(".")
    if decimals.isdigit() and "r" not in whole:
        return whole_if_possible(Fraction(int(whole + decimals), 10 ** len(decimals)))
    try:
        return whole_if_possible(Fraction(text.replace("r", "/")))
    except ZeroDivisionError:
        raise InputError(f"{text} divides by zero") from None


def write_number(number: Number) -> str:
    numerator, denominator = number.as_integer_ratio()
    if abs(numerator) >= _TOO_LARGE or denominator >= _TOO_LARGE:
        raise InputError(f"a number may have at most {MAX_DIGITS} digits")
    if denominator == 1:
        return str(numerator)
    places = denominator.bit_length()
    scaled, rest = divmod(abs(numerator) * 10**places, denominator)
    if rest or scaled >= _TOO_LARGE or places >= MAX_DIGITS:
        return f"{numerator}r{denominator}"
    digits = str(scaled).rjust(places + 1, "0")
    return f"{'-' * (numerator < 0)}{digits[:-places]}.{digits[-places:].rstrip('0')}"


def round_half_away(number: Number, places: int = 0) -> Number:
    """Round to `places` decimals; a half goes away from zero."""
    numerator, denominator = number.as_integer_ratio()
    up, down = 10 ** max(places, 0), 10 ** max(-places, 0)
    steps = (2 * abs(numerator) * up + denominator * down) // (2 * denominator * down)
    return whole_if_possible(Fraction((steps if numerator >= 0 else -steps) * down, up))


def write_decimal(number: Number, digits: int = 10) -> str:
    """A number for a reader who does not know `1r3`: exact if it terminates, else to about `digits` digits."""
    text = write_number(number)
    if "r" not in text:
        return text
    magnitude = len(str(abs(number.numerator))) - len(str(number.denominator))
    return write_number(round_half_away(number, max(2, digits - magnitude)))


def exact_sum(numbers: Iterable[Number]) -> Number:
    """As `sum`, and much quicker for fractions with few denominators, such as amounts of money."""
    numerators: dict[int, int] = {}
    for number in numbers:
        numerators[number.denominator] = numerators.get(number.denominator, 0) + number.numerator
    whole = numerators.pop(1, 0)
    return whole_if_possible(sum((Fraction(above, below) for below, above in numerators.items()), whole))
