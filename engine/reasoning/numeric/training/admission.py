"""Try each mined template and its corruptions against the oracle. The rules of the `forge` pack judge the counts."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from engine.graph import Graph
from engine.packs import load_pack
from engine.reasoning.numeric.adapters.base import Adapter, Method, Unusable
from engine.terms.values import Atom

_CONTROL_ITEMS = 30


@dataclass
class Trial:
    shape: str
    items: int
    reproduced: list[int]
    corrupted: list[tuple[int, int]] = field(default_factory=list)
    """For each variant, on how many items it ran, and on how many it still matched the oracle."""
    swapped_runs: int = 0
    swapped_passed: int = 0
    """How often the method for one item also satisfied the oracle of the next."""
    refusals: list[str] = field(default_factory=list)

    @property
    def corrupted_runs(self) -> int:
        return sum(runs for runs, _ in self.corrupted)

    @property
    def corrupted_passed(self) -> int:
        return sum(passed for _, passed in self.corrupted)


def certify(
    adapter: Adapter[Any], items: Sequence[Any], methods: Sequence[Method | Unusable], support: int
) -> list[Trial]:
    """A trial of each template, the best supported first."""
    by_shape: dict[str, dict[int, Method]] = defaultdict(dict)
    for index, method in enumerate(methods):
        if isinstance(method, Method):
            by_shape[method.shape][index] = method
    trials, facts = [], [Atom("support_needed", support)]
    for number, (template, own) in enumerate(by_shape.items()):
        trial = Trial(template, len(own), [i for i, method in own.items() if adapter.reproduces(items[i], method)])
        # A question asked twice with the same operands is one witness.
        witnesses = list({(items[i].question, own[i].operands): i for i in trial.reproduced}.values())
        sample = witnesses[:_CONTROL_ITEMS]
        for variant in adapter.corruptions(template) if len(sample) > 1 else ():
            passed = sum(adapter.reproduces(items[i], Method(variant, own[i].operands)) for i in sample)
            facts.append(Atom("corrupted", number, len(trial.corrupted), len(sample), passed))
            trial.corrupted.append((len(sample), passed))
        for index, other in itertools.pairwise(sample):
            trial.swapped_runs += 1
            trial.swapped_passed += adapter.reproduces(items[other], own[index])
        facts.append(Atom("tried", number, len(witnesses), trial.items - len(trial.reproduced)))
        trials.append(trial)
    with Graph() as graph:
        load_pack(graph, "forge")
        graph.tell(facts)
        for row in graph.query("refused_shape(Shape, Reason)"):
            trials[row["Shape"]].refusals.append(str(row["Reason"]))
    return sorted(trials, key=lambda trial: (-len(trial.reproduced), trial.shape))
