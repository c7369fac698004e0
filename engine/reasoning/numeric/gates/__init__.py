"""Judge worked solutions with the `gates` pack."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

from engine import Atom, EngineError, Graph, InputError
from engine.packs import load_pack
from engine.reasoning.numeric.gates.facts import givens_of, question_facts, shape_facts, solution_facts
from engine.reasoning.numeric.gates.verdict import GATES, CheckedStep, Correction, Findings, Source, Verdict
from engine.reasoning.numeric.quantities import Quantity
from engine.reasoning.numeric.steps import WorkedSolution, read_solution

__all__ = ["GATES", "CheckedStep", "Correction", "Gates", "Source", "Verdict"]

Question = str | Iterable[Quantity]
_Case = tuple[Question, Iterable[str], Iterable[str] | None, str]
# Questions that share one change. A change costs some dozens of rounds of grounding, however few its facts.
_BATCH = 32


class _Problem(NamedTuple):
    key: int
    givens: list[Quantity]
    facts: list[Atom]
    solutions: dict[int, WorkedSolution]


class Gates:
    """Keep one for many questions: its `graph` holds the rules, and each question is tried on it and taken back."""

    _pack = "gates"

    def __init__(self) -> None:
        # No name is used twice: the atoms of an earlier question would still join with those of this one.
        self._names = itertools.count()
        self.graph = Graph()
        try:
            load_pack(self.graph, self._pack)
        except BaseException:
            self.graph.close()
            raise

    def judge(self, givens: Question, text: str, shapes: Iterable[str] | None = None, *, question: str = "") -> Verdict:
        """Judge a solution against a question's text, or against quantities and the `question` about them.

        With `shapes`, such as `(a - b) / b`, it must have one of them.
        """
        ((_, verdicts, _),) = self._run([(givens, [text], shapes, question)])
        return verdicts.popitem()[1]

    def judge_all(self, items: Iterable[tuple[Question, str]]) -> Iterator[Verdict]:
        """`judge` for many pairs of a question and a solution, about twice as fast."""
        for _, verdicts, _ in self._run((question, [text], None, "") for question, text in items):
            yield from verdicts.values()

    def close(self) -> None:
        self.graph.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, cases: Iterable[_Case]) -> Iterator[tuple[int, dict[int, Verdict], Findings]]:
        """For each case: the name of its question, its verdicts by the name of the solution, and all that followed."""
        remaining = iter(cases)
        while batch := [self._read(*case) for case in itertools.islice(remaining, _BATCH)]:
            try:
                found = self._derive(batch)
            except EngineError:
                batch = [self._executable(problem) for problem in batch]
                found = self._derive(batch)
            for key, quantities, _, solutions in batch:
                yield key, {name: found.verdict(name, each, quantities) for name, each in solutions.items()}, found

    def _read(self, source: Question, texts: Iterable[str], templates: Iterable[str] | None, question: str) -> _Problem:
        if isinstance(texts, str):
            raise InputError("expected a list of solutions, not one text")
        key, quantities = next(self._names), givens_of(source)
        facts = list(question_facts(key, quantities, question or (source if isinstance(source, str) else "")))
        facts += [] if templates is None else shape_facts(key, templates)
        return _Problem(key, quantities, facts, {next(self._names): read_solution(text) for text in texts})

    def _derive(self, problems: Iterable[_Problem]) -> Findings:
        facts: list[Atom] = []
        for problem in problems:
            facts += problem.facts
            for name, solution in problem.solutions.items():
                facts += solution_facts(problem.key, name, solution)
        return Findings(self.graph.what_if(tell=facts).added)

    def _executable(self, problem: _Problem) -> _Problem:
        """A solution whose numbers outgrow the engine's limits loses its steps, so that it cannot stop the others."""
        solutions = dict(problem.solutions)
        for name, solution in problem.solutions.items():
            try:
                self._derive([problem._replace(solutions={name: solution})])
            except EngineError:
                solutions[name] = WorkedSolution(answer=solution.answer)
        return problem._replace(solutions=solutions)
