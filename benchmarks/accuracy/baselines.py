"""The arms that use no rule of Tenet's: a direct answer, chain of thought, and a plain majority."""

from __future__ import annotations

import collections
import contextlib
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.accuracy.datasets import Item
from benchmarks.accuracy.outcomes import Outcome
from benchmarks.accuracy.scoring import Answer, as_answer, last_answer
from engine import Atom, ExternalError, Graph, Limits, Model

_STEP_BY_STEP = (
    "Solve this step by step. Write each calculation as an equation on a line of its own. "
    'End with a line of the form "Answer: ...".'
)
_AS_A_VALUE = "Give an amount in the report's own units. Only a percentage is given as a fraction of one."
_AS_PROSE = "Give an amount in the report's own units, and a percentage with its % sign and 3 decimals."
"""FinQA is scored to 5 decimals of a fraction. Prose that is asked for fractions gives them for amounts too."""
_ASKS_WHETHER = re.compile(r"(?:^|, )(?:is|are|was|were|did|does|do|has|have|had|will|would)\b", re.IGNORECASE)
_ASKS_WHAT = re.compile(r"\b(?:what|how|which)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Setting:
    """What all arms of a run share."""

    finqa: bool
    model: Model | None
    recorded: bool
    """Whether the votes are over the items' recorded solutions, and not over samples of the model."""
    samples: int
    rounds: int
    stock: Path | None
    limits: Limits = field(default_factory=Limits)

    def graph(self) -> Graph:
        return Graph(model=self.model, limits=self.limits)


def page(item: Item) -> str:
    """The whole page as text; nothing for an item without one."""
    if item.document is None:
        return ""
    tables = ["\n".join(" | ".join(row) for row in table.rows) for table in item.document.tables]
    return "\n\n".join([" ".join(item.document.sentences), *tables]).strip()


def asked(item: Item, form: str = _AS_A_VALUE) -> str:
    return f"{item.question}\n{form}" if item.document else item.question


def _problem(item: Item, form: str = _AS_A_VALUE) -> str:
    return f"{page(item)}\n\nQuestion: {asked(item, form)}".lstrip()


def _ask(graph: Graph, prompt: str, kind: str, sample: int = 0) -> object:
    graph.load_text(f"reply({sample}, Reply) :- prompt({sample}, Text), &llm.{kind}[Text, default, {sample}](Reply).")
    graph.tell(Atom("prompt", sample, prompt))
    return graph.query(f"reply({sample}, Reply)")[0]["Reply"]


def _worked(graph: Graph, item: Item, sample: int) -> str:
    return str(_ask(graph, f"{_problem(item, _AS_PROSE)}\n\n{_STEP_BY_STEP}", "text", sample))


def solutions(setting: Setting, item: Item) -> Iterator[str]:
    """What the votes are over. The first sample is the chain of thought; one that is cut off abstains."""
    if setting.recorded:
        yield from item.solutions
        return
    with setting.graph() as graph:
        for sample in range(setting.samples):
            with contextlib.suppress(ExternalError):
                yield _worked(graph, item, sample)


def direct(setting: Setting, item: Item) -> Outcome:
    whether = setting.finqa and _ASKS_WHETHER.search(item.question) and not _ASKS_WHAT.search(item.question)
    with setting.graph() as graph:
        reply = _ask(graph, _problem(item), "bool" if whether else "number")
    answer = as_answer(str(reply) == "true" if whether else reply)
    return Outcome(answer, decided=answer is not None)


def chain_of_thought(setting: Setting, item: Item) -> Outcome:
    with setting.graph() as graph:
        answer = last_answer(_worked(graph, item, 0), finqa=setting.finqa)
    return Outcome(answer, decided=answer is not None)


def majority(setting: Setting, item: Item) -> Outcome:
    """The commonest answer. A tie is undecided, and is broken by a draw seeded with the item's id."""
    votes = collections.Counter[Answer]()
    for text in solutions(setting, item):
        if (answer := last_answer(text, finqa=setting.finqa)) is not None:
            votes[answer] += 1
        if not setting.recorded and 2 * votes[answer] > setting.samples:
            break  # No further sample can change it, and its cost would count against this arm.
    if not votes:
        return Outcome()
    most, second, *_ = [*sorted(votes.values(), reverse=True), 0]
    leaders = sorted((answer for answer, count in votes.items() if count == most), key=str)
    return Outcome(random.Random(str(item.id)).choice(leaders), decided=most > second, confidence=most - second)
