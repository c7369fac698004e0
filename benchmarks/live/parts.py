"""How each part is run on one of its tasks."""

from __future__ import annotations

import functools
import re
import tempfile
from collections.abc import Callable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.lanes import CALL_SECONDS
from benchmarks.live import tasks
from engine import Atom, Graph, Limits, Model, ScriptedModel
from engine.reasoning.agent.thinking import think
from engine.reasoning.consensus import Chat
from engine.reasoning.council import Council, Matter, read_seats
from engine.reasoning.learning import Lattice, Methods, propose_rules
from engine.reasoning.strategies import reason
from engine.resources import resource
from engine.tools import Toolbox

_LIMITS = Limits(call_seconds=CALL_SECONDS)
_STRATEGIES = """analogical chain-of-thought cross-check debate decomposition least-to-most mcts meta-router react
refinement reflexion self-consistency socratic tree-of-thoughts"""
_END = 200
"""Of an answer that is a whole text, only the end is held to the pattern."""


class Run(NamedTuple):
    finished: bool
    """Whether it came to an answer that it stands behind."""
    right: bool
    said: str


class Part(NamedTuple):
    tasks: Sequence[Sequence[Any]]
    run: Callable[..., Run]


def _run(answer: object, pattern: str, otherwise: str) -> Run:
    if answer is None:
        return Run(False, False, otherwise)
    return Run(True, bool(re.search(pattern, str(answer)[-_END:], re.IGNORECASE)), str(answer))


def _strategy(name: str, model: Model, task: str, pattern: str) -> Run:
    with Graph(model=model, limits=_LIMITS) as graph, tempfile.TemporaryDirectory() as folder:
        for file, text in tasks.WORKSPACE.items():
            Path(folder, file).write_text(text, encoding="utf-8")
        with Toolbox(folder, allow=["read_file", "search_files"]) as tools:
            result = reason(graph, task, name, settings=tasks.SETTINGS.get(name), tools=tools)
    return _run(result.answer, pattern, str(result))


def _think(model: Model, rules: str, task: str, form: str, pattern: str) -> Run:
    with Graph(model=model, limits=_LIMITS) as graph:
        graph.load_text(rules)
        thought = think(graph, task, form)
    return _run(thought.fact, pattern, str(thought))


def _methods(model: Model, terms: str, goal: str, names: Sequence[str], right: Callable[..., Fraction]) -> Run:
    with Graph(model=model, limits=_LIMITS) as graph:
        (methods := Methods(graph)).policy("policy", terms)
        solved = [
            methods.solve(n, "policy", goal, dict(zip(names, case, strict=True))) for n, case in enumerate(tasks.CASES)
        ]
    learnt = solved[-1].value is not None and not solved[-1].asked
    return Run(learnt, learnt and solved[-1].value == right(*map(Fraction, tasks.CASES[-1])), str(solved))


def _lattice(model: Model, one: str, another: str, name: str, kind: str) -> Run:
    with Graph(model=model, limits=_LIMITS) as graph:
        lattice = Lattice(graph)
        lattice.read("one", one)
        lattice.read("another", another)
        confirmed = [str(edge.claim) for edge in lattice.edges() if edge.status == "confirmed"]
        said = "; ".join(f"{edge.claim}: {edge.status}" for edge in lattice.edges())
    return Run(bool(confirmed), confirmed == [f"{name} is a kind of {kind}"], said)


def _rules(model: Model, rules: str, goal: str, test: str) -> Run:
    with Graph(model=model, limits=_LIMITS) as graph, tempfile.TemporaryDirectory() as folder:
        (source := Path(folder, "goal.lp")).write_text(rules, encoding="utf-8")
        (tests := Path(folder, "goal.test")).write_text(f'test "the goal" {{ {test} }}', encoding="utf-8")
        graph.load_text(rules, source.name)
        proposal = propose_rules(graph, goal, tests, seconds=60)
    return Run(proposal.kept, proposal.kept, str(proposal.attempts))


def _council(model: Model, question: str, facts: Sequence[str], pattern: str) -> Run:
    matter = Matter(question, facts=facts, seats=read_seats(bench=["analyst,skeptic,forecaster"]))
    with Graph(model=model, limits=_LIMITS) as graph, Council(graph) as council:
        asked = council.ask(matter)
        words = {row["P"]: row["Words"] for row in graph.query("council_position(_, P, Words)")}
    stances = [(seat.seat, seat.stance) for seat in asked.seats]
    return _run(words.get(asked.verdict), pattern, f"{asked.reason}; {list(words.values())}; {stances}")


def _consensus(model: Model, question: str, pattern: str) -> Run:
    """Two samples of one model are never more than `medium`."""
    with Chat(models={"a": model, "b": model}, limits=_LIMITS) as chat:
        reply = chat.say(question)
    right = bool(re.search(pattern, reply.answer, re.IGNORECASE))
    return Run(
        finished := reply.integrity != "low", finished and right, f"{reply.reason}: {reply.answer} {reply.disputed}"
    )


def _judge(model: Model, question: str, one: str, other: str, agree: bool) -> Run:
    voices = {"a": ScriptedModel(lambda _: one, name="a"), "b": ScriptedModel(lambda _: other, name="b")}
    with Chat(models={**voices, "judge": model}, limits=_LIMITS) as chat:
        reply = chat.say(question)
    finished = reply.reason_code not in ("judge_failed", "wording_only")
    right = finished and reply.integrity == ("high" if agree else "low")
    return Run(finished, right, f"{reply.reason_code}: {[each['text'] for each in (*reply.agreed, *reply.disputed)]}")


def _extraction(model: Model, text: str, rows: set[tuple[object, ...]]) -> Run:
    with Graph(model=model, limits=_LIMITS) as graph:
        graph.load(resource("rules") / "examples" / "letters" / "letters.lp")
        graph.tell(Atom("letter", "only", text))
        found = {(row["S"], row["N"], str(row["D"])) for row in graph.query("delivery(S, N, D)")}
    return Run(True, found == rows, str(sorted(found)))


_TASKS = {"cross-check": tasks.NUMERIC, "debate": tasks.DISPUTES, "react": tasks.WITH_TOOLS}
PARTS = {
    name: Part(_TASKS.get(name, tasks.GENERAL), functools.partial(_strategy, name)) for name in _STRATEGIES.split()
}
PARTS |= {
    "think": Part(tasks.DECISIONS, _think),
    "methods": Part(tasks.POLICIES, _methods),
    "lattice": Part(tasks.KINDS, _lattice),
    "proposed-rules": Part(tasks.GOALS, _rules),
    "council": Part(tasks.MATTERS, _council),
    "consensus": Part(tasks.QUESTIONS, _consensus),
    "consensus-judge": Part(tasks.PAIRS, _judge),
    "extraction": Part(tasks.LETTERS, _extraction),
}
