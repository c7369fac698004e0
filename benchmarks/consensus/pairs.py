"""Put pairs of recorded solutions through the gates and the `consensus` pack. Nothing here sees a gold answer."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from benchmarks.accuracy.datasets import Item, ItemId
from benchmarks.accuracy.scoring import Answer, as_answer
from engine import Atom, Graph
from engine.reasoning.consensus.worked import worked_facts
from engine.reasoning.gates import Gates, Verdict
from engine.reasoning.packs import load_pack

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
    """`solved` has each model's items, with its solutions. The first solution counts, and is gated once."""
    texts = {(name, item.id): item for name, items in solved.items() for item in items if item.solutions}
    with Gates() as gates:
        judged = gates.judge_all((item.question, item.solutions[0]) for item in texts.values())
        verdicts: dict[tuple[str, ItemId], Verdict] = dict(zip(texts, judged, strict=True))
    cases = [(pair, id) for pair in pairs for name, id in texts if name == pair[0] and (pair[1], id) in texts]
    with Graph() as graph:
        load_pack(graph, "consensus")
        for start in range(0, len(cases), _BATCH):
            batch = dict(enumerate(cases[start : start + _BATCH], start))
            facts: list[Atom] = []
            for case, (pair, id) in batch.items():
                for name in pair:
                    facts.append(Atom("consensus_answered", case, name, len(texts[name, id].solutions[0].split())))
                    facts += worked_facts(case, name, verdicts[name, id])
            with graph.supposing(tell=facts):
                rows = graph.query("consensus_integrity(Case, Level, _), consensus_chosen(Case, Model)")
            for row in rows:
                pair, id = batch[row["Case"]]
                stated = {name: as_answer(verdicts[name, id].stated) for name in pair}
                yield Outcome(pair, id, str(row["Level"]), stated[row["Model"]], tuple(stated.values()))
