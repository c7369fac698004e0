"""A text's passages, and the check that a quotation is in one."""

from __future__ import annotations

import re
import unicodedata
import zlib
from collections.abc import Iterator

PASSAGE_LENGTH = 1200
"""The most characters in a passage, apart from the heading above it."""
_HEADING_LENGTH = 100
_PARAGRAPHS = re.compile(r"\n[^\S\n]*\n\s*")
_BREAKS = [re.compile(pattern) for pattern in (r"(?<=[.!?])\n", r"(?<=[a-z)\"][.!?])\s(?=[^a-z])", r"\n", r"\s")]
_PLAIN = str.maketrans('\u2018\u2019\u201c\u201d"\u2010\u2011\u2013\u2014\u2212', "'''''-----")
_NUMERAL_GOES_ON = re.compile(r"\d[.,]\d")


def _cut(paragraph: str) -> Iterator[str]:
    """At the breaks whose next words have the least hash, so that an edit does not move the cuts elsewhere."""
    waiting = [paragraph]
    while waiting:
        if len(part := waiting.pop()) <= PASSAGE_LENGTH:
            yield part
            continue
        places = next(filter(None, ([found.start() for found in each.finditer(part)] for each in _BREAKS)), None)
        middle = len(part) // 2
        ranks = ((zlib.crc32(part[at : at + 40].encode()), abs(at - middle), at) for at in places or [middle])
        cut = min(ranks)[-1]
        waiting += [part[cut:].strip(), part[:cut].strip()]


def passages(text: str) -> list[str]:
    """The distinct paragraphs. A heading stays with the one below it, and a long one is cut between sentences."""
    text = unicodedata.normalize("NFC", "\n".join(line.rstrip() for line in text.removeprefix("\ufeff").splitlines()))
    found, heading = list[str](), ""
    for paragraph in filter(None, map(str.strip, _PARAGRAPHS.split(text))):
        if len(heading) + len(paragraph) <= _HEADING_LENGTH and "\n" not in paragraph and paragraph[-1] not in ".!?":
            heading += f"{paragraph}\n"
            continue
        first, *rest = _cut(paragraph)
        found += [heading + first, *rest]
        heading = ""
    return list(dict.fromkeys(filter(None, [*found, heading.strip()])))


def _folded(text: str) -> str:
    """Of the same length, so that a place in it is a place in the text."""
    return "".join(lower if len(lower := each.lower()) == 1 else each for each in text.translate(_PLAIN))


def _splits_a_word(text: str, at: int) -> bool:
    inside = text[at - 1 : at + 1] if at else ""
    # Scripts that write no spaces have no case either.
    if len(inside) == 2 and all(each.isdigit() or each.lower() != each.upper() for each in inside):
        return True
    return any(start >= 0 and _NUMERAL_GOES_ON.match(text, start) for start in (at - 2, at - 1))


def find_quotation(quotation: str, text: str) -> str | None:
    """The text's own spelling of a run of whole words. Case, spacing and the form of quotes and dashes may differ."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    whole, wanted = _folded(text), _folded(" ".join(unicodedata.normalize("NFC", quotation).split()))
    for part in (wanted, wanted.strip("'.\u2026 ")):
        start = whole.find(part) if any(map(str.isalnum, part)) else -1
        while start >= 0:
            if not (_splits_a_word(text, start) or _splits_a_word(text, start + len(part))):
                return text[start : start + len(part)]
            start = whole.find(part, start + 1)
    return None
