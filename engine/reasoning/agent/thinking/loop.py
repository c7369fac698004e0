"""The driver of the `think` pack: it puts each of a model's replies to the gate, and tells the rules the verdict."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from engine import Atom, EngineError, Graph, InputError, LimitError
from engine.graph.retrying import on_newest
from engine.packs import load_pack
from engine.packs.requests import serve
from engine.reasoning.agent.thinking.proposing import hint, propose
from engine.reasoning.agent.thinking.verdicts import Verdict
from engine.terms.values import STRING

_SOURCE = "think"
_MOST_ROUNDS = 50
_OPTIONS_SHOWN = 10
_MOST_SPANS = 50
_TOKEN = re.compile(rf"{STRING}|[()]")


@dataclass(frozen=True)
class Attempt:
    reply: str
    verdict: Verdict | None
    """None if the reply holds no fact that fits the pattern, or lists several."""


@dataclass(frozen=True)
class Thought:
    fact: Atom | None
    """What was admitted."""
    reason: str
    attempts: list[Attempt]
    run: int
    revision: int

    def to_dict(self) -> dict[str, Any]:
        attempts = [{"reply": one.reply, "verdict": one.verdict and one.verdict.to_dict()} for one in self.attempts]
        return {**vars(self), "fact": self.fact and str(self.fact), "attempts": attempts, "admitted": bool(self.fact)}

    def __str__(self) -> str:
        rounds = [f"round {n}: {one.verdict or 'unreadable'}" for n, one in enumerate(self.attempts, 1)]
        return "\n".join(rounds if self.fact else [*rounds, f"UNDECIDED: {self.reason}"])


def think(
    graph: Graph,
    task: str,
    pattern: str,
    *,
    goal: str | Atom | None = None,
    ignore: Iterable[str] = (),
    rounds: int = 3,
    hints: bool = True,
) -> Thought:
    """Let the graph's model propose one instance of a pattern, and revise it after each refusal.

    With `hints`, the first prompt lists admissible options. Each round is one recorded call.
    """
    if not task.strip():
        raise InputError("the task is empty", hint="say what the model is to decide")
    if not 1 <= rounds <= _MOST_ROUNDS:
        raise InputError(f"`rounds` must be from 1 to {_MOST_ROUNDS}, not {rounds}")
    ignored = [ignore] if isinstance(ignore, str) else list(ignore)
    options = hint(graph, pattern, goal=goal, ignore=ignored, limit=_OPTIONS_SHOWN).options
    prompt = f"{task}\n\nReply with one fact of the form {pattern}, with a value in place of each variable."
    if hints and options:
        prompt += "\nThe rules admit these, among others:\n" + "\n".join(map(str, options))
    load_pack(graph, "think")

    def begin(revision: int) -> int:
        """A run takes the number of the revision that it starts from, which no other run can have."""
        with graph.transaction(f"think about {pattern}", on=revision):
            graph.tell(Atom("think_run", revision, prompt, rounds), source=_SOURCE)
        return revision

    run = on_newest(graph, begin)
    attempts: list[Attempt] = []
    try:
        while waiting := _next_reply(graph, run):
            number, reply = waiting
            fact = _read(graph, reply, pattern)
            message = f"think {run}, round {number}"
            verdict = propose(graph, fact, goal=goal, ignore=ignored, message=message) if fact else None
            attempts.append(Attempt(reply, verdict))
            if verdict and verdict.admitted:
                graph.tell(Atom("think_admitted", run, number, fact), source=_SOURCE)
                return Thought(fact, f"admitted in round {number}", attempts, run, graph.revision)
            graph.tell(Atom("think_refused", run, number, _feedback(verdict, pattern)), source=_SOURCE)
    except EngineError:
        # Or its request would stay due, for whoever next serves this graph's requests.
        with contextlib.suppress(EngineError):
            graph.retract(Atom("think_run", run, prompt, rounds), message=f"give up think {run}")
        raise
    reason = next((str(row["Reason"]) for row in graph.query(f"think_stopped({run}, Reason)")), "no round is due")
    return Thought(None, reason, attempts, run, graph.revision)


def _next_reply(graph: Graph, run: int) -> tuple[int, str] | None:
    serve(graph, lambda id: isinstance(id, Atom) and id.name == "think" and id.args[:1] == (run,))
    return next(((row["Round"], row["Reply"]) for row in graph.query(f"think_to_judge({run}, Round, Reply)")), None)


def _feedback(verdict: Verdict | None, pattern: str) -> str:
    if verdict is None:
        return f"Your reply had no fact of the form {pattern}, or several. Reply with one fact alone."
    lines = [f"You proposed {verdict.facts[0]}, which was refused:", *map(str, verdict.failures)]
    if options := [str(option) for option in verdict.options if len(option.facts) == 1 and not option.retract]:
        lines += ["These would pass:", *options]
    return "\n".join([*lines, "Reply with another fact."])


def _read(graph: Graph, reply: str, pattern: str) -> Atom | None:
    """The last fact in a reply that fits the pattern, as a model may reason first. A list of facts chooses none."""
    fitting: list[tuple[str, Atom]] = []
    for text in list(_spans(reply, pattern.partition("(")[0].strip(" .")))[-_MOST_SPANS:]:
        with contextlib.suppress(InputError, LimitError):
            atoms = [] if ".." in re.sub(STRING, "", text) else graph.parse(text)
            if len(atoms) == 1 and graph.query(f"Proposed' = {atoms[0]}, Proposed' = {pattern}"):
                fitting.append((text, atoms[0]))
    lines = {line.strip(" \t\r-*`.,") for line in reply.split("\n")}
    listed = {atom for text, atom in fitting if text in lines}
    return fitting[-1][1] if fitting and len(listed) < 2 else None


def _spans(reply: str, name: str) -> Iterator[str]:
    """Each use of a predicate's name, up to the bracket that closes its arguments."""
    for start in re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)(?P<arguments> ?\()?", reply):
        if not start["arguments"]:
            yield name
            continue
        depth = 1
        for token in _TOKEN.finditer(reply, start.end()):
            if not (depth := depth + (token[0] == "(") - (token[0] == ")")):
                yield reply[start.start() : token.end()]
                break
