"""The graph of predicates, and the split of a program into its stratified part and the part that needs search."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from engine.errors import InputError
from engine.language import syntax as s
from engine.language.binding import Scope, is_positive
from engine.language.requests import Site

_MAX_BODY = 60
"""A clause is planned once for each atom of its body, which makes a long one too costly to maintain."""


def components(edges: Mapping[str, Iterable[str]]) -> list[list[str]]:
    """The strongly connected components, each after those it has an edge to (Tarjan's algorithm)."""
    result: list[list[str]] = []
    low: dict[str, int] = {}
    open_nodes: list[str] = []
    closed = len(edges) + sum(len(list(targets)) for targets in edges.values())
    for root in edges:
        if root in low:
            continue
        low[root] = len(open_nodes)
        path = [(root, len(open_nodes), iter(edges[root]))]
        open_nodes.append(root)
        while path:
            node, position, targets = path[-1]
            target = next(targets, None)
            if target is None:
                path.pop()
                if low[node] == position:
                    result.append(open_nodes[position:])
                    del open_nodes[position:]
                    low.update(dict.fromkeys(result[-1], closed))
                if path:
                    low[path[-1][0]] = min(low[path[-1][0]], low[node])
            elif target in low:
                low[node] = min(low[node], low[target])
            else:
                low[target] = len(open_nodes)
                path.append((target, len(open_nodes), iter(edges.get(target, ()))))
                open_nodes.append(target)
    return result


def derived_atoms(head: s.Node | None) -> Iterator[s.Pred]:
    """The atoms that a head can make true."""
    match head:
        case s.Pred(sign=0):
            yield head
        case s.Element(_, inner) | s.Action("#external", inner):
            yield from derived_atoms(inner)
        case s.Aggregate(_, parts) | s.Disjunction(parts) | s.Pool(parts):
            for part in parts:
                yield from derived_atoms(part)


def read_atoms(rule: s.Rule) -> list[s.Pred]:
    derived = {id(atom) for atom in derived_atoms(rule.head)}
    return [atom for atom in s.find(s.Pred, rule) if id(atom) not in derived]


@s.remembered
def reads(rule: s.Rule) -> set[str]:
    in_theory = (signature for theory in s.find(s.Theory, rule) for signature in theory.reads)
    return {atom.signature for atom in read_atoms(rule)}.union(in_theory)


@s.remembered
def derives(rule: s.Rule) -> set[str]:
    return {atom.signature for atom in derived_atoms(rule.head)}


@s.remembered
def guarded(rule: s.Rule) -> set[str]:
    """The predicates that a rule's body reads through negation, an aggregate or a condition."""
    return {atom.signature for literal in rule.body if not is_positive(literal) for atom in s.find(s.Pred, literal)}


def complement(name: str) -> str:
    """The classical negation of an atom, a name or a signature."""
    return name[1:] if name.startswith("-") else f"-{name}"


def _is_plain_input(rule: s.Rule) -> bool:
    """`#external a.` only says that `a` may be told."""
    return isinstance(rule.head, s.Action) and rule.head.kind == "#external" and str(rule.head.terms[0]) == "false"


@s.remembered
def _needs_clingo(rule: s.Rule) -> bool:
    """Whether a rule has a form that only the solver can decide."""
    if not isinstance(rule.head, s.Pred | None) or len(rule.body) > _MAX_BODY:
        return True
    if any(isinstance(node, s.Theory | s.Pool) for node in s.find(s.Node, rule)):
        return True
    scope = Scope(rule)
    return not scope.bound(rule.body).issuperset(scope.globals) or not all(
        _is_plain_element(element, scope, conditional=element is literal)
        for literal in rule.body
        for element in s.find(s.Element, literal)
    )


def _is_plain_element(element: s.Element, scope: Scope, conditional: bool) -> bool:
    literal, binders = element.literal, list(element.condition)
    if conditional:
        if any(operation.op == ".." for operation in s.find(s.Operation, literal)):
            return False
    elif literal and is_positive(literal):
        binders.append(literal)
    elif literal and (not isinstance(literal, s.Pred) or any(var.name == "_" for var in s.find(s.Var, literal))):
        return False
    return scope.bound(binders, scope.globals).issuperset(s.variables(element))


def likely_endless(rules: Sequence[s.Rule], component: Mapping[str, int]) -> list[s.Rule]:
    """The recursive rules that build new terms. Only through these can grounding go on for ever."""
    found = []
    for rule in rules:
        inside = {component.get(signature) for signature in derives(rule)} - {None}
        if any(component.get(signature) in inside for signature in reads(rule)):
            matched = {arg.name for atom in read_atoms(rule) for arg in atom.args if isinstance(arg, s.Var)}
            args = [arg for atom in derived_atoms(rule.head) for arg in atom.args if s.variables(arg)]
            if any(not isinstance(arg, s.Var) or arg.name not in matched for arg in args):
                found.append(rule)
    return found


@dataclass
class Split:
    stratified: list[s.Rule]
    searched: list[s.Rule]
    """What follows a choice, a disjunction, a negative cycle or a recursive aggregate, and the directives."""
    open_predicates: set[str]
    """The predicates that the searched rules derive."""
    component: dict[str, int]
    """Predicates that depend on each other have the same number."""


def split(rules: Sequence[s.Rule], sites: Sequence[Site], computed: Mapping[str, s.External]) -> Split:
    edges: dict[str, set[str]] = defaultdict(set)
    for site in sites:
        edges[site.answer].add(site.request)
    effective = [rule for rule in rules if not _is_plain_input(rule)]
    for rule in effective:
        for signature in derives(rule):
            edges[signature] |= reads(rule)
    order = components(edges)
    component = {signature: number for number, members in enumerate(order) for signature in members}

    opened: set[str] = set()
    for rule in effective:
        inside = {component[signature] for signature in derives(rule)}
        if inside and (_needs_clingo(rule) or any(component[signature] in inside for signature in guarded(rule))):
            opened |= derives(rule)
    for members in order:
        if any(member in opened or not opened.isdisjoint(edges.get(member, ())) for member in members):
            opened.update(members)

    asked: dict[str, Site | s.External] = {**{site.request: site for site in sites}, **computed}
    for signature, call in asked.items():
        if signature in opened:
            message = f"`&{call.name}` depends on a choice, a disjunction or a cycle through negation or an aggregate"
            hint = "call it in a rule of its own for every candidate, and let the choice read that rule's results"
            raise InputError(message, call.at, hint)

    result = Split([], [], opened, component)
    for rule in rules:
        if _is_plain_input(rule):
            result.searched += [rule] * bool(derives(rule) & opened)
        elif _needs_clingo(rule) or (derives(rule) | reads(rule)) & opened:
            result.searched.append(rule)
        else:
            result.stratified.append(rule)
    return result
