"""Finding options, each of which has itself passed the gate."""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterable, Iterator, Sequence

from engine import Atom, ExternalError, LimitError
from engine.reasoning.agent.thinking.gate import Gate, Trial, signature
from engine.reasoning.agent.thinking.verdicts import Failure, Hints, Option
from engine.terms.values import write_value

_MOST_TRIALS = 2000
_MOST_TRIALS_A_REFUSAL = 300
_TIME_SHARE = 0.25
"""The part of the graph's time limit that a search may take."""
_REFUSALS_SHOWN = 5
_MOST_REPAIRS = 2


class _Budget:
    """Trials, time and live calls, for one search."""

    def __init__(self, gate: Gate, trials: int) -> None:
        self._graph, self._most, limits = gate.graph, trials, gate.graph.limits
        self._deadline = time.monotonic() + limits.seconds * _TIME_SHARE
        self._calls = self._graph.model_call_counts[0] + max(limits.calls, 1)
        self.trials = 0

    def take(self) -> bool:
        spent = time.monotonic() > self._deadline or self._graph.model_call_counts[0] >= self._calls
        if spent or self.trials >= self._most:
            return False
        self.trials += 1
        return True


def admissible(gate: Gate, pattern: str, limit: int) -> Hints:
    options: list[Atom] = []
    refused: dict[Atom, Failure] = {}
    budget = _Budget(gate, _MOST_TRIALS)
    for atom in _instances(gate, pattern):
        if len(options) >= limit or not budget.take():
            return Hints(options, False, budget.trials, refused)
        if not (failures := gate.judge(Option((atom,))).failures):
            options.append(atom)
        elif len(refused) < _REFUSALS_SHOWN:
            refused[atom] = failures[0]
    return Hints(options, True, budget.trials, refused)


def _instances(gate: Gate, pattern: str, near: Sequence[Atom] = ()) -> Iterator[Atom]:
    """Of a conclusion, only the instances that hold can pass. They come first, so that they survive the budget."""
    candidates = gate.graph.candidates(pattern, near=near)
    first = list(itertools.islice(candidates, 100_000))
    if first and gate.is_conclusion(first[0]):
        first.sort(key=lambda atom: not gate.graph.holds(atom))
    return itertools.chain(first, candidates)


def alternatives(gate: Gate, proposal: Option, trial: Trial, limit: int) -> list[Option]:
    """Other values for one fact of a refused proposal, and the proposal together with a repair."""
    if limit < 1:
        return []
    budget, seen = _Budget(gate, _MOST_TRIALS_A_REFUSAL), {proposal}

    def passing(options: Iterable[Option], *, may_supersede: bool = True) -> Iterator[Option]:
        for option in options:
            if option in seen:
                continue
            if not budget.take():
                return
            seen.add(option)
            try:
                tried = gate.judge(option)
            except (ExternalError, LimitError):  # The refusal stands, whatever becomes of the search.
                return
            if not tried.failures and (may_supersede or not tried.superseded):
                yield option

    def varied(keys: bool, together: bool) -> Iterator[Option]:
        ways = (_variants(gate, proposal, index, keys, together) for index in range(len(proposal.facts)))
        # Under another key the fact is about something else, and must not overwrite what is known of that.
        return passing(_in_turn(itertools.chain.from_iterable(ways)), may_supersede=not keys)

    mended = list(itertools.islice(passing(_repaired(gate, proposal, trial)), _MOST_REPAIRS))
    found: list[Option] = []
    for keys, together in itertools.product((False, True), repeat=2):
        found += itertools.islice(varied(keys, together), max(limit - len(mended), 1))
        if found:
            break
    return (found + mended)[:limit]


def _in_turn(sources: Iterable[Iterator[Option]]) -> Iterator[Option]:
    return (option for row in itertools.zip_longest(*sources) for option in row if option)


def _variants(gate: Gate, proposal: Option, index: int, keys: bool, together: bool) -> Iterator[Iterator[Option]]:
    """The proposal with other values in one fact: in each column alone, or in all together."""
    facts, fact = proposal.facts, proposal.facts[index]
    relation = gate.relations.get(signature(fact))
    key = (relation.key if relation else None) or ()
    places = [place for place in reversed(range(len(fact.args))) if (place in key) == keys]

    def with_open(chosen: Sequence[int]) -> Iterator[Option]:
        args = ",".join("_" if place in chosen else write_value(arg) for place, arg in enumerate(fact.args))
        for atom in _instances(gate, f"{fact.name}({args})", [fact, *facts]):
            if atom not in facts:
                yield Option((*facts[:index], atom, *facts[index + 1 :]), proposal.retract)

    if not together:
        yield from (with_open([place]) for place in places)
    elif len(everything := range(len(fact.args)) if keys else places) > 1 and places:
        yield with_open(everything)


def _repaired(gate: Gate, proposal: Option, trial: Trial) -> Iterator[Option]:
    if trial.failures[0].kind in ("type", "key") or not any(relation.open for relation in gate.relations.values()):
        return
    try:
        repairs = gate.graph.repairs(trial.wanted, tell=trial.told, retract=proposal.retract, limit=2 * _MOST_REPAIRS)
    except (ExternalError, LimitError):
        return
    for repair in repairs:
        yield Option((*dict.fromkeys([*proposal.facts, *repair.tell]),), (*proposal.retract, *repair.retract))
