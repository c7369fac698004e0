"""Whether a text has a quotation."""

from __future__ import annotations

import re
import unicodedata

_PLAIN = str.maketrans('\u2018\u2019\u201c\u201d"\u2010\u2011\u2013\u2014\u2212', "'''''-----")
_EXPANDED = {sign: unicodedata.normalize("NFKC", sign) for sign in "\ufb00\ufb01\ufb02\ufb03\ufb04\u2026"}
_TYPESET = str.maketrans(dict.fromkeys("*`\u00ad", "") | _EXPANDED)
"""Emphasis, soft hyphens, ligatures and the ellipsis."""
_QUOTED_LINE = re.compile(r"^[> ]*> ?", re.MULTILINE)
_BROKEN_WORD = re.compile(r"(?<=[^\W\d])-\n *(?=[a-z])")
_GOES_ON = re.compile(r"\d[.,]\d|n't")


def _folded(text: str) -> str:
    """Of the same length, so that a place in it is a place in the text."""
    return "".join(lower if len(lower := each.lower()) == 1 else each for each in text.translate(_PLAIN))


def _splits_a_word(text: str, at: int) -> bool:
    inside = text[at - 1 : at + 1] if at else ""
    # Scripts that write no spaces have no case either.
    if len(inside) == 2 and all(each.isdigit() or each.lower() != each.upper() for each in inside):
        return True
    return any(start >= 0 and _GOES_ON.match(text, start) for start in (at - 2, at - 1))


def _unset(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).translate(_TYPESET).split())


def plain(text: str) -> str:
    """In lower case on one line, without emphasis or a mail's marks, and with plain quotes and dashes."""
    return _folded(_unset(_QUOTED_LINE.sub("", text).replace("-\n", "-")))


def _find(quotation: str, text: str) -> str | None:
    whole, wanted = _folded(text), _folded(quotation)
    for part in (wanted, wanted.strip("'. ")):
        start = whole.find(part) if any(map(str.isalnum, part)) else -1
        while start >= 0:
            if not (_splits_a_word(whole, start) or _splits_a_word(whole, start + len(part))):
                return text[start : start + len(part)]
            start = whole.find(part, start + 1)
    return None


def find_quotation(quotation: str, text: str) -> str | None:
    """The text's own spelling of a run of whole words. Case, spacing, emphasis, quotes and dashes may differ."""
    wanted, unquoted = _unset(quotation), _QUOTED_LINE.sub("", text)
    found = (_find(wanted, _unset(each)) for each in (text, unquoted, _BROKEN_WORD.sub("", unquoted)))
    return next(filter(None, found), None)
