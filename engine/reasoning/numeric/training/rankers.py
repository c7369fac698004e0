"""Train the rankers, and choose the threshold by cross-validation.

Each stage learns from scores that the stage before gave to documents it had not seen, as it will meet them at use.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from engine.errors import InputError
from engine.graph import Graph
from engine.graph.pools import Pool
from engine.reasoning.numeric.adapters.arithmetic import TOLERANCE, Problem
from engine.reasoning.numeric.adapters.base import Method
from engine.reasoning.numeric.answering import cells
from engine.reasoning.numeric.answering.deciding import Decider
from engine.reasoning.numeric.answering.facts import finalists_of, match_facts, ranked_facts
from engine.reasoning.numeric.answering.labelled import Cells
from engine.reasoning.numeric.documents import Document
from engine.reasoning.numeric.ranking.bindings import Proposal
from engine.reasoning.numeric.ranking.models import Array, Ensemble, Linear, softmax
from engine.reasoning.numeric.ranking.operands import Case, Features
from engine.reasoning.numeric.ranking.rankers import FINALISTS, Rankers, with_wording
from engine.reasoning.numeric.templates import Template
from engine.reasoning.numeric.training import fitting

_FEWEST_ITEMS = 40
_FEWEST_DECIDED = 20
_ONE_DECOY_IN = 12
_NO_FOLD = -1
_NETWORKS = 3
"""How many networks the shipped ranker of bindings averages. A fold has one, to save time."""
_ALWAYS_SAMPLED, _SAMPLED = 30, 0.08
_NO_DOCUMENT = Document()
_LEAST_THRESHOLD = 50
"""In hundredths."""


@dataclass
class Example:
    case: Case
    fold: int
    answer: Fraction | bool | None
    """None for a decoy: a question put to another item's document."""
    shape: int | None = None
    operands: Array | None = None
    """For each quantity, whether the solution uses it."""
    document: Document = _NO_DOCUMENT


@dataclass
class Choice:
    """The bindings of an example. The last row of `features` and of `right` is "none of these"."""

    features: Features
    results: Array
    right: Array


def train(
    problems: Sequence[Problem],
    methods: Sequence[Method | None],
    labels: Mapping[int, int],
    shapes: Sequence[str],
    precision: float,
    folds: int,
    progress: Callable[[str], None],
    pool: Pool | None = None,
) -> tuple[Rankers, dict[str, Any]]:
    progress("reading documents")
    examples = examples_of(problems, methods, labels, folds)
    for fold in range(folds):
        if sum(e.fold != fold and e.shape is not None and e.operands is not None for e in examples) < _FEWEST_ITEMS / 2:
            hint = f"{len(labels)} of the {len(problems)} have one; give more, so that at least {_FEWEST_ITEMS} do"
            raise InputError(
                "too few items have an admitted template to train rankers", hint=f"{hint}, on many documents"
            )
    progress("learning to rank operands")
    chances = shape_chances(examples, len(shapes), folds)
    wording, operands, relevance = rank_operands(examples, folds, pool)
    progress("learning to rank bindings")
    read = [Template.read(template) for template in shapes]
    proposals = [Proposal(e.case, read, c, r) for e, c, r in zip(examples, chances, relevance, strict=True)]
    choices = list(map(choice_of, examples, proposals))
    held_out: dict[int, Array] = {}

    def fit_without(fold: int) -> Ensemble:
        known = [c for e, c in zip(examples, choices, strict=True) if c and e.fold != fold]
        fitted = rank_bindings(known, _NETWORKS if fold == _NO_FOLD else 1, pool)
        for index, choice in enumerate(choices):
            if choice and examples[index].fold == fold:
                held_out[index] = fitting.bulk_scores(*fitted, choice.features.matrix)
        return fitted[1]

    progress("training on all items, and cross-validating")
    fits = fitting.side_by_side(fit_without, [_NO_FOLD, *range(folds)], spread=bool(pool))
    bindings = next(fits)
    for number, _ in enumerate(fits, 1):
        progress(f"cross-validated fold {number} of {folds}")
    progress("putting the held-out answers to the gates")
    outcomes, read_off = np.zeros((len(examples), 2)), np.zeros(len(examples), dtype=bool)
    with contextlib.closing(Decider([*read, *cells.TEMPLATES], None)) as decider:
        for index, (example, choice) in enumerate(zip(examples, choices, strict=True)):
            named = Cells(example.case.givens)
            if facts := list(match_facts(example.case.wording, example.document, named, len(read))):
                outcomes[index], read_off[index] = _read_off(decider.pose(facts), example), True
            elif choice:
                outcomes[index] = outcome(choice, scores := held_out[index])
                sure = outcomes[index, 0] >= _LEAST_THRESHOLD / 100
                if sure and _refused(decider, example, named, proposals[index], scores):
                    outcomes[index, 0] = 0
    usable = [choice for choice in choices if choice]
    real = np.array([example.answer is not None for example in examples])
    confidence, right = outcomes[real].T
    ranked = ~read_off[real]
    threshold = _threshold(confidence[ranked], right[ranked], precision)
    decided = outcomes[:, 0] >= np.where(read_off, 1, math.inf if threshold is None else float(threshold))
    return Rankers(wording, operands, bindings, threshold), {
        "items": len(problems),
        "reachable": sum(bool(choice.right[:-1].any()) for choice in usable),
        "right": int(right.sum()),
        "decided": int(decided[real].sum()),
        "decided_right": int(right[decided[real]].sum()),
        "read_off": int((decided & read_off)[real].sum()),
        "read_off_right": int(right[(decided & read_off)[real]].sum()),
        "right_among_most_confident": {
            f"{share}%": round(float(right[np.argsort(-confidence)[: len(right) * share // 100 + 1]].mean()), 3)
            for share in (20, 30, 40, 50)
        },
        "decoys": int((~real).sum()),
        "decoys_decided": int(decided[~real].sum()),
    }


def _read_off(graph: Graph, example: Example) -> tuple[bool, bool]:
    """Whether it is decided, and whether it is right."""
    results = [row["Result"] for row in graph.query("option(Q, 1, _, Result, _)")]
    right = isinstance(example.answer, Fraction) and any(abs(each - example.answer) <= TOLERANCE for each in results)
    return bool(graph.query("decided(Q)")), right


def _refused(decider: Decider, example: Example, labels: Cells, proposal: Proposal, scores: Array) -> bool:
    finalists = list(finalists_of(proposal, list(proposal.bindings()), softmax(scores)[:-1]))
    labelled = example.document != _NO_DOCUMENT
    facts = ranked_facts(example.case, example.document, finalists, (), labels if labelled else None)
    return bool(decider.pose(facts).query("refused(Q)"))


def examples_of(
    problems: Sequence[Problem], methods: Sequence[Method | None], labels: Mapping[int, int], folds: int
) -> list[Example]:
    """Questions on one report, or else on one document, share a fold. Those with no document each stand alone."""
    groups: dict[object, int] = {}
    examples = []
    for index, (problem, method) in enumerate(zip(problems, methods, strict=True)):
        quantities = problem.givens
        fold = (
            groups.setdefault(problem.report or (problem.document if quantities else problem.question), len(groups))
            % folds
        )
        case = Case(problem.question, problem.document, quantities)
        if not case.givens:
            continue
        used = method and _used(case, method)
        examples.append(Example(case, fold, problem.answer, labels.get(index), used, problem.document))
        other = problems[(index + len(problems) // 2) % len(problems)]
        foreign = other.publisher != problem.publisher if other.publisher else other.document != problem.document
        if quantities and index % _ONE_DECOY_IN == 0 and foreign:
            decoy = Case(other.question, problem.document, quantities)
            examples.append(Example(decoy, fold, None, document=problem.document))
    return examples


def _used(case: Case, method: Method) -> Array | None:
    """A solution gives values, not places. Where a value recurs, take the places that fit the question and the rest."""
    sizes, percent = np.abs(case.values), case.features.column("percent") > 0
    places = [
        np.flatnonzero(np.isclose(sizes, size, 1e-9, 0) | (percent & np.isclose(sizes / 100, size, 1e-9, 0)))
        for size in (abs(float(operand)) for operand in method.operands)
    ]
    if not all(map(len, places)):
        return None
    lines = [{("row", g.cell[:2]), ("column", g.cell[::2])} if g.cell else {("text", g.sentence)} for g in case.givens]
    fit = case.features.column("match") + 0.3 * (case.features.column("year_asked") > 0)
    fit -= case.features.column("naming") > 0
    used = np.zeros(len(sizes), dtype=bool)
    for own in places:
        company = [
            sum(any(j != i and lines[i] & lines[j] for j in other) for other in places if other is not own) for i in own
        ]
        score = fit[own] + 0.5 * np.array(company)
        used[own[score >= score.max() - 0.1]] = True
    return used


def shape_chances(examples: Sequence[Example], shapes: int, folds: int) -> Array:
    cues = fitting.Cues([[example.case.wording.cues()] for example in examples], least=4)
    chances = np.zeros((len(examples), shapes))
    for fold in range(folds):
        known = {i: e.shape for i, e in enumerate(examples) if e.fold != fold and e.shape is not None}
        held = [i for i, example in enumerate(examples) if example.fold == fold]
        weights = fitting.fit_shapes(cues.matrix[list(known)], list(known.values()), shapes)
        chances[held] = softmax(cues.matrix[held] @ weights)
    return chances


def rank_operands(
    examples: Sequence[Example], folds: int, pool: Pool | None = None
) -> tuple[Linear, Ensemble, list[Array]]:
    """The two models of relevance, and what each example's quantities score when their fold is held out."""
    sizes = [len(example.case.givens) for example in examples]
    cuts = np.cumsum(sizes)[:-1]
    fold_of = np.repeat([example.fold for example in examples], sizes)
    known = np.repeat([example.operands is not None for example in examples], sizes)
    used = np.concatenate([np.zeros(len(e.case.givens)) if e.operands is None else e.operands for e in examples])
    cues = fitting.Cues([example.case.cues() for example in examples], least=6)
    base = math.log((used.sum() + 1) / (known.sum() - used.sum() + 1))

    def fit_wording(rows: Array) -> Array:
        return fitting.fit_linear(cues.matrix[rows], used[rows, None], penalty=8, offset=base, rounds=40)

    wording = np.zeros(len(used))
    for fold in range(folds):
        wording[fold_of == fold] = (cues.matrix[fold_of == fold] @ fit_wording(known & (fold_of != fold)))[:, 0]
    features = [with_wording(e.case, own) for e, own in zip(examples, np.split(wording, cuts), strict=True)]
    matrix = np.vstack([each.matrix for each in features])
    owner = np.repeat(np.arange(len(examples)), sizes)
    # Days and years are many and hardly ever operands, so a sample of them is enough.
    dull = (used == 0) & (matrix[:, [features[0].names.index(name) for name in ("is_year", "naming")]] > 0).any(axis=1)
    sampled = known & (~dull | (np.random.default_rng(0).random(len(used)) < 0.3))

    relevance = np.zeros(len(used))

    def fit_without(fold: int) -> Ensemble:
        held = fold_of == fold
        rows = sampled & ~held
        counts = np.unique(owner[rows], return_counts=True)[1]
        fitted = fitting.fit_on(pool, fitting.fit_relevance, features[0].names, matrix[rows], used[rows], counts)
        if held.any():
            relevance[held] = fitting.bulk_scores(*fitted, matrix[held])
        return fitted[1]

    operands, *_ = fitting.side_by_side(fit_without, [_NO_FOLD, *np.unique(fold_of)], spread=bool(pool))
    return cues.model(fit_wording(known), smallest=0.05), operands, np.split(relevance, cuts)


def choice_of(example: Example, proposal: Proposal) -> Choice | None:
    if not (bindings := list(proposal.bindings())):
        return None
    results = proposal.results(bindings)
    compares = np.array([proposal.shapes[binding.shape].compares for binding in bindings])
    right = np.zeros(len(bindings), dtype=bool)
    if example.answer is not None:
        right = (np.abs(results - float(example.answer)) <= TOLERANCE) & (compares == isinstance(example.answer, bool))
    return Choice(proposal.features(bindings), results + 1j * compares, np.append(right, not right.any()))


def rank_bindings(choices: Sequence[Choice], networks: int, pool: Pool | None = None) -> tuple[Any, Ensemble]:
    """Train on the right bindings, the likely wrong ones, and a sample of the rest."""
    random = np.random.default_rng(0)
    rows, right, offsets = [], [], []
    for choice in choices:
        sure = choice.right.copy()
        sure[np.argsort(-choice.features.column("prior")[:-1])[:_ALWAYS_SAMPLED]] = sure[-1] = True
        kept = sure | (random.random(len(sure)) < _SAMPLED)
        rows.append(choice.features.matrix[kept])
        right.append(choice.right[kept])
        offsets.append(np.where(sure[kept], 0, -math.log(_SAMPLED)))
    sizes = np.array([len(each) for each in right])
    names = choices[0].features.names
    given = names, np.vstack(rows), np.concatenate(right), sizes, np.concatenate(offsets), networks
    return fitting.fit_on(pool, fitting.fit_choice, *given)


def outcome(choice: Choice, scores: Array) -> tuple[float, bool]:
    """The confidence of the leading result, pooled over the finalists as the rules do, and whether it is right."""
    chances = softmax(scores)[:-1]
    finalists = [i for i in np.argsort(-chances)[:FINALISTS] if np.isfinite(choice.results[i])]
    results = choice.results[finalists]
    pooled = np.isclose(results[:, None], results, 1e-12, 1e-12) @ chances[finalists]
    return (pooled.max(), choice.right[finalists[pooled.argmax()]]) if finalists else (0, False)


def _threshold(confidence: Array, right: Array, precision: float) -> Fraction | None:
    """The lowest hundredth, from a half up, at which the decided answers are precise enough."""
    for hundredths in range(_LEAST_THRESHOLD, 100):
        decided = right[confidence >= hundredths / 100]
        if len(decided) >= _FEWEST_DECIDED and decided.mean() >= precision:
            return Fraction(hundredths, 100)
    return None
