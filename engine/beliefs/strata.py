"""The stratified rules as strata: the predicates that depend on each other, in an order in which to derive them."""

from __future__ import annotations

import functools
import hashlib
import weakref
from collections import defaultdict
from collections.abc import Iterable, Sequence

from engine.language import syntax as s
from engine.language.binding import equation
from engine.language.dependencies import components, reads
from engine.language.fingerprints import fingerprint, of_rule
from engine.language.lowering import Aggregation, Lowering
from engine.language.program import Program
from engine.language.requests import Site
from engine.terms.values import RESERVED

VERSION = 1
"""Raise it when helpers or ranks come to mean something else, and what ledgers store of them is derived anew."""

Definition = s.Rule | Aggregation | Site


def _nodes(definition: Definition) -> tuple[s.Node, ...]:
    if isinstance(definition, Site):
        return (s.Str(f"{definition.name} {definition.request} {definition.label}", at=definition.at),)
    if isinstance(definition, Aggregation):
        return (definition.value, *definition.context, *definition.elements)
    return (definition,)


def _reads(definition: Definition) -> set[str]:
    if isinstance(definition, Site):
        return {definition.request}
    if isinstance(definition, s.Rule):
        return reads(definition)
    return {atom.signature for atom in s.find(s.Pred, *_nodes(definition)[1:])}


@s.remembered
def _calls(node: s.Node) -> bool:
    return any(s.find(s.Builtin, node))


def _builds_terms(rule: s.Rule) -> bool:
    places = (rule.head, *(literal for literal in rule.body if equation(literal)))
    return any(s.variables(term) for term in s.find(s.Fun, *places))


class Stratum:
    def __init__(self, heads: list[str], definitions: list[Definition], read: set[str], depth: int) -> None:
        self.heads = sorted(heads)
        self.rules = [each for each in definitions if isinstance(each, s.Rule)]
        self.aggregations = [each for each in definitions if isinstance(each, Aggregation)]
        self.sites = [each for each in definitions if isinstance(each, Site)]
        self.recursive = not read.isdisjoint(heads)
        self.reads = sorted(read.difference(heads))
        """The predicates of lower strata, and those that are only told."""
        self.depth = depth
        """Strata of one depth do not depend on each other, so their calls are made together."""
        self.number = 0
        nodes = [node for each in definitions for node in _nodes(each)]
        self.fingerprint = of_rule(nodes[0]) if len(nodes) == 1 else fingerprint(*nodes)
        calls = any(map(_calls, nodes))
        self.groundable = not (calls or self.sites or (self.recursive and self.aggregations))
        """Whether clingo can derive it without asking the host, which would cost far more than the join itself."""
        self.builds_terms = self.recursive and any(map(_builds_terms, self.rules))

    def __str__(self) -> str:
        lines = [f"% Stratum {self.number + 1}: {', '.join(self.heads)}", *map(str, self.rules)]
        lines += [f"% {site.answer} answers {site.request} by &{site.name}." for site in self.sites]
        lines += [str(each.as_rule(each.context, each.elements)) for each in self.aggregations]
        return "\n".join(lines) + "\n"

    def __lt__(self, other: Stratum) -> bool:
        return self.number < other.number


class Strata:
    def __init__(self, rules: Iterable[s.Rule], sites: Sequence[Site] = ()) -> None:
        lowering = Lowering(rules)
        self.constraints, self.lowered = lowering.constraints, lowering.lowered
        definitions: dict[str, list[Definition]] = defaultdict(list)
        for clause in lowering.clauses:
            assert isinstance(clause.head, s.Pred)
            definitions[clause.head.signature].append(clause)
        definitions |= {signature: [each] for signature, each in lowering.aggregations.items()}
        definitions |= {site.answer: [site] for site in sites}
        edges = {head: sorted(set().union(*map(_reads, each))) for head, each in definitions.items()}

        self.of: dict[str, Stratum] = {}
        """By a predicate that it derives."""
        self.ordered: list[Stratum] = []
        for heads in (members for members in components(edges) if members[0] in edges):
            read = {signature for head in heads for signature in edges[head]}
            depth = 1 + max((self.of[signature].depth for signature in read if signature in self.of), default=0)
            stratum = Stratum(heads, [each for head in sorted(heads) for each in definitions[head]], read, depth)
            self.ordered.append(stratum)
            self.of |= dict.fromkeys(heads, stratum)
        self.ordered.sort(key=lambda stratum: stratum.depth)
        self.readers: dict[str, list[Stratum]] = {}
        for number, stratum in enumerate(self.ordered):
            stratum.number = number
            for signature in stratum.reads:
                self.readers.setdefault(signature, []).append(stratum)

    def __str__(self) -> str:
        return "\n".join(map(str, self.ordered))

    @functools.cached_property
    def fingerprint(self) -> str:
        text = " ".join(sorted(stratum.fingerprint for stratum in self.ordered))
        return hashlib.sha256(f"{VERSION} {text}".encode()).hexdigest()[:16]

    def above(self, strata: Iterable[Stratum]) -> set[Stratum]:
        """These strata, and all that a change in them can reach."""
        found = set(strata)
        queue = list(found)
        for stratum in queue:
            for reader in (reader for head in stratum.heads for reader in self.readers.get(head, ())):
                if reader not in found:
                    found.add(reader)
                    queue.append(reader)
        return found

    def helpers_of(self, signatures: Iterable[str]) -> list[Stratum]:
        return [self.of[name] for name in signatures if name.startswith(RESERVED) and name in self.of]


_KNOWN: weakref.WeakKeyDictionary[Program, Strata] = weakref.WeakKeyDictionary()


def strata_of(program: Program) -> Strata:
    """Made once for a program, which forks and views share."""
    if program not in _KNOWN:
        _KNOWN[program] = Strata(program.split.stratified, program.sites)
    return _KNOWN[program]
