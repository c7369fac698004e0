"""The rows and sentences of a document that bear on a question, which are all that a model is shown of it."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from engine.reasoning.numeric.documents import Document
from engine.reasoning.numeric.ranking.models import Array
from engine.reasoning.numeric.ranking.operands import Case, is_asked

_LINES = 5
_LEAST_LINES = 2
_BEHIND = 4.5
"""A line is left out if its best number is this far behind the best of all, in log-odds."""
_CELLS = 8
_LABEL, _AROUND = 120, 200


class Excerpt(NamedTuple):
    text: str
    numbers: list[int]
    """Indexes into the case's numbers, the most relevant first: those of the text, and of the question."""


def _short(label: str) -> str:
    return " ".join(label.split())[:_LABEL]


def _row(case: Case, indexes: list[int]) -> str:
    cells = [case.givens[index] for index in indexes]
    listed = (f"{_short(cell.column)}: {cell.text}" if cell.column else cell.text for cell in cells)
    return " | ".join(filter(None, [_short(cells[0].row), *listed]))


def excerpt(case: Case, document: Document, relevance: Array) -> Excerpt:
    order = [int(index) for index in np.argsort(-relevance, kind="stable")]
    lines: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for index in order:
        if (each := case.givens[index]).cell or each.sentence is not None:
            lines[(0, *each.cell[:2]) if each.cell else (1, each.sentence or 0)].append(index)
    ranked = list(lines)[:_LINES]
    near = [line for line in ranked if relevance[lines[line][0]] >= relevance[order[0]] - _BEHIND]
    texts, shown = [], {index for index in order if is_asked(case.givens[index])}
    for line in sorted({*ranked[:_LEAST_LINES], *near}):
        if line[0] == 0:
            indexes = sorted(([i for i in lines[line] if not case.givens[i].is_label] or lines[line])[:_CELLS])
            texts.append(_row(case, indexes))
        else:
            start, end = case.givens[lines[line][0]].span
            start, end = max(start - 2 * _AROUND, 0), end + _AROUND
            indexes = [i for i in lines[line] if start <= case.givens[i].span[0] and case.givens[i].span[1] <= end]
            texts.append(" ".join(document.sentences[line[1]][start:end].split()))
        shown.update(indexes)
    return Excerpt("\n".join(f"- {text}" for text in texts), [index for index in order if index in shown])
