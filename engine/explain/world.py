"""One state of the beliefs as its author sees it: atoms, answers and rules, without the compiler's helpers."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from engine.errors import ExternalError
from engine.explain.terms import Env, match
from engine.externals.calls import Call, Request
from engine.history.oracle import StateOracle
from engine.history.workspace import Workspace
from engine.language import syntax as s
from engine.language.binding import Scope
from engine.language.concepts import PRIVATE_UNMET, UNMET
from engine.terms.columns import by_signature
from engine.terms.values import signature_of
from engine.view.table import Table
from engine.view.view import View


class Way(NamedTuple):
    """One way for a rule to make an atom true. A constraint has no `head`."""

    rule: s.Rule
    head: s.Pred | None
    body: tuple[s.Node, ...]
    """The rule's body, then the condition on this atom of its head."""
    scope: Scope
    mode: Literal["rule", "choice", "disjunction"]


def ways_of(rule: s.Rule) -> Iterator[Way]:
    scope, head = Scope(rule), rule.head
    mode: Literal["choice", "disjunction"] = "disjunction" if isinstance(head, s.Disjunction) else "choice"
    options: list[tuple[s.Node | None, tuple[s.Node, ...]]] = []
    if head is None or isinstance(head, s.Pred):
        yield Way(rule, head, rule.body, scope, "rule")
    elif isinstance(head, s.Aggregate | s.Disjunction):
        members = head.elements if isinstance(head, s.Aggregate) else head.options
        options = [(part.literal, part.condition) if isinstance(part, s.Element) else (part, ()) for part in members]
    elif isinstance(head, s.Action) and head.kind == "#external" and str(head.terms[0]) in ("true", "free"):
        options = [(head.atom, ())]
    for literal, condition in options:
        for atom in s.find(s.Pred, literal):
            if not atom.sign:
                yield Way(rule, atom, rule.body + condition, scope, mode)


def public(atom: str) -> str:
    """A concept's own copy of `unmet` reads as `unmet`."""
    return f"{UNMET}({atom.partition('(')[2]}" if atom.startswith(PRIVATE_UNMET) else atom


class _Tables(dict[str, Table]):
    """The beliefs, and some more atoms."""

    def __init__(self, view: View, more: Iterable[str]) -> None:
        self._beliefs = view.beliefs
        for signature, atoms in by_signature(atom for atom in more if not view.holds(atom)).items():
            table = self[signature] = view.beliefs[signature].copy()
            for atom in atoms:
                table.put(atom, 0)

    def __missing__(self, signature: str) -> Table:
        return self._beliefs[signature]


class World:
    """Valid for as long as its workspace does not change. `hoped` are atoms that it is to take as true."""

    def __init__(self, workspace: Workspace, hoped: Iterable[str] = ()) -> None:
        self.workspace = workspace
        self.program = workspace.program
        self.beliefs = workspace.beliefs
        self.budget = workspace.budget(len(workspace.sources))
        view, searched = workspace.view, self.program.split.open_predicates
        # A refused state has no answer set, which would have had these.
        settled = [atom for name in searched & view.told.keys() for atom in view.told[name]]
        if f"{UNMET}/2" in searched:
            settled += [
                public(atom) for name in view.beliefs if name.startswith(PRIVATE_UNMET) for atom in view.beliefs[name]
            ]
        self.tables = _Tables(view, [*hoped, *settled])
        self._oracle = StateOracle(workspace.state, None, {})
        self._ensured: dict[str, list[tuple[tuple[s.Node, ...], Scope]]] = {}

    @functools.cached_property
    def ways(self) -> dict[str, list[Way]]:
        """By the signature of the head."""
        found = defaultdict(list)
        for rule in self.program.written:
            for way in ways_of(rule):
                if way.head:
                    found[way.head.signature].append(way)
        return dict(found)

    def ways_to(self, signature: str, known: Mapping[int, str]) -> list[tuple[Way, Env]]:
        """The ways whose head can have these arguments, each with the bindings that this takes."""
        return [
            (way, env)
            for way in self.ways.get(signature, ())
            if way.head
            and not any(isinstance(literal, s.Implied) and literal.ops == ("=",) for literal in way.body)
            and (env := match([way.head.args[place] for place in known], [*known.values()], {})) is not None
        ]

    def rank(self, atom: str) -> int | None:
        """None if it does not hold."""
        rank: int | None = self.tables[signature_of(atom)].get(atom)
        return rank

    def holds(self, atom: str) -> bool:
        return self.rank(atom) is not None

    def is_searched(self, atom: str) -> bool:
        return signature_of(atom) in self.program.split.open_predicates

    def atoms(self, signature: str) -> list[str]:
        return self.tables[signature].atoms()

    def call(self, external: s.External, inputs: tuple[str, ...]) -> Call | None:
        """The answer in use, if there is one. A site at another place stands in when the rules have been edited."""
        sites = [site for site in self.program.sites if site.name == external.name]
        labels = [site.label for site in [site for site in sites if site.at == external.at] or sites]
        calls = (self._oracle.find(Request(external.name, inputs), label, external.at) for label in labels or [""])
        try:
            return next(filter(None, calls), None)
        except ExternalError:  # A built-in fails on values that never reached it.
            return None

    def rival(self, atom: str) -> str | None:
        """The other atom that holds this one's key."""
        pairs = self.beliefs.keys.rivals([atom], self.tables[signature_of(atom)])
        return pairs[0][0] if pairs else None

    def holder(self, signature: str, known: Mapping[int, str]) -> str | None:
        """The atom that has the key of a pattern, if the pattern gives all of it."""
        relation = self.program.relations.get(signature)
        if not relation or not relation.key or not known.keys() >= set(relation.key):
            return None
        return next(iter(self.tables[signature].having(relation.key, [known[place] for place in relation.key])), None)

    def column(self, signature: str, place: int) -> str:
        names = (each.columns[place].name for each in self.program.columns.relations if each.signature == signature)
        return next(names, f"argument {place + 1}")

    def ensured(self, helper: s.Pred) -> list[tuple[tuple[s.Node, ...], Scope]]:
        """The premises of the `ensure` that a helper atom stands for; several if it has a pool."""
        if helper.name not in self._ensured:
            self._ensured[helper.name] = [
                (tuple(part for part in way.body if helper.at.start <= part.at.start < helper.at.end), way.scope)
                for way in self.ways[helper.signature]
            ]
        return self._ensured[helper.name]
