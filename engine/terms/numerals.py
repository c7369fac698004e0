"""Numbers as people write them: `1,200.50`, `1.200,50`, `(300)`, `12%`, `$5`, `1.2E+3`."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import NamedTuple

from engine.errors import InputError
from engine.limits import MAX_DIGITS
from engine.terms.numbers import read_number, write_number

_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR|SEK|NOK|DKK|PLN)"
_SIGN = r"[-+(\u2212\u2013]"
_GROUPING = r" \u00a0\u2009\u202f'\u2019"
_DRESSED = re.compile(
    rf"(?P<outer>{_SIGN})?(?:(?P<before>{_CURRENCY})\s*+(?P<inner>{_SIGN})?)?"
    rf"(?P<digits>[.,]?[0-9]++(?:[.,{_GROUPING}][0-9]++)*+)(?:[eE](?P<exponent>[-+]?[0-9]++))?"
    rf"\s*+(?P<early>\))?\s*+(?:(?P<percent>%)|(?P<after>{_CURRENCY}))?(?P<late>[-)])?"
)
_THOUSANDS = r"[1-9][0-9]{0,2}(?P<gap>[%s])(?:[0-9]{3}(?P=gap))*[0-9]{3}"
_LAKHS = r"[1-9][0-9]?(?:,[0-9][0-9])+,[0-9]{3}"
_DIGITS = {
    ".": re.compile(rf"(?P<whole>[0-9]*|{_THOUSANDS % (',' + _GROUPING)}|{_LAKHS})(?:\.(?P<part>[0-9]+))?"),
    ",": re.compile(rf"(?P<whole>[0-9]*|{_THOUSANDS % ('.' + _GROUPING)})(?:,(?P<part>[0-9]+))?"),
}
_PLAIN = re.compile(r"-?(?:0|[1-9][0-9]{0,29})")
_RATIO = re.compile(r"-?[0-9]+r[0-9]+")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF1A)}
_NOT_DIGIT = re.compile(r"[^0-9]")


class Amount(NamedTuple):
    readings: dict[str, str]
    """The canonical text under each decimal mark that the spelling allows."""
    currency: str | None = None


def _canonical(negative: bool, whole: str, part: str, exponent: int) -> str:
    if len(whole) + len(part) > MAX_DIGITS or abs(exponent) > MAX_DIGITS:
        raise InputError(f"a number may have at most {MAX_DIGITS} digits")
    if exponent or len(part) > 100:
        return write_number(int("-" * negative + whole + part) * Fraction(10) ** (exponent - len(part)))
    text = f"{whole.lstrip('0') or '0'}.{part}".rstrip("0").rstrip(".")
    return f"-{text}" if negative and text != "0" else text


def read_amount(text: str) -> Amount | None:
    """None if the text is not a number under either decimal mark."""
    if _PLAIN.fullmatch(text) and text != "-0":
        return Amount({".": text, ",": text})
    if not (found := _DRESSED.fullmatch(text if text.isascii() else text.translate(_FULL_WIDTH))):
        if _RATIO.fullmatch(text):
            return Amount(dict.fromkeys(".,", write_number(read_number(text))))
        return None
    outer, before, inner, digits, power, early, percent, after, late = found.groups("")
    signs = outer + inner + early + late
    if (before and (after or percent)) or (signs != "()" and (len(signs) > 1 or signs in ("(", ")"))):
        return None
    exponent = (int(power) if len(power) < 9 else MAX_DIGITS * 2) if power else 0
    readings = {
        mark: _canonical(
            signs not in ("", "+"),
            _NOT_DIGIT.sub("", parts["whole"]),
            parts["part"] or "",
            exponent - 2 * bool(percent),
        )
        for mark, pattern in _DIGITS.items()
        # A number with an exponent has no groups.
        if (parts := pattern.fullmatch(digits)) and not (power and parts["gap"])
    }
    return Amount(readings, before or after or None) if readings else None
