"""Put pairs of recorded solutions through the gates and the `consensus` pack. Nothing here sees a gold answer."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from benchmarks.accuracy.datasets import Item, ItemId
from benchmarks.accuracy.scoring import Answer, as_answer
from engine import Atom, Graph
from engine.packs import load_pack
from engine.reasoning.consensus.worked import worked_facts
from engine.reasoning.numeric.gates.voting import GatedVote

_BATCH = 100
Pair = tuple[str, str]


class Outcome(NamedTuple):
    pair: Pair
    item: ItemId
    level: str
    answer: Answer
    """That of the chosen solution."""
    each: tuple[Answer, ...]


def decide(solved: Mapping[str, Sequence[Item]], pairs: Sequence[Pair]) -> Iterator[Outcome]:
    """`solved` has each model's items, with its solutions. The first solution counts."""
    found = {(name, item.id): item for name, items in solved.items() for item in items if item.solutions}
    cases = [(pair, id) for pair in pairs for name, id in found if name == pair[0] and (pair[1], id) in found]
    with GatedVote() as gates, Graph() as graph:
        load_pack(graph, "consensus")
        for start in range(0, len(cases), _BATCH):
            batch = dict(enumerate(cases[start : start + _BATCH], start))
            texts = {case: [found[name, id].solutions[0] for name in pair] for case, (pair, id) in batch.items()}
            decisions = gates.decide_all(
                (found[pair[0], id].question, texts[case]) for case, (pair, id) in batch.items()
            )
            facts: list[Atom] = []
            stated: dict[int, dict[str, Answer]] = {case: {} for case in batch}
            for (case, (pair, _)), decision in zip(batch.items(), decisions, strict=True):
                for name, text, ballot in zip(pair, texts[case], decision.ballots, strict=True):
                    facts += [
                        Atom("consensus_answered", case, name, len(text.split())),
                        *worked_facts(case, name, ballot),
                    ]
                    stated[case][name] = as_answer(ballot.verdict.stated)
            with graph.supposing(tell=facts):
                rows = graph.query("consensus_integrity(Case, Level, _), consensus_chosen(Case, Model)")
            for row in rows:
                answers = stated[row["Case"]]
                yield Outcome(*batch[row["Case"]], str(row["Level"]), answers[row["Model"]], tuple(answers.values()))
