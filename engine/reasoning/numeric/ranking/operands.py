"""Features of each quantity: how well its labels, its sentence and its year match the question."""

from __future__ import annotations

import itertools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from engine.reasoning.numeric.documents import Document
from engine.reasoning.numeric.quantities import Quantity, extract, in_text
from engine.reasoning.numeric.ranking.models import MISSING, Array
from engine.reasoning.numeric.ranking.wording import Wording, tokens, words, year_places, year_runs, years

_DATED = re.compile(r"[a-z ]{0,14} (?:in|for|at|as of|during) [a-z .]{0,30}(?:\d\d? ?,? ?)?(?:19|20)\d\d")
_CAPTION = re.compile(r"following table|table below|as follows|:\W*$")
_LARGEST = 1e30
_RELATIVE = (
    "label_points",
    "frame_points",
    "label_match",
    "label_share",
    "label_pairs",
    "frame_match",
    "match",
    "part_match",
    "whole_match",
    "near",
)


class Features(NamedTuple):
    names: Sequence[str]
    matrix: Array

    @staticmethod
    def of(columns: Mapping[str, Any], rows: int) -> Features:
        matrix = np.empty((rows, len(columns)))
        for place, column in enumerate(columns.values()):
            matrix[:, place] = column
        matrix[np.isnan(matrix)] = MISSING
        return Features(list(columns), matrix.clip(-_LARGEST, _LARGEST).astype(np.float32))

    def column(self, name: str) -> Array:
        return self.matrix[:, self.names.index(name)]


class Context(NamedTuple):
    """The words that say what a quantity is."""

    label: tuple[str, ...]
    """Its row's label, or the words next to it."""
    frame: tuple[str, ...]
    """Its column's label, or its sentence."""
    wider: tuple[str, ...]
    """Its section of the table, or the sentence before."""
    year: int | None
    cues: list[str]
    layout: dict[str, float]


def is_asked(given: Quantity) -> bool:
    """Whether the number stands in the question itself."""
    return given.id.startswith("question_")


class Case:
    """A question, the quantities that might answer it, and what the rankers know of each."""

    def __init__(self, question: str, document: Document, givens: Sequence[Quantity] | None = None) -> None:
        self.wording = Wording(question)
        own = [replace(quantity, id=f"question_n{n}", sentence=None) for n, quantity in enumerate(in_text(question), 1)]
        found = extract(document) if givens is None else givens
        self.givens = [quantity for quantity in (*found, *own) if -_LARGEST < quantity.value < _LARGEST]
        self.values = np.array([float(quantity.value) for quantity in self.givens])
        self.rows: dict[tuple[int, int], list[int]] = defaultdict(list)
        """The quantities of each row of a table: the first of each cell, but for the label."""
        self._columns: dict[tuple[int, int], list[int]] = defaultdict(list)
        self._sentences: dict[int | None, list[int]] = defaultdict(list)
        seen = set()
        for index, quantity in enumerate(self.givens):
            if quantity.cell is None:
                self._sentences[quantity.sentence].append(index)
            elif quantity.cell not in seen and not quantity.is_label:
                seen.add(quantity.cell)
                self.rows[quantity.cell[:2]].append(index)
                self._columns[quantity.cell[0], quantity.cell[2]].append(index)
        self.contexts = [
            self._in_table(index, quantity.cell, document)
            if quantity.cell
            else self._in_text(index, question, document)
            for index, quantity in enumerate(self.givens)
        ]
        passages = [*document.sentences, *(" ".join(row) for table in document.tables for row in table.rows)]
        spread = Counter(word for passage in passages for word in set(words(passage)))
        asked = self.wording.words
        rarity = [math.log(1 + (len(passages) + 1) / spread[word]) if spread[word] else 0.5 for word in asked]
        self.weights = np.array(rarity) / (sum(rarity) or 1)
        """How much each word of the question tells the passages apart."""
        pairs = list(zip(self.givens, self.contexts, strict=True))
        self.in_label = self._holding(() if is_asked(g) else self._glued(g.row, c.label) for g, c in pairs)
        self.in_frame = self._holding(() if is_asked(g) else self._glued(g.column, c.frame) for g, c in pairs)
        self.matched = self.in_label | self.in_frame
        captions = {word for text in document.sentences if _CAPTION.search(text.lower()) for word in words(text)}
        self.overall = {
            **{f"asks_{name}": float(present) for name, present in self.wording.signals.items()},
            "division": self.wording.division,
            "years": len(self.wording.years),
            "year_span": max(self.wording.years, default=0) - min(self.wording.years, default=0),
            "words": len(asked),
            "words_found": sum(word in spread for word in asked) / (len(asked) or 1),
            "caption_match": float(self._holding([captions])[0] @ self.weights),
            "years_found": sum(any(c.year == year for c in self.contexts) for year in self.wording.years),
        }
        self.features = self._features() if self.givens else Features([], np.zeros((0, 0)))

    def _holding(self, texts: Iterable[Collection[str]]) -> Array:
        rows = [[word in text for word in self.wording.words] for text in texts]
        return np.array(rows, dtype=bool).reshape(len(rows), len(self.wording.words))

    def _glued(self, label: str, known: tuple[str, ...]) -> tuple[str, ...]:
        """Also the question's words that a heading has run together, as in "averageprice"."""
        label = label.lower()
        return (*known, *(word for word in self.wording.words if len(word) > 3 and word in label)) if label else known

    def _is_sum(self, index: int, line: Sequence[int]) -> float:
        """How many neighbours on one side add up to this cell, as they do to a total."""
        if index not in line or not self.values[index]:
            return 0
        place = line.index(index)
        for side in (line[:place][::-1], line[place + 1 :]):
            for count, total in enumerate(itertools.accumulate(self.values[i] for i in side[:40]), 1):
                if count > 1 and abs(total - self.values[index]) <= 0.002 * abs(total):
                    return count
        return 0

    def _in_table(self, index: int, cell: tuple[int, int, int], document: Document) -> Context:
        quantity = self.givens[index]
        across, down = self.rows.get(cell[:2], []), self._columns.get((cell[0], cell[2]), [])
        row = quantity.row.lower()
        year = quantity.period or next(iter(years(quantity.row) or years(quantity.column)[::-1]), None)
        layout: dict[str, float] = {
            "cell": 1,
            "naming": quantity.is_label,
            "row": down.index(index) if index in down else MISSING,
            "rows_below": len(down) - 1 - down.index(index) if index in down else MISSING,
            "place": across.index(index) if index in across else MISSING,
            "places_after": len(across) - 1 - across.index(index) if index in across else MISSING,
            "sums_column": self._is_sum(index, down),
            "sums_row": self._is_sum(index, across),
            "total_label": "total" in row,
            "total_frame": "total" in quantity.column.lower(),
            "dated_row": bool(years(quantity.row)),
            "opening": bool(re.search("beginning|january 1\\b", row)),
            "closing": bool(re.search(r"\bend|december 31", row)),
            "largest": bool(down) and abs(quantity.value) >= np.abs(self.values[down]).max(),
        }
        label, frame = words(quantity.row), words(quantity.column)
        corners = [table.rows[0][0] for table in document.tables if table.rows and table.rows[0]]
        cues = [*(f"row {word}" for word in label), *(f"column {word}" for word in frame)]
        return Context(label, frame, words(" ".join(corners)), year, cues, layout)

    def _in_text(self, index: int, question: str, document: Document) -> Context:
        quantity = self.givens[index]
        text = (question if quantity.sentence is None else document.sentences[quantity.sentence]).lower()
        previous = document.sentences[quantity.sentence - 1] if quantity.sentence else ""
        start, end = quantity.span
        before, after = text[max(start - 300, 0) : start], text[end : end + 150]
        peers = [
            i
            for i in self._sentences[quantity.sentence]
            if ((other := self.givens[i]).unit, other.is_year, other.is_label)
            == (quantity.unit, quantity.is_year, quantity.is_label)
        ]
        # In a list of amounts, the words that name them all stand before the first.
        first = place = peers.index(index)
        while first and self._adjoin(text, peers[first - 1], peers[first]):
            first -= 1
        lead = text[: self.givens[peers[first]].span[0]][-300:]
        dates = year_places(text)
        earlier, later = [y for at, y in dates if at < start], [y for at, y in dates if at >= end]
        last = place
        while last + 1 < len(peers) and self._adjoin(text, peers[last], peers[last + 1]):
            last += 1
        distinct = years(text)
        runs = [run for run in year_runs(text) if len(run[1]) == last - first + 1]
        following = _DATED.match(after)
        if following and not (last > first and runs):
            year = next(iter(years(following[0])), None)
        elif last > first and runs:
            year = min(runs, key=lambda run: abs(run[0] - start))[1][place - first]
        elif "respectively" in text and len(distinct) > 1 and len(peers) % len(distinct) == 0:
            year = distinct[place % len(distinct)]
        else:
            year = quantity.period or next(iter(earlier[-1:] or later[:1] or years(previous)), None)
        asked = set(self.wording.words)
        gaps = [
            next((gap for gap, word in enumerate(side) if word in asked), 30)
            for side in (words(before)[::-1], words(after))
        ]
        layout: dict[str, float] = {
            "cell": 0,
            "asked": is_asked(quantity),
            "place": place,
            "places_after": len(peers) - 1 - place,
            "listed": place - first,
            "naming": quantity.is_label,
            "total_label": "total" in before[-60:],
            "respectively": "respectively" in text,
            "gap_before": gaps[0],
            "gap_after": gaps[1],
            "year_before": bool(earlier) and earlier[-1] in self.wording.years,
            "year_after": bool(later) and later[0] in self.wording.years,
            "years_in_sentence": sum(year in distinct for year in self.wording.years),
        }
        left, right = (
            ["NUMBER" if token[0].isdigit() else token for token in tokens(side) if token != "$"]
            for side in (before[-40:], after[:40])
        )
        cues = [f"after {' '.join(left[-n:])}" for n in (1, 2)] + [f"before {' '.join(right[:n])}" for n in (1, 2)]
        return Context(words(lead)[-6:] + words(after)[:3], words(text), words(previous), year, cues, layout)

    def _adjoin(self, text: str, one: int, other: int) -> bool:
        """Whether two numbers are neighbours in a list."""
        between = text[self.givens[one].span[1] : self.givens[other].span[0]]
        return len(between) < 40 and len(words(between)) < 2 and not years(between)

    def cues(self) -> list[list[str]]:
        """For each quantity, the words around it, alone and paired with what the question asks."""
        signals = [name for name, present in self.wording.signals.items() if present]
        return [
            [
                *context.cues,
                *(f"{cue} IF {signal}" for cue in context.cues[:8] for signal in signals),
                *(f"SHARED {word}" for word in self.wording.words if word in context.label),
                *(
                    f"{word} FOR {asked}"
                    for word in (context.label[:4] + context.frame[:3] if quantity.cell else ())
                    for asked in self.wording.words
                ),
            ]
            for quantity, context in zip(self.givens, self.contexts, strict=True)
        ]

    def _features(self) -> Features:
        quantities, contexts, wording, weights = self.givens, self.contexts, self.wording, self.weights
        asked, count = set(wording.words), len(wording.words) or 1
        year = np.array([context.year or np.nan for context in contexts])
        cells = np.array([quantity.cell is not None for quantity in quantities])
        own = np.array([is_asked(quantity) for quantity in quantities])
        in_part, in_whole = self._holding([words(wording.part), words(wording.whole)])
        repeats = Counter(abs(quantity.value) for quantity in quantities)
        tabled = {abs(quantity.value) for quantity in quantities if quantity.cell}
        places = np.arange(len(wording.words)) / count
        columns: dict[str, Array] = {
            name: np.array([context.layout.get(name, MISSING) for context in contexts], dtype=float) for name in _LAYOUT
        }
        # A word that only one row or one column has points at it.
        rows, heads = ([line[0] for line in lines.values()] for lines in (self.rows, self._columns))
        in_rows, in_columns = self.in_label[rows].sum(axis=0), self.in_frame[heads].sum(axis=0)
        in_sentences = self.in_frame[[line[0] for line in self._sentences.values()]].sum(axis=0)
        closed = year - (columns["opening"] > 0)
        listed = {
            "label_points": self.in_label @ (1 / np.maximum(in_rows, 1)),
            "frame_points": np.where(
                cells,
                self.in_frame @ (1 / np.maximum(in_columns, 1)),
                self.in_frame @ (1 / np.maximum(in_sentences, 1)),
            ),
            "closed_year_asked": np.isin(closed, wording.years),
            "within_years": (year >= min(wording.years, default=0)) & (year <= max(wording.years, default=0)),
            "label_match": self.in_label @ weights,
            "label_count": self.in_label.sum(axis=1),
            "label_share": [len(asked.intersection(c.label)) / (len(set(c.label)) or 1) for c in contexts],
            "label_extra": [len(set(c.label) - asked) for c in contexts],
            "label_pairs": [len(wording.pairs.intersection(itertools.pairwise(c.label))) for c in contexts],
            "label_place": (self.in_label @ (weights * places) + 1e-9) / (self.in_label @ weights + 1e-9),
            "frame_match": self.in_frame @ weights,
            "frame_share": [len(asked.intersection(c.frame)) / (len(set(c.frame)) or 1) for c in contexts],
            "frame_extra": [len(set(c.frame) - asked) for c in contexts],
            "frame_pairs": [len(wording.pairs.intersection(itertools.pairwise(c.frame))) for c in contexts],
            "match": self.matched @ weights,
            "match_count": self.matched.sum(axis=1) / count,
            "near": (self.matched | self._holding(context.wider for context in contexts)) @ weights,
            "part_match": self.matched @ (weights * in_part) / (weights @ in_part or np.nan),
            "whole_match": self.matched @ (weights * in_whole) / (weights @ in_whole or np.nan),
            "label_part": self.in_label @ (weights * in_part),
            "label_whole": self.in_label @ (weights * in_whole),
            "year_asked": np.where(np.isnan(year), np.nan, np.isin(year, wording.years)),
            "year_in_part": np.isin(year, years(wording.part)),
            "year_in_whole": np.isin(year, years(wording.whole)),
            "year_place": [wording.years.index(c.year) if c.year in wording.years else -1 for c in contexts],
            "after_last_year": year - max(wording.years, default=np.nan),
            "after_first_year": year - min(wording.years, default=np.nan),
            "age": max(year[cells & ~np.isnan(year)], default=np.nan) - year,
            "size": np.log10(np.abs(self.values) + 1e-3),
            "negative": self.values < 0,
            "whole_number": self.values % 1 == 0,
            "hundred": self.values == 100,
            "percent": [quantity.unit == "%" for quantity in quantities],
            "money": [quantity.unit not in ("", "%") for quantity in quantities],
            "scale": [math.log10(quantity.scale) for quantity in quantities],
            "is_year": [quantity.is_year for quantity in quantities],
            "is_word": [quantity.is_word for quantity in quantities],
            "repeats": [repeats[abs(quantity.value)] for quantity in quantities],
            "in_table": [abs(quantity.value) in tabled for quantity in quantities],
            "table_rows": np.full(len(quantities), len(rows)),
            "table_columns": np.full(len(quantities), len(heads)),
            "in_question": np.isin(self.values, self.values[own]),
        }
        columns |= {name: np.asarray(column, dtype=float) for name, column in listed.items()}
        for name in _RELATIVE:
            column = np.nan_to_num(columns[name])
            best_cell, best_text = column[cells].max(initial=0), column[~cells & ~own].max(initial=0)
            columns[f"{name}_behind"] = np.where(cells, best_cell, best_text) - column
            columns[f"{name}_rival"] = np.where(cells, best_text, best_cell) - column
        for name in ("label_match", "label_share", "frame_match"):
            columns[f"best_{name}"] = np.full(len(quantities), columns[name][cells].max(initial=0))
            levels = np.unique(columns[name][cells])
            columns[f"{name}_rank"] = len(levels) - np.searchsorted(levels, columns[name], side="right")
        columns["year_in_table"] = np.full(len(quantities), len(set(year[cells]) & set(wording.years)))
        return Features.of({**columns, **self.overall}, len(quantities))


_LAYOUT = (
    *("cell", "asked", "row", "rows_below", "place", "places_after", "sums_column", "sums_row", "total_label"),
    *("total_frame", "dated_row", "opening", "closing", "largest", "listed", "naming", "respectively", "gap_before"),
    *("gap_after", "year_before", "year_after", "years_in_sentence"),
)
