"""Where the sentences of English prose end."""

from __future__ import annotations

import re
from collections.abc import Iterator

_STOP = re.compile(r"""[.!?]["'\u201d\u2019)]*+(?=\s++["'\u201c(]?[A-Z0-9$€£¥])|(?<= )[.?](?= )|(?=\n[^\S\n]*\n)""")
_ABBREVIATION = re.compile(
    r"\b(?:[A-Z]|Mrs?|Ms|Dr|Prof|St|Nos?|Inc|Corp|Co|Ltd|Fig|Rs|vs|approx|ca|e\.g|i\.e"
    r"|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)$"
)


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each sentence starts and ends, without the space around it."""
    stops = [
        stop.end()
        for stop in _STOP.finditer(text)
        if not (stop[0] == "." and _ABBREVIATION.search(text, max(0, stop.start() - 8), stop.start()))
    ]
    for start, end in zip([0, *stops], [*stops, len(text)], strict=True):
        if words := text[start:end].strip():
            first = text.index(words, start)
            yield first, first + len(words)
