"""One state of the beliefs as its author sees it: atoms, answers and rules, without the compiler's helpers."""

from __future__ import annotations

import functools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from engine.beliefs.network import Node
from engine.explain.terms import parts
from engine.externals.calls import Call, Request
from engine.history.oracle import answer_name
from engine.history.workspace import Workspace
from engine.language import syntax as s
from engine.language.binding import Scope
from engine.language.concepts import PRIVATE_UNMET, UNMET
from engine.terms.values import signature_of

_SCANS_BEFORE_INDEX = 4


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


class World:
    """Valid for as long as its workspace does not change."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.program = workspace.program
        self.beliefs = workspace.beliefs
        self.budget = workspace.budget(len(workspace.sources))
        tables, searched = self.beliefs.stratified.tables, self.program.split.open_predicates
        self._unmet = [t for name, t in tables.items() if name.startswith(PRIVATE_UNMET) and name not in searched]
        self._ensured: dict[str, list[tuple[tuple[s.Node, ...], Scope]]] = {}
        self._scans: Counter[tuple[str, tuple[int, ...]]] = Counter()
        self._indexes: dict[tuple[str, tuple[int, ...]], dict[tuple[str, ...], list[str]]] = {}

    @functools.cached_property
    def ways(self) -> dict[str, list[Way]]:
        """By the signature of the head."""
        found = defaultdict(list)
        for rule in self.program.written:
            for way in ways_of(rule):
                if way.head:
                    found[way.head.signature].append(way)
        return dict(found)

    def node(self, atom: str) -> Node | None:
        """The atom's node, if it is true in the stratified part."""
        for table in self._unmet if atom.startswith(f"{UNMET}(") else ():
            node = table.nodes.get(table.signature.partition("/")[0] + atom.removeprefix(UNMET))
            if node and node.true:
                return node
        node = self.beliefs.stratified.find(atom)
        return node if node and node.true else None

    def holds(self, atom: str) -> bool:
        return self.node(atom) is not None or self.beliefs.holds(atom)

    def is_searched(self, atom: str) -> bool:
        return signature_of(atom) in self.beliefs.search.open

    def atoms(self, signature: str) -> list[str]:
        atoms = self.beliefs.atoms(signature)
        if signature == f"{UNMET}/2":
            return list({*atoms, *(public(atom) for table in self._unmet for atom in table.true_atoms())})
        return atoms

    def having(self, signature: str, places: tuple[int, ...], texts: tuple[str, ...]) -> Sequence[str]:
        """The true atoms with these arguments, sorted. A search of the text is much cheaper than an index, once."""
        key = signature, places
        if key not in self._indexes:
            self._scans[key] += 1
            atoms, lasting = self.atoms(signature), not places or self._scans[key] > _SCANS_BEFORE_INDEX
            for text in () if lasting else texts:
                atoms = [atom for atom in atoms if text in atom]
            index = defaultdict(list)
            for atom in sorted(atoms):
                args = parts(atom)[1]
                index[tuple([args[place] for place in places])].append(atom)
            if not lasting:
                return index[texts]
            self._indexes[key] = index
        return self._indexes[key].get(texts, ())

    def call(self, external: s.External, inputs: tuple[str, ...]) -> Call | None:
        """The answer in use, if there is one. A site at another place stands in when the rules have been edited."""
        request, in_use = Request(external.name, inputs), self.beliefs.stratified.answers.in_use
        sites = [site for site in self.program.sites if site.name == external.name]
        labels = [site.label for site in [site for site in sites if site.at == external.at] or sites]
        for label in [*labels, None]:
            for node, asker in in_use.get(answer_name(request, label), {}).items():
                return asker.served[node][1]
        return None

    def rival(self, atom: str) -> str | None:
        """The other atom that holds this one's key."""
        relation = self.program.relations.get(signature_of(atom))
        if not relation or relation.key is None:
            return None
        if self.is_searched(atom):
            args = parts(atom)[1]
            holders = self.having(relation.signature, relation.key, tuple(args[place] for place in relation.key))
            return next((holder for holder in holders if holder != atom), None)
        holder = self.beliefs.keys.holder(self.beliefs.keys.key(atom) or "")
        return None if holder == atom else holder

    def ensured(self, helper: s.Pred) -> list[tuple[tuple[s.Node, ...], Scope]]:
        """The premises of the `ensure` that a helper atom stands for; several if it has a pool."""
        if helper.name not in self._ensured:
            self._ensured[helper.name] = [
                (tuple(part for part in way.body if helper.at.start <= part.at.start < helper.at.end), way.scope)
                for way in self.ways[helper.signature]
            ]
        return self._ensured[helper.name]
