"""Which variables a body binds. This follows gringo's notion of safety."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from engine.language import syntax as s
from engine.terms.numbers import Number


class Linear(NamedTuple):
    """`factor * variable + offset`"""

    variable: s.Var
    factor: Number
    offset: Number


def linear(term: s.Node) -> Linear | None:
    """Matching such a term binds its variable, as `q(X+1)` does."""
    match term:
        case s.Var():
            return Linear(term, 1, 0)
        case s.Operation("-", (operand,)) if inner := linear(operand):
            return Linear(inner.variable, -inner.factor, -inner.offset)
        case s.Operation("+" | "-" | "*" as op, (s.Num(number), other) | (other, s.Num(number))):
            if not (inner := linear(other)) or (op == "*" and not number):
                return None
            variable, factor, offset = inner
            if op == "*":
                return Linear(variable, factor * number, offset * number)
            if op == "-" and other is term.args[1]:
                return Linear(variable, -factor, number - offset)
            return Linear(variable, factor, offset + (number if op == "+" else -number))
    return None


def patterns(*terms: s.Node) -> Iterator[Linear]:
    """The places in terms where matching binds a variable."""
    for term in terms:
        if isinstance(term, s.Fun):
            yield from patterns(*term.args)
        elif found := linear(term):
            yield found


def pattern_variables(*terms: s.Node) -> set[str]:
    return {pattern.variable.name for pattern in patterns(*terms)} - {"_"}


def outside_elements(*roots: s.Node | None) -> list[s.Node]:
    found: list[s.Node] = []
    stack = [root for root in reversed(roots) if root is not None]
    while stack:
        if not isinstance(node := stack.pop(), s.Element):
            found.append(node)
            stack += reversed(node.children())
    return found


def global_variables(*roots: s.Node | None) -> list[str]:
    """A variable that occurs only in elements and conditional literals is local to each; any other is global."""
    found = (node.name for node in outside_elements(*roots) if isinstance(node, s.Var))
    return [name for name in dict.fromkeys(found) if name != "_"]


def equation(literal: s.Node) -> tuple[s.Node, s.Node] | None:
    if isinstance(literal, s.Comparison) and literal.ops == ("=",) and not literal.sign:
        return literal.terms[0], literal.terms[1]
    return None


def is_positive(literal: s.Node) -> bool:
    return isinstance(literal, s.Pred) and not literal.sign


class Scope:
    """Answers questions about literals that share a set of global variables."""

    def __init__(self, *roots: s.Node | None) -> None:
        self.globals = global_variables(*roots)
        self._mentioned: dict[int, tuple[s.Node, set[str]]] = {}

    def mentioned(self, literal: s.Node) -> set[str]:
        if id(literal) not in self._mentioned:
            inner = set(s.variables(literal)).intersection(self.globals)
            self._mentioned[id(literal)] = literal, inner.union(global_variables(literal))
        return self._mentioned[id(literal)][1]

    def shared(self, *elements: s.Node) -> list[str]:
        """The global variables that elements read."""
        return [name for name in s.variables(*elements) if name in self.globals]

    def binds(self, literal: s.Node, bound: set[str]) -> set[str]:
        match literal:
            case s.Pred(_, args, sign=0):
                return pattern_variables(*args)
            case s.External(_, inputs, outputs, sign=0) if bound.issuperset(s.variables(*inputs)):
                return pattern_variables(*outputs)
            case s.Aggregate(_, elements, guards, sign=0) if bound.issuperset(self.shared(*elements)):
                return pattern_variables(*(guard.term for guard in guards if guard.op == "="))
        if sides := equation(literal):
            for known, other in (sides, sides[::-1]):
                if all(var.name in bound for var in s.find(s.Var, known)):
                    return pattern_variables(other)
        return set()

    def bound(self, literals: Iterable[s.Node], given: Iterable[str] = ()) -> set[str]:
        bound, waiting, size = set(given), list(literals), -1
        while size < len(bound):
            size = len(bound)
            for literal in waiting:
                bound |= self.binds(literal, bound)
            waiting = [literal for literal in waiting if not self.mentioned(literal) <= bound]
        return bound

    def usable(self, literals: Iterable[s.Node]) -> list[s.Node]:
        """The largest part of the literals that is a safe body."""
        kept = list(literals)
        while True:
            bound = self.bound(kept)
            complete = [literal for literal in kept if self.mentioned(literal) <= bound]
            if len(complete) == len(kept):
                return kept
            kept = complete

    def connected(self, literals: Sequence[s.Node], names: Iterable[str]) -> list[s.Node]:
        """The literals that share a variable with the names, directly or through each other."""
        reached, size = set(names), -1
        while size < len(reached):
            size = len(reached)
            for literal in literals:
                if reached & self.mentioned(literal):
                    reached |= self.mentioned(literal)
        return [literal for literal in literals if reached & self.mentioned(literal)]

    def before(
        self, literals: Sequence[s.Node], inputs: Collection[str], results: Iterable[str]
    ) -> list[s.Node] | None:
        """The literals that can be tested before a step from inputs to results; None if they leave an input unbound.

        What hangs on the results alone is left out: without the step it would only multiply the join.
        """
        results = set(results) - set(inputs)
        independent = [literal for literal in literals if not results & self.mentioned(literal)]
        for candidates in (independent, literals):
            usable = self.usable(candidates)
            if self.bound(usable).issuperset(inputs):
                near = self.connected(usable, inputs)
                later = self.connected([literal for literal in literals if literal not in near], results)
                return [literal for literal in usable if literal not in later]
        return None

    def context(
        self, literals: Sequence[s.Node], inputs: Collection[str], results: Iterable[str] = ()
    ) -> list[s.Node] | None:
        """As `before`, without the literals that have variables but no tie to the inputs."""
        if (usable := self.before(literals, inputs, results)) is None:
            return None
        near = self.connected(usable, inputs)
        return [literal for literal in usable if literal in near or not self.mentioned(literal)]
