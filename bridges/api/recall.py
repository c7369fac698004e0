"""A bounded picture of the whole state, and the rules read back."""

import itertools
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Annotated, TypeVar

from pydantic import Field

from bridges.api.frame import PAGE, At, Branch, Offset, Operation, Result, page
from bridges.api.memory import PlanStep
from bridges.api.ranking import relevance
from bridges.api.refusals import Remark
from bridges.api.session import Session
from engine import Atom, Change
from engine.errors import InputError, did_you_mean
from engine.graph.sources import rule_warnings, whole_text
from engine.reasoning.agent.tasks import StepState, TaskPlan
from engine.reasoning.agent.thinking import untrusted
from engine.resources import resource
from engine.terms.schema import Relation

T = TypeVar("T")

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
    """Some of each predicate, the most recent first; with `about`, the best matches first."""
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
    warnings: list[Remark] = Field(default_factory=list)
    """Likely mistakes in the rules, such as a misspelt predicate."""


class RuleTexts(Result):
    sources: list[str]
    """The names of the texts that have rules."""
    lines: list[str]
    total: int
    """How many lines there are."""
    revision: int


def clip(text: object) -> str:
    whole = str(text)
    return whole if len(whole) <= _LONGEST else f"{whole[:_LONGEST]}..."


def _signature(atom: Atom) -> str:
    return f"{atom.name}/{len(atom.args)}"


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
        return [atom for atom in atoms if not self.has(_signature(atom))]


def _declaration(relation: Relation) -> str:
    columns = ", ".join(f"{name}: {kind}" for name, kind in relation.columns)
    key = "" if relation.key is None else f" key({', '.join(relation.columns[place].name for place in relation.key)})"
    return f"{relation.name}({columns}){key}{' open' * relation.open}"


def _step_text(step: StepState) -> str:
    return f"{step} {step.rests_on} {step.note}"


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
        str | None, Field(max_length=200, description="Words to search for. The best matches come first.")
    ] = None,
    limit: Annotated[int, Field(ge=1, le=500, description="The most items in each list.")] = 20,
    branch: Branch = None,
    at: At = None,
) -> Recalled:
    """Get a bounded picture of what is believed, what is open and what changed lately.

    Call it first in a conversation, and whenever you have lost your context. Long texts are cut. `query` gives all of
    a predicate.
    """
    bookkeeping = Bookkeeping()
    with session.reading(branch, at) as graph, graph.supposing():
        plan, log, atoms = TaskPlan(graph), graph.log(_LOOKED_BACK), graph.atoms()
        steps, forced = plan.steps(reasons=False), [f"{atom}: {why}" for atom, why in untrusted(graph).items()]
        warnings = rule_warnings(graph, set(map(_signature, atoms)))
        changes = [(one, bookkeeping.without(one.added), bookkeeping.without(one.removed)) for one in log]
        ages = {atom: age for age, (_, added, _) in reversed(list(enumerate(changes))) for atom in added}
        atoms = sorted(bookkeeping.without(atoms), key=lambda atom: ages.get(atom, _LOOKED_BACK))
        messages = [one.message for one in log]
        if about:
            moved = (atom for _, added, removed in changes for atom in (*added, *removed))
            ranks = relevance(about, [*map(str, {*atoms, *moved}), *map(_step_text, steps), *forced, *messages])

            def best(items: Iterable[T], text: Callable[[T], str] = str) -> list[T]:
                return sorted((item for item in items if text(item) in ranks), key=lambda item: ranks[text(item)])

            atoms, steps, forced, messages = best(atoms), best(steps, _step_text), best(forced), best(messages)
            changes = [(one, best(added), best(removed)) for one, added, removed in changes]
        groups: dict[str, list[Atom]] = defaultdict(list)
        for atom in atoms:
            groups[_signature(atom)].append(atom)
        unmet = groups.pop("unmet/2", [])
        # Unless they are ranked, the predicates take turns.
        rows = [atoms] if about else itertools.zip_longest(*groups.values())
        beliefs = (atom for row in rows for atom in row if atom and _signature(atom) in groups)

        open_steps = [step for status in ("reopened", "ready", "blocked") for step in steps if step.status == status]
        lists = {
            "sources": [name for name in graph.sources if not name.startswith(_OWN_SOURCES)],
            "relations": [_declaration(one) for name, one in graph.relations.items() if not bookkeeping.has(name)],
            "unmet": list(map(str, unmet)),
            "untrusted": forced,
        }
        recent = (
            _recent(change, added, removed)
            for change, added, removed in changes
            if added or removed or (change.message in messages and not change.message.startswith("sync the"))
        )
        return Recalled(
            revision=graph.revision,
            warnings=list(map(Remark.about, warnings[:_FEW])),
            **{name: list(map(clip, items[:limit])) for name, items in lists.items()},
            predicates={clip(name): len(atoms) for name, atoms in itertools.islice(groups.items(), limit)},
            beliefs=list(map(clip, itertools.islice(beliefs, limit))),
            open_steps=list(map(_brief, plan.with_reasons(open_steps[:limit]))),
            recent=list(itertools.islice(recent, max(limit // 4, 1))),
            totals={name: len(items) for name, items in lists.items()}
            | {"predicates": len(groups), "beliefs": sum(map(len, groups.values()))}
            | {"open_steps": len(open_steps), "done_steps": len(steps) - len(open_steps)},
        )


def rules(
    session: Session,
    name: Annotated[str | None, Field(max_length=4096, description="One of `sources`; by default, all.")] = None,
    branch: Branch = None,
    at: At = None,
    limit: Annotated[int, Field(ge=0, le=10_000, description="The most lines.")] = PAGE,
    offset: Offset = 0,
) -> RuleTexts:
    """Read back the rules in force, a line an item.

    With a `name` you get that text's facts too, so edit all its lines and `load` them under the same name.
    """
    with session.reading(branch, at) as graph:
        texts = {source: text for source, text in graph.rules.items() if not source.startswith(_OWN_SOURCES)}
        if name is None:
            lines = [
                line for source, text in texts.items() for line in f"% {source}\n{text}".split("\n") if line.strip()
            ]
        elif name in graph.sources:
            lines = whole_text(graph, name).removesuffix("\n").split("\n")
        else:
            hint = did_you_mean(name, graph.sources) or f"the texts with rules are: {clip(', '.join(texts)) or 'none'}"
            raise InputError(f"there is no source {clip(name)!r}", hint=hint)
        shown = page(lines, limit, offset)
        return RuleTexts(sources=page(list(texts), PAGE), lines=shown, total=len(lines), revision=graph.revision)


OPERATIONS = [Operation(state_recall, read_only=True, cacheable=True), Operation(rules, read_only=True, cacheable=True)]
