"""Thousands that are set apart by a space, as in `$250 000`."""

from __future__ import annotations

import re

_THIN = re.compile("(?<=[0-9])[\u00a0\u2007\u2009\u202f](?=[0-9]{3}(?![0-9]))")
_SPACED = re.compile(
    r"(?P<before>(?:[$€£¥₹]|\b(?:USD|EUR|GBP|CHF)) ?[-(]?)?"
    r"(?<![0-9.,/])(?P<digits>[1-9][0-9]{0,2}(?: [0-9]{3}(?![\w%/]|,[0-9]{3}))+)"
    r"(?=(?P<after>(?:[.,][0-9]+)? ?(?:[$€£](?! ?[-(.0-9])|(?:USD|EUR|GBP|CHF|dollars|euros)\b))?)"
)


def join_groups(text: str, mark: str) -> str:
    """Put `mark` for each such space, so that offsets stay.

    A plain space also stands between two numbers, as in "3 250 ml cans". It joins only an amount of money, or one
    with a group that starts with 0.
    """

    def joined(found: re.Match[str]) -> str:
        if found["before"] or found["after"] or " 0" in found["digits"]:
            return (found["before"] or "") + found["digits"].replace(" ", mark)
        return found[0]

    return _SPACED.sub(joined, _THIN.sub(mark, text))
