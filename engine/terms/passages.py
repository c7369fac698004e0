"""A text in passages, each of which a model reads by itself."""

from __future__ import annotations

import re
import unicodedata
import zlib
from collections.abc import Iterator

from engine.terms.sentences import sentence_spans

PASSAGE_LENGTH = 1200
"""The most characters in a passage, apart from the heading above it."""
_HEADING_LENGTH = 100
_SEEN = 40
_PARAGRAPHS = re.compile(r"\n[^\S\n]*\n\s*")
_ROW_END = re.compile(r"(?<=\|)\n")
_LESSER_BREAKS = [re.compile(pattern) for pattern in (r"(?<=[.!?;])\s|(?<=[\u3002\uff01\uff1f])(?=.)", r"\n", r"\s")]
_UNDERLINE = re.compile(r"\n(?:=+|-+)$")
_TABLE_HEAD = re.compile(r"^.*\|.*\n[ :|-]*-[ :|-]*\n", re.MULTILINE)


def _breaks(text: str) -> Iterator[list[int]]:
    """The places where it may be cut, the better kinds first."""
    yield [found.start() for found in _ROW_END.finditer(text)]
    yield [end for _, end in sentence_spans(text)][:-1]
    yield from ([found.start() for found in each.finditer(text)] for each in _LESSER_BREAKS)


def _cut(paragraph: str) -> Iterator[str]:
    """At the breaks whose next words have the least hash, so that an edit does not move the cuts elsewhere."""
    waiting = [paragraph]
    while waiting:
        if len(part := waiting.pop()) <= PASSAGE_LENGTH:
            yield part
            continue
        places = next(filter(None, _breaks(part)), None)
        middle = len(part) // 2
        # The last places see fewer words, and in a text that repeats itself they would win every time.
        ranks = (
            (at + _SEEN > len(part), zlib.crc32(part[at : at + _SEEN].encode()), abs(at - middle), at)
            for at in places or [middle]
        )
        cut = min(ranks)[-1]
        waiting += [part[cut:].strip(), part[:cut].strip()]


def passages(text: str) -> list[str]:
    """The distinct paragraphs. A heading stays with the one below it, and a table's header with each part of it."""
    text = unicodedata.normalize("NFC", "\n".join(line.rstrip() for line in text.removeprefix("\ufeff").splitlines()))
    found, heading = list[str](), ""
    for paragraph in filter(None, map(str.strip, _PARAGRAPHS.split(text))):
        paragraph = _UNDERLINE.sub("", paragraph)
        if len(heading) + len(paragraph) <= _HEADING_LENGTH and "\n" not in paragraph and paragraph[-1] not in ".!?":
            heading += f"{paragraph}\n"
            continue
        first, *rest = _cut(paragraph)
        head = columns[0] if rest and (columns := _TABLE_HEAD.match(paragraph)) else ""
        found += [heading + first, *(heading * bool(head) + head + part for part in rest)]
        heading = ""
    return list(dict.fromkeys(filter(None, [*found, heading.strip()])))
