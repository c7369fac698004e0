"""The driver of the `task-memory` pack. All of a plan is in the ledger, so any process can go on with it."""

from __future__ import annotations

import graphlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from engine import Atom, ConstraintError, Graph, Id, InputError, LimitError
from engine.errors import did_you_mean
from engine.graph.retrying import on_newest
from engine.packs import load_pack
from engine.reasoning.agent.tasks.premises import Premise
from engine.reasoning.agent.tasks.states import Reasons, StepState, facts_of, plan_atoms, read_states
from engine.terms.values import IDENTIFIER, write_prose

_SOURCE = "plan"
_MOST_STEPS = 2000
_LONGEST_ID = 200
_DEFINITION = {"agenda_step": 3, "agenda_rests_on": 3, "agenda_after": 2}
_FINISHING = {"agenda_finished": 3, "agenda_saw": 3, "agenda_used": 3, "agenda_doubted": 2}


@dataclass(frozen=True)
class TaskStep:
    """What is left at None stays as it is, in a step that exists."""

    id: str
    title: str | None = None
    rests_on: Sequence[str | Atom] | None = None
    """Atoms, told or derived. `port(db, _)` rests on whatever matches, and `not frozen` on an absence."""
    after: Sequence[str] | None = None
    """The steps that it builds on."""


def _term(id: str) -> str:
    return Id(id) if IDENTIFIER.fullmatch(id) else id


def _listed(items: Sequence[str | Atom] | Atom) -> list[str | Atom]:
    return [items] if isinstance(items, str | Atom) else list(items)


class TaskPlan:
    """The plan of a graph's branch."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def steps(self, *, reasons: bool = True) -> list[StepState]:
        """In the order in which they were added. Without `reasons`, no lost premise is traced."""
        states = list(self._states().values())
        return self.with_reasons(states) if reasons else states

    def with_reasons(self, steps: Iterable[StepState]) -> list[StepState]:
        return list(map(Reasons(self._graph).added_to, steps))

    def step(self, id: str) -> StepState:
        return Reasons(self._graph).added_to(_known(self._states(), id))

    def resting_on(self, atom: Atom) -> list[str]:
        """The steps with a premise that this atom fits."""
        premises = (fact.args for fact in facts_of(self._graph, "agenda_rests_on", 3))
        return list({write_prose(step): None for step, pattern, _ in premises if Premise.of(pattern).fits(atom)})

    def grounds(self, id: str) -> list[Atom]:
        """The beliefs that fit a step's premises now, and those on which it was finished."""
        patterns = {Premise.of(fact.args[1]) for fact in self._facts({"agenda_rests_on": 3}, [id])}
        matches = (fact.args for fact in facts_of(self._graph, "agenda_matches", 2))
        found = [fact for pattern, fact in matches if Premise.of(pattern) in patterns]
        found += [fact.args[2] for fact in self._facts({"agenda_saw": 3}, [id])]
        return sorted({Premise.of(fact).pattern for fact in found})

    def add(self, *steps: TaskStep) -> None:
        """Add steps, or edit those whose ids exist. All are taken, or none."""
        graph, ids = self._graph, [step.id for step in steps]
        if not steps:
            raise InputError("there is no step to add")
        for id in ids:
            if not id.strip() or len(id) > _LONGEST_ID or not id.isprintable():
                raise InputError(f"{id[:40]!r} cannot name a step", hint=f"use 1 to {_LONGEST_ID} printable characters")
        if len(set(ids)) < len(ids):
            raise InputError(f"the step {max(ids, key=ids.count)} is given twice", hint="give each step its own id")
        premises = {step.id: self._read(step.rests_on) for step in steps if step.rests_on is not None}
        _check_order(self._states(), steps)
        self._prepare([premise for listed in premises.values() for premise in listed])

        def write(revision: int) -> None:
            states = self._states()
            _check_order(states, steps)
            places = {write_prose(fact.args[0]): fact.args[2] for fact in facts_of(graph, "agenda_step", 3)}
            told, last = [], max(places.values(), default=0)
            for number, step in enumerate(steps, last + 1):
                title = step.title or (states[step.id].title if step.id in states else step.id)
                told.append(Atom("agenda_step", _term(step.id), title, places.get(step.id, number)))
                told += _resting(step.id, premises.get(step.id, ()))
                told += [Atom("agenda_after", _term(step.id), _term(str(other))) for other in _listed(step.after or ())]
            old = self._facts({"agenda_rests_on": 3}, premises)
            old += self._facts({"agenda_after": 2}, [step.id for step in steps if step.after is not None])
            self._replace(old, told, f"plan {', '.join(ids[:5])}{', ...' * (len(ids) > 5)}", revision)

        on_newest(graph, write)

    def complete(self, id: str, note: str = "", *, rests_on: Sequence[str | Atom] | None = None) -> None:
        """Finish a step on its premises as they are now; `rests_on` replaces them first. Refused if it must wait."""
        graph, step = self._graph, _term(id)
        _known(self._states(), id)
        premises = None if rests_on is None else self._read(rests_on)
        self._prepare(premises or [])

        def write(revision: int) -> None:
            told = _resting(id, premises or ())
            old = [] if premises is None else self._facts({"agenda_rests_on": 3}, [id])
            with graph.supposing(told, [fact for fact in old if fact not in told]):
                states = self._states()
                patterns = {Premise.of(fact.args[1]) for fact in self._facts({"agenda_rests_on": 3}, [id])}
                matches = [fact.args for fact in facts_of(graph, "agenda_matches", 2)]
            if (state := _known(states, id)).waits_for:
                hint = "finish those steps and tell those facts first; if a premise is out of date, give new ones"
                raise ConstraintError(f"the step {id} waits for {', '.join(state.waits_for)}", hint=hint)
            # To say again that it is done is not to do it again, and must not reopen its dependants.
            stamp, words = (state.stamp, note or state.note) if state.status == "done" else (revision, note)
            told.append(Atom("agenda_finished", step, stamp, words))
            told += [Atom("agenda_saw", step, *match) for match in matches if Premise.of(match[0]) in patterns]
            told += [Atom("agenda_used", step, _term(earlier), states[earlier].stamp) for earlier in state.after]
            self._replace(old + self._facts(_FINISHING, [id]), told, f"complete {id}", revision)

        on_newest(graph, write)

    def reopen(self, id: str, reason: str) -> None:
        """Reopen a finished step, and so its dependants, for a reason that the beliefs do not show."""
        if _known(self._states(), id).stamp is None:
            raise ConstraintError(f"the step {id} has not been finished", hint="only a finished step can reopen")
        doubt = Atom("agenda_doubted", _term(id), reason.strip() or "reopened on request")
        self._graph.tell(doubt, source=_SOURCE, message=f"reopen {id}")

    def remove(self, *ids: str) -> None:
        """Refused if another step builds on one of them."""

        def write(revision: int) -> None:
            states = self._states()
            gone = {_known(states, id).id for id in ids}
            if needy := [state.id for state in states.values() if state.id not in gone and gone & set(state.after)]:
                hint = "remove those too, or first edit what they come after"
                raise ConstraintError(f"other steps build on this: {', '.join(needy)}", hint=hint)
            self._replace(self._facts(_DEFINITION | _FINISHING, gone), [], f"remove {', '.join(ids[:5])}", revision)

        on_newest(self._graph, write)

    def _states(self) -> dict[str, StepState]:
        return read_states(plan_atoms(self._graph))

    def _read(self, premises: Sequence[str | Atom]) -> list[Premise]:
        return [Premise.read(self._graph, premise) for premise in _listed(premises)]

    def _prepare(self, premises: Iterable[Premise]) -> None:
        graph = self._graph
        load_pack(graph, "task-memory")
        loaded = set(graph.sources)
        with graph.transaction("watch the premises of steps"):
            for name, text in dict(premise.link() for premise in premises).items():
                if name not in loaded:
                    graph.load_text(text, name)

    def _facts(self, predicates: Mapping[str, int], ids: Iterable[str]) -> list[Atom]:
        wanted = set(ids)
        facts = (fact for name, columns in predicates.items() for fact in facts_of(self._graph, name, columns))
        return [fact for fact in facts if write_prose(fact.args[0]) in wanted]

    def _replace(self, old: Iterable[Atom], new: Sequence[Atom], message: str, revision: int) -> None:
        kept = set(new)
        with self._graph.transaction(message, on=revision):
            self._graph.retract([fact for fact in old if fact not in kept])
            self._graph.tell(new, source=_SOURCE)


def _resting(id: str, premises: Iterable[Premise]) -> list[Atom]:
    return [Atom("agenda_rests_on", _term(id), p.pattern, Id("present" if p.present else "absent")) for p in premises]


def _known(states: Mapping[str, StepState], id: str) -> StepState:
    if id not in states:
        raise InputError(f"there is no step {id[:_LONGEST_ID]!r}", hint=did_you_mean(id, states) or "add it first")
    return states[id]


def _check_order(states: Mapping[str, StepState], steps: Sequence[TaskStep]) -> None:
    order = {step.id: list[str]() for step in steps} | {id: state.after for id, state in states.items()}
    order |= {step.id: list(map(str, _listed(step.after))) for step in steps if step.after is not None}
    if len(order) > _MOST_STEPS:
        raise LimitError(f"a plan has at most {_MOST_STEPS:,} steps", hint="remove finished ones, or use a new branch")
    for step in steps:
        if (unknown := next((id for id in order[step.id] if id not in order), None)) is not None:
            hint = did_you_mean(unknown, order) or "add that step first, or along with this one"
            raise InputError(f"{step.id} comes after {unknown[:_LONGEST_ID]!r}, which is no step", hint=hint)
    try:
        graphlib.TopologicalSorter(order).prepare()
    except graphlib.CycleError as error:
        circle = " -> ".join(error.args[1])
        raise InputError(f"these steps would wait for each other: {circle}", hint="drop one `after`") from None
