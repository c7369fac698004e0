"""Bindings of templates to quantities: which are worth a look, and the features by which they are ranked."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from engine.reasoning.numeric.ranking.models import Array
from engine.reasoning.numeric.ranking.operands import Case, Features
from engine.reasoning.numeric.ranking.wording import words
from engine.reasoning.numeric.templates import Template, parts

OPERANDS = 16
"""How many quantities, by relevance, may fill a slot."""
WIDEST = {1: 16, 2: 22, 3: 17, 4: 15, 5: 16}
"""The largest sum of ranks for each number of slots."""
READINGS = ("written", "percent", "unsigned")
_QUOTAS = ((0.2, 112), (0.04, 50), (0.01, 24), (0.002, 6))
"""A template of at least this probability gets about this many bindings."""
_MOST_SHAPES = 12
_OF_ENDS = (
    *("label_points_behind", "frame_points_behind", "closed_year_asked", "naming", "money"),
    *("cell", "asked", "row", "rows_below", "place", "places_after", "sums_column", "sums_row", "total_label"),
    *("total_frame", "opening", "closing", "largest", "label_match", "label_share", "label_extra", "frame_match"),
    *("frame_extra", "match", "match_behind", "label_match_behind", "label_share_behind", "frame_match_behind"),
    *("part_match", "whole_match", "part_match_behind", "whole_match_behind", "label_part", "label_whole"),
    *("year_asked", "after_last_year", "after_first_year", "age", "size", "percent", "negative", "hundred"),
)
_COMPARED = (
    *("label_points", "frame_points"),
    *("size", "scale", "percent", "money", "label_place", "part_match", "whole_match", "label_part", "label_whole"),
    *("year_in_part", "year_in_whole", "year_place", "label_match", "match", "total_label", "row", "place"),
)


class Binding(NamedTuple):
    shape: int
    """Its place in the library."""
    ranks: tuple[int, ...]
    """For each slot, its quantity's rank by relevance, from 1."""
    reading: str


@functools.cache
def _choices(slots: int, interchangeable: tuple[tuple[int, int], ...]) -> list[tuple[int, ...]]:
    """Every way to fill the slots, by the sum of ranks."""
    highest = min(OPERANDS, WIDEST[slots] - sum(range(slots)))
    ways = itertools.permutations(range(1, highest + 1), slots)
    return sorted(
        (w for w in ways if sum(w) <= WIDEST[slots] and all(w[i] < w[j] for i, j in interchangeable)), key=sum
    )


class Proposal:
    """What the first rankers make of a case: the likely templates, and the relevant quantities."""

    def __init__(self, case: Case, shapes: Sequence[Template], chances: Array, relevance: Array) -> None:
        self.case, self.shapes, self.chances, self.relevance = case, shapes, chances, relevance
        self.operands = [int(index) for index in np.argsort(-relevance, kind="stable")[:OPERANDS]]
        self.reach: dict[int, int] = {}
        """For each proposed template, the largest sum of its operands' ranks."""
        for index in map(int, np.argsort(-chances, kind="stable")[:_MOST_SHAPES]):
            if quota := next((quota for least, quota in _QUOTAS if chances[index] >= least), 0):
                choices = _choices(shapes[index].slots, shapes[index].interchangeable)
                self.reach[index] = sum(choices[min(quota, len(choices)) - 1])

    def row_of(self, rank: int) -> list[int]:
        """The quantities of the row that this operand lies in."""
        index = self.operands[rank - 1]
        cell = self.case.givens[index].cell
        row = self.case.rows.get(cell[:2], []) if cell else []
        return row if index in row else []

    def bindings(self) -> Iterator[Binding]:
        """Each way to fill the proposed templates within their reach, in each reading that changes an operand."""
        quantities = dict(enumerate((self.case.givens[index] for index in self.operands), 1))
        rows = {rank: self.row_of(rank) for rank in quantities}
        for index, reach in self.reach.items():
            template = self.shapes[index]
            for ranks in _choices(template.slots, template.interchangeable):
                if sum(ranks) > reach:
                    break
                if max(ranks) > len(quantities):
                    continue
                row = rows[ranks[0]]
                if template.over_row and (len(row) < 2 or any(rows[better] == row for better in range(1, ranks[0]))):
                    continue
                yield Binding(index, ranks, "written")
                if any(quantities[rank].unit == "%" for rank in ranks):
                    yield Binding(index, ranks, "percent")
                if not template.over_row and any(quantities[rank].value < 0 for rank in ranks):
                    yield Binding(index, ranks, "unsigned")

    def results(self, bindings: Sequence[Binding]) -> Array:
        """Each binding's result in floating point, for its features. A comparison gives 1 or 0."""
        values = self.case.values
        percent = np.array([quantity.unit == "%" for quantity in self.case.givens])
        read = np.stack([values, np.where(percent, values / 100, values), np.abs(values)])
        results: list[float] = []
        for index, same in itertools.groupby(bindings, key=lambda binding: binding.shape):
            template, group = self.shapes[index], list(same)
            readings = np.array([READINGS.index(binding.reading) for binding in group])
            if template.over_row:
                results += [
                    template.run(read[r, self.row_of(b.ranks[0])]) for r, b in zip(readings, group, strict=True)
                ]
            else:
                quantities = np.array(self.operands)[np.array([binding.ranks for binding in group]) - 1]
                with np.errstate(all="ignore"):
                    results += template.run(read[readings[:, None], quantities].T, float).tolist()
        return np.array(results, dtype=float)

    def features(self, bindings: Sequence[Binding]) -> Features:
        """A row for each binding, and a last row for "none of these"."""
        with np.errstate(all="ignore"):
            columns = self._of_bindings(bindings)
        rows = {name: np.append(column, np.nan) for name, column in columns.items()}
        best = np.append(self.relevance[self.operands], [np.nan] * 3)
        overall = {f"relevance_{rank + 1}": best[rank] for rank in range(4)} | {"likeliest": self.chances.max()}
        return Features.of({**rows, **overall, **self.case.overall}, len(bindings) + 1)

    def _of_bindings(self, bindings: Sequence[Binding]) -> dict[str, Array]:
        case = self.case
        template = np.array([binding.shape for binding in bindings])
        # Padding repeats the last operand, which changes no minimum, maximum or union.
        ranks = np.array([b.ranks + b.ranks[-1:] * (len(WIDEST) - len(b.ranks)) for b in bindings])
        quantity = np.array(self.operands)[ranks - 1]
        first, last = quantity[:, 0], quantity[:, -1]
        slots = np.array([len(binding.ranks) for binding in bindings])
        used = np.arange(len(WIDEST)) < slots[:, None]
        relevance, chance = self.relevance[quantity], np.log(self.chances[template] + 1e-9)
        others = np.where((ranks[:, :, None] == np.arange(1, 7)).any(axis=1), -12, self._best(6))
        traits = [_traits(each) for each in self.shapes]
        result = self.results(bindings)
        size = np.log10(np.abs(result) + 1e-9)
        columns = {name: np.array([each[name] for each in traits])[template] for name in traits[0]}
        columns |= {
            "shape": template,
            "chance": chance,
            "chance_behind": np.log(self.chances.max()) - chance,
            "prior": chance - (np.logaddexp(0, -relevance) * used).sum(axis=1),
            "odds": chance + (relevance * used).sum(axis=1),
            "reading": np.array([READINGS.index(binding.reading) for binding in bindings]),
            "first_relevance": relevance[:, 0],
            "last_relevance": relevance[:, -1],
            "least_relevance": relevance.min(axis=1),
            "mean_relevance": (relevance * used).sum(axis=1) / slots,
            "mean_behind": self.relevance.max() - (relevance * used).sum(axis=1) / slots,
            "left_out": others.max(axis=1) - relevance.min(axis=1),
            "rank_excess": (ranks * used).sum(axis=1) - slots * (slots + 1) / 2,
            "result": result,
            "result_size": size,
            "result_decimals": sum(np.abs(result - result.round(places)) > 1e-9 for places in range(5)),
            "result_stated": self._stated(np.abs(result)),
            "percentage_stated": self._stated(np.abs(result) * 100, only_percent=True),
            "gap_stated": self._stated(np.abs(case.values[first] - case.values[last])),
            "result_negative": result < 0,
            "result_fraction": (result > 0) & (result < 1),
            "operands_rise": np.sign(case.values[first] - case.values[last]),
            "equal_operands": (case.values[first] == case.values[quantity[:, 1]]) & (slots > 1),
        }
        for name in _OF_ENDS:
            column = case.features.column(name)
            columns |= {f"first_{name}": column[first], f"last_{name}": column[last]}
        for name in _COMPARED:
            column = case.features.column(name)
            columns[f"{name}_gap"] = column[first] - column[last]
        for name in (
            "percent",
            "negative",
            "cell",
            "is_year",
            "year_asked",
            "within_years",
            "total_label",
            "scale",
            "size",
        ):
            column = case.features.column(name)[quantity]
            columns |= {f"least_{name}": column.min(axis=1), f"most_{name}": column.max(axis=1)}
        return columns | self._together(quantity, slots)

    def _best(self, count: int) -> Array:
        return np.append(self.relevance[self.operands], [-12] * count)[:count]

    def _stated(self, results: Array, only_percent: bool = False) -> Array:
        """How nearly the document itself states each result."""
        stated = [g.unit == "%" if only_percent else not g.is_year for g in self.case.givens]
        values = np.concatenate([[-1e9], np.unique(np.abs(self.case.values[stated])), [1e40]])
        above = np.clip(np.searchsorted(values, results), 1, len(values) - 1)
        gap = np.minimum(values[above] - results, results - values[above - 1])
        return np.asarray(np.minimum(gap / (results + 1e-9), 1))

    def _together(self, quantity: Array, slots: Array) -> dict[str, Array]:
        """How the operands lie to each other, and how much of the question they cover between them."""
        case, wording = self.case, self.case.wording
        first, last = quantity[:, 0], quantity[:, -1]
        place = np.array(
            [
                (g.cell[0] * 10**6 + g.cell[1], g.cell[0] * 10**6 + g.cell[2], np.nan, c.year or np.nan)
                if g.cell
                else (np.nan, np.nan, -9 if g.sentence is None else g.sentence, c.year or np.nan)
                for g, c in zip(case.givens, case.contexts, strict=True)
            ]
        )[quantity]
        row, column, sentence, year = (place[:, :, n] for n in range(4))
        spread = {"row": row, "column": column, "sentence": sentence, "year": year}
        asked = np.array(wording.years, dtype=float)
        covered = case.matched[quantity].any(axis=1)
        only_first, only_last = case.matched[first] & ~case.matched[last], case.matched[last] & ~case.matched[first]
        order = np.arange(len(wording.words)) / (len(wording.words) or 1)
        part, whole = (np.isin(wording.words, words(text)) * case.weights for text in (wording.part, wording.whole))
        labels = {index: set(case.contexts[index].label) for index in self.operands}
        findable = case.matched.any(axis=0)
        return {
            **{f"{name}_spread": np.ptp(values, axis=1) for name, values in spread.items()},
            **{f"same_{name}": np.ptp(values, axis=1) == 0 for name, values in spread.items()},
            "row_skips": np.ptp(row, axis=1) + 1 - slots,
            "column_skips": np.ptp(column, axis=1) + 1 - slots,
            "year_skips": np.ptp(year, axis=1) + 1 - slots,
            "year_gap": year[:, 0] - year[:, -1],
            "later_first": np.sign(year[:, 0] - year[:, -1]),
            "second_year_gap": year[:, 0] - year[:, 1],
            "second_row_gap": row[:, 0] - row[:, 1],
            "second_column_gap": column[:, 0] - column[:, 1],
            "second_size_gap": case.features.column("size")[first] - case.features.column("size")[quantity[:, 1]],
            "order": np.sign(first - last),
            "years_missed": len(asked) - (year[:, :, None] == asked).any(axis=1).sum(axis=1),
            "slots_over_years": slots - len(asked),
            "slots_over_span": slots - case.overall["year_span"] - 1,
            "row_length": case.features.column("place")[first] + case.features.column("places_after")[first] + 1,
            "covered": covered @ case.weights,
            "missed": (findable & ~covered) @ case.weights,
            "missed_labels": (case.in_label[self.operands].any(axis=0) & ~covered) @ case.weights,
            "shared": case.matched[quantity].all(axis=1) @ case.weights,
            "only_first": only_first @ case.weights,
            "only_last": only_last @ case.weights,
            "only_order": only_first @ order / only_first.sum(axis=1) - only_last @ order / only_last.sum(axis=1),
            "roles_fit": only_first @ (part - whole) + only_last @ (whole - part),
            "labels_alike": np.array(
                [
                    len(labels[a] & labels[b]) / (len(labels[a] | labels[b]) or 1)
                    for a, b in zip(first, last, strict=True)
                ]
            ),
        }


@functools.lru_cache(maxsize=4096)
def _traits(template: Template) -> dict[str, float]:
    names = [step.name for step in template.steps]
    constants = [abs(float(part)) for part in parts(template.term) if not isinstance(part, str | tuple)]
    return {
        "slots": template.slots,
        "steps": len(names),
        "over_row": bool(template.over_row),
        "constant": max(constants, default=0),
        "scales": max(constants, default=0) >= 1000,
        "hundred": 100 in constants,
        **{text: str(template) == text for text in ("a / b", "a - b", "(a - b) / b", "(a - b) / a")},
        "unordered": len(template.interchangeable),
        **{name: names.count(name) for name in ("add", "subtract", "multiply", "divide", "greater")},
    }
