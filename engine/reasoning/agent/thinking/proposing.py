"""`hint` and `propose`."""

from __future__ import annotations

from collections.abc import Iterable

from engine import Atom, Graph, Id, InputError, LimitError
from engine.graph import Facts
from engine.graph.retrying import on_newest
from engine.reasoning.agent.thinking.gate import Gate, as_atom
from engine.reasoning.agent.thinking.search import admissible, alternatives
from engine.reasoning.agent.thinking.verdicts import Hints, Option, Verdict

UNTRUSTED = "untrusted_fact"
_MOST_FACTS = 200


def hint(
    graph: Graph, pattern: str, *, goal: str | Atom | None = None, ignore: Iterable[str] = (), limit: int = 20
) -> Hints:
    """The instances of a pattern, such as `assign(t1, Who)`, that `propose` would admit, each by itself."""
    if limit < 1:
        raise InputError(f"`limit` must be above zero, not {limit}")
    return admissible(Gate(graph, goal, ignore), pattern, limit)


def propose(
    graph: Graph,
    facts: Facts,
    *,
    retract: Facts = (),
    goal: str | Atom | None = None,
    ignore: Iterable[str] = (),
    force: bool = False,
    limit: int = 5,
    message: str = "",
) -> Verdict:
    """Make a change if it passes the gate, and else give the failed premises and up to `limit` options.

    `goal` must hold afterwards. The `ensure` steps of the concepts named in `ignore` do not count. With `force`,
    refused facts are kept as `untrusted_fact(Fact, Reason)`, which is not the fact and so meets no premise.
    """
    proposal = Option(tuple(dict.fromkeys(graph.parse(facts))), tuple(graph.parse(retract)))
    ignored = [ignore] if isinstance(ignore, str) else list(ignore)
    if not proposal.facts and not proposal.retract:
        raise InputError("nothing is proposed", hint="give a fact, such as `assign(t1, ann)`")
    if len(proposal.facts) > _MOST_FACTS:
        raise LimitError(f"a proposal has at most {_MOST_FACTS} facts", hint="propose them in parts, or `tell` them")
    if force and not proposal.facts:
        raise InputError("only facts can be forced", hint="use `retract` to take a fact back unchecked")

    def decide(revision: int) -> Verdict:
        gate = Gate(graph, goal, ignored)
        trial = gate.judge(proposal)
        options = alternatives(gate, proposal, trial, limit) if trial.failures else []
        if trial.failures and not force:
            return Verdict("refused", proposal.facts, trial.failures, options)
        marks = [mark for mark in _marks(graph) if as_atom(mark.args[0]) in proposal.facts]
        with graph.transaction(message or ("forced" if trial.failures else "proposed"), on=revision) as change:
            graph.retract(marks)
            if trial.failures:
                reason = str(trial.failures[0])
                graph.tell([Atom(UNTRUSTED, fact, reason) for fact in proposal.facts], source="forced")
            else:
                graph.retract(proposal.retract)
                graph.tell(trial.told, source="proposed")
        return Verdict("untrusted" if trial.failures else "admitted", proposal.facts, trial.failures, options, change)

    return on_newest(graph, decide)


def _marks(graph: Graph) -> list[Atom]:
    return [Atom(UNTRUSTED, row["Fact"], row["Reason"]) for row in graph.query(f"{UNTRUSTED}(Fact, Reason)")]


def untrusted(graph: Graph) -> dict[Atom, str]:
    """The forced facts that are not believed, each with the reason why it was refused."""
    marks = (mark.args for mark in _marks(graph) if isinstance(mark.args[0], Atom | Id))
    return {atom: str(reason) for fact, reason in marks if not graph.holds(atom := as_atom(fact))}
