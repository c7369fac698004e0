"""The arms by name. Each is opened once for a run."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager

from benchmarks.accuracy import asking, baselines
from benchmarks.accuracy.baselines import Setting
from benchmarks.accuracy.datasets import Item
from benchmarks.accuracy.outcomes import Judged, Outcome
from benchmarks.accuracy.running import Solver, singly
from benchmarks.accuracy.scoring import as_answer
from engine import InputError
from engine.reasoning.numeric import quantities
from engine.reasoning.numeric.gates import Gates, Question, Verdict
from engine.reasoning.numeric.gates.feedback import solve_with_model
from engine.reasoning.numeric.gates.voting import GatedVote
from engine.reasoning.strategies import reason
from engine.reasoning.strategies.planner import Piece, Planner

Arm = Callable[[Setting], AbstractContextManager[Solver]]

_BATCH = 32


def _givens(item: Item) -> list[quantities.Quantity]:
    if item.document is None:
        return quantities.in_text(item.question)
    return [*quantities.extract(item.document), *quantities.in_text(item.question, prefix="q")]


def _judged(verdict: Verdict) -> Judged:
    stated = verdict.answer if verdict.stated is None else verdict.stated
    return Judged(as_answer(stated), list(verdict.refusals), repaired=verdict.stands and not verdict.passed)


def _source(item: Item) -> Question:
    return _givens(item) if item.document else item.question


def judge(solutions: Iterable[tuple[Item, str]]) -> Iterator[Judged]:
    with Gates() as gates:
        yield from map(_judged, gates.judge_all((_source(item), text) for item, text in solutions))


def _plain(solve: Callable[[Setting, Item], Outcome]) -> Arm:
    return lambda setting: contextlib.nullcontext(singly(functools.partial(solve, setting)))


@contextlib.contextmanager
def _gated_vote(setting: Setting) -> Iterator[Solver]:
    def solve(items: Sequence[Item]) -> Iterator[Outcome]:
        for found in vote.decide_all((_source(item), list(baselines.solutions(setting, item))) for item in items):
            judged = list(map(_judged, found.verdicts))
            yield Outcome(as_answer(found.answer), found.decided, float(found.lead), judged)

    with GatedVote() as vote:
        yield Solver(solve, _BATCH if setting.recorded else 1)


@contextlib.contextmanager
def _steered(setting: Setting) -> Iterator[Solver]:
    def solve(item: Item) -> Outcome:
        with setting.graph() as graph:
            found = solve_with_model(
                graph, baselines.asked(item), _givens(item), baselines.page(item), rounds=setting.rounds, gates=gates
            )
        judged = [_judged(attempt.verdict) for attempt in found.attempts if not attempt.failure]
        failure = found.attempts[-1].failure if found.answer is None else ""
        return Outcome(as_answer(found.answer), found.decided, -len(found.attempts), judged, failure=failure)

    with Gates() as gates:
        yield singly(solve)


def _piece_by_piece(setting: Setting, item: Item) -> Outcome:
    """The model writes named formulas, and the planner traces their numbers and works them out."""
    numbers = [given for given in _givens(item) if not given.is_label]
    with setting.graph() as graph:
        planner = Planner(graph)
        planner.give_all(numbers)
        task = f"{baselines.asked(item)}\n\n{baselines.page(item)}".strip()
        planner.add(Piece("answer", task, [given.id for given in numbers], method="formulas"))
        state = planner.run(retries=setting.rounds - 1)["answer"]
        answer, traced = as_answer(state.value), not graph.query("piece_untraced(_, _)")
    return Outcome(answer, decided=answer is not None and traced, failure=state.reason)


def _cross_checked(setting: Setting, item: Item) -> Outcome:
    with setting.graph() as graph:
        result = reason(graph, item.question, "cross-check", settings={"rounds": setting.rounds})
        for best in graph.query("cross_check_best(_, Answer, Lead)"):
            return Outcome(as_answer(best["Answer"]), result.decided, float(best["Lead"]))
    return Outcome(failure=result.reason)


def _cross_check(setting: Setting) -> AbstractContextManager[Solver]:
    return (asking.with_model if setting.finqa else _plain(_cross_checked))(setting)


ARMS: dict[str, Arm] = {
    "gated-vote": _gated_vote,
    "stock": asking.stock,
    "majority": _plain(baselines.majority),
    "direct": _plain(baselines.direct),
    "chain-of-thought": _plain(baselines.chain_of_thought),
    "piece-by-piece": _plain(_piece_by_piece),
    "cross-check": _cross_check,
    "steered": _steered,
}


def calls_the_model(arm: str, recorded: bool) -> bool:
    return arm != "stock" and not (recorded and arm in ("gated-vote", "majority"))


def need_a_model(named: Sequence[str] | None, finqa: bool, recorded: bool) -> bool:
    """Whether one of the arms that are named does, or else all arms do."""
    return any(calls_the_model(arm, recorded) for arm in named) if named else not (finqa or recorded)


def choose(named: Sequence[str] | None, finqa: bool, model: bool, recorded: bool) -> list[str]:
    """The arms that are named, or else all that can run."""

    def lack(arm: str) -> str:
        if arm == "stock":
            return "" if finqa else "a page to read, and runs on FinQA alone"
        if arm in ("gated-vote", "majority"):
            return "" if model or recorded else "--recorded FILE... or --llm SPEC"
        return "" if model else "--llm SPEC"

    for arm in named or ():
        if arm not in ARMS:
            raise InputError(f"there is no arm called {arm!r}", hint=f"the arms are {', '.join(ARMS)}")
        if lack(arm):
            raise InputError(f"the arm {arm} needs {lack(arm)}")
    if chosen := list(dict.fromkeys(named or (arm for arm in ARMS if not lack(arm)))):
        return chosen
    raise InputError("there is nothing to run", hint="give solutions with --recorded FILE..., or a model with --llm")
