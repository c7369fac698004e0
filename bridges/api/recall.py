"""A bounded picture of the whole state."""

import itertools
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from typing import Annotated

from pydantic import Field

from bridges.api.frame import At, Branch, Operation, Result
from bridges.api.memory import PlanStep
from bridges.api.session import Session
from engine import Atom, Change
from engine.reasoning.agent.tasks import StepState, TaskPlan
from engine.reasoning.agent.thinking import untrusted
from engine.resources import resource
from engine.terms.schema import Relation

_LONGEST = 300
_FEW = 5
_LOOKED_BACK = 100
_PACKS = ("task-memory", "think", "model-requests")
_OWN_SOURCES = ("<premise ", *(start for name in _PACKS for start in (f"pack:{name}@", f"rules/{name}/")))


class Recent(Result):
    revision: int
    time: str
    message: str
    added: list[str]
    """Up to five of the beliefs that came."""
    removed: list[str]
    more: int
    """How many are left out."""


class Recalled(Result):
    revision: int
    sources: list[str]
    """The names of the rule texts and of the sources of facts."""
    relations: list[str]
    """The declared types and keys."""
    predicates: dict[str, int]
    """How many beliefs each has."""
    beliefs: list[str]
    """Some of each predicate, the most recent first."""
    unmet: list[str]
    """The `ensure` steps that fail."""
    untrusted: list[str]
    """Facts that were forced past the gate, with why they were refused. They are not believed."""
    open_steps: list[PlanStep]
    """The reopened ones first, then those that are ready."""
    recent: list[Recent]
    """The latest changes, newest first."""
    totals: dict[str, int]
    """The whole length of the lists, and the number of `done_steps`."""


def clip(text: object) -> str:
    whole = str(text)
    return whole if len(whole) <= _LONGEST else f"{whole[:_LONGEST]}..."


class Bookkeeping:
    """Tells the atoms of task memory and think mode from the user's own."""

    def __init__(self) -> None:
        manifests = [tomllib.loads((resource("rules") / name / "pack.toml").read_text("utf-8")) for name in _PACKS]
        self._public = {name for each in manifests for name in each["reads"] + each["provides"]}
        self._public |= {"agenda_synced/2", "untrusted_fact/2"}
        self._private = tuple(f"{name.replace('-', '_')}__" for name in _PACKS)

    def has(self, signature: str) -> bool:
        return signature in self._public or signature.startswith(self._private)

    def without(self, atoms: Iterable[Atom]) -> list[Atom]:
        return [atom for atom in atoms if not self.has(f"{atom.name}/{len(atom.args)}")]


def _declaration(relation: Relation) -> str:
    columns = ", ".join(f"{name}: {kind}" for name, kind in relation.columns)
    key = "" if relation.key is None else f" key({', '.join(relation.columns[place].name for place in relation.key)})"
    return f"{relation.name}({columns}){key}{' open' * relation.open}"


def _brief(step: StepState) -> PlanStep:
    fields = step.to_dict()
    for name, value in fields.items():
        fields[name] = list(map(clip, value[:_FEW])) if isinstance(value, list) else clip(value)
    return PlanStep(**fields)


def _recent(change: Change, added: list[Atom], removed: list[Atom]) -> Recent:
    return Recent(
        revision=change.revision or 0,
        time=change.time,
        message=clip(change.message),
        added=list(map(clip, added[:_FEW])),
        removed=list(map(clip, removed[:_FEW])),
        more=len(added[_FEW:]) + len(removed[_FEW:]),
    )


def state_recall(
    session: Session,
    about: Annotated[
        str | None, Field(max_length=200, description="Keep to the beliefs, steps and changes with this text in them.")
    ] = None,
    limit: Annotated[int, Field(ge=1, le=500, description="The most items in each list.")] = 20,
    branch: Branch = None,
    at: At = None,
) -> Recalled:
    """Get a bounded picture of what is believed, what is open and what changed lately.

    Call it first in a conversation, and whenever you have lost your context. Long texts are cut. Go on with `zoom` for
    one atom or step, and `query` for all of a predicate.
    """
    bookkeeping, wanted = Bookkeeping(), (about or "").casefold()

    def relevant(atoms: Iterable[Atom]) -> list[Atom]:
        return [atom for atom in bookkeeping.without(atoms) if not wanted or wanted in str(atom).casefold()]

    with session.reading(branch, at) as graph, graph.supposing():
        changes = [(one, relevant(one.added), relevant(one.removed)) for one in graph.log(_LOOKED_BACK)]
        ages = {atom: age for age, (_, added, _) in reversed(list(enumerate(changes))) for atom in added}
        groups: dict[str, list[Atom]] = defaultdict(list)
        for atom in sorted(relevant(graph.atoms()), key=lambda atom: ages.get(atom, _LOOKED_BACK)):
            groups[f"{atom.name}/{len(atom.args)}"].append(atom)
        unmet = groups.pop("unmet/2", [])
        beliefs = (atom for row in itertools.zip_longest(*groups.values()) for atom in row if atom)

        plan = TaskPlan(graph)
        steps = [step for step in plan.steps(reasons=False) if wanted in f"{step} {step.rests_on}".casefold()]
        open_steps = [step for status in ("reopened", "ready", "blocked") for step in steps if step.status == status]
        forced = [f"{atom}: {why}" for atom, why in untrusted(graph).items() if wanted in str(atom).casefold()]
        lists = {
            "sources": [name for name in graph.sources if not name.startswith(_OWN_SOURCES)],
            "relations": [_declaration(one) for name, one in graph.relations.items() if not bookkeeping.has(name)],
            "unmet": list(map(str, unmet)),
            "untrusted": forced,
        }
        recent = (
            _recent(change, added, removed)
            for change, added, removed in changes
            if added or removed or (wanted in change.message.casefold() and not change.message.startswith("sync the"))
        )
        return Recalled(
            revision=graph.revision,
            **{name: list(map(clip, items[:limit])) for name, items in lists.items()},
            predicates={clip(name): len(atoms) for name, atoms in itertools.islice(groups.items(), limit)},
            beliefs=list(map(clip, itertools.islice(beliefs, limit))),
            open_steps=list(map(_brief, plan.with_reasons(open_steps[:limit]))),
            recent=list(itertools.islice(recent, max(limit // 4, 1))),
            totals={name: len(items) for name, items in lists.items()}
            | {"predicates": len(groups), "beliefs": sum(map(len, groups.values()))}
            | {"open_steps": len(open_steps), "done_steps": len(steps) - len(open_steps)},
        )


OPERATIONS = [Operation(state_recall, read_only=True, cacheable=True)]
