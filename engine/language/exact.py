"""Rewrite arithmetic into calls of the worker's exact operations, wherever a wide number can reach it.

A call carries its site in its name, `@add_3(X,1)`, so that a message can point back at the author's term.
gringo may call a function before the rest of the body has matched, so no call raises. An operation that can fail
gets a second rule, which derives `fault(Site, Message)` from values that really reach it.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from engine.errors import Location
from engine.language import syntax as s
from engine.language.binding import Scope, equation, is_positive, linear, pattern_variables
from engine.language.constants import is_decimal
from engine.language.directives import atom_from_body, atom_to_body
from engine.language.magnitudes import WIDE, Magnitudes, Ranges, magnitude
from engine.terms.arithmetic import TOTAL, operation_name
from engine.terms.numbers import is_wide
from engine.terms.values import RESERVED

FAULT = f"{RESERVED}fault"

_COMPARISONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "=": "eq", "!=": "ne"}


class Exact:
    """Without `ranges` the facts are not known, so every operation is rewritten."""

    def __init__(self, ranges: Ranges | None, scale_costs: bool = False) -> None:
        self.sites: list[Location] = []
        self._ranges = ranges
        self._scale_costs = scale_costs
        self._names = s.Names("X")
        self._faults: list[s.Rule] | None = None
        """None while a fault rule is rewritten, which needs none of its own."""

    def rewrite(self, rule: s.Rule) -> list[s.Rule]:
        """The rule, then its fault rules."""
        if moved := atom_to_body(rule):
            first, *others = self.rewrite(moved)
            return [atom_from_body(first), *others]
        faults: list[s.Rule] = []
        self._faults = faults
        self._rule, self._scope = rule, Scope(rule)
        known = self._bounds(rule.body, {})
        body = self._hoist(rule.body, known, set())
        head = rule.head and self._node(rule.head, known, body)
        if self._scale_costs and isinstance(head, s.Action) and head.kind == ":~":
            weight, priority, *terms = head.terms
            head = head.but(terms=(self._call("cost", head.at, weight, priority), priority, *terms))
        return [rule.but(head=head, body=self._conjunction(body, known, [], set())), *faults]

    def _bounds(self, literals: Sequence[s.Node], outer: Magnitudes) -> Magnitudes:
        return self._ranges.variables(literals, self._scope, outer) if self._ranges else {}

    def _site(self, at: Location) -> int:
        self.sites.append(at)
        return len(self.sites) - 1

    def _call(self, name: str, at: Location, *args: s.Node) -> s.Builtin:
        return s.Builtin(f"{name}_{self._site(at)}", args, at=at)

    def _hoist(self, literals: Sequence[s.Node], known: Magnitudes, given: set[str]) -> list[s.Node]:
        """Take arithmetic out of the places where it is matched: `q(X+1)` becomes `q(V), V = X+1`."""
        result: list[s.Node] = []
        moved: list[s.Node] = []

        def hoist(term: s.Node) -> s.Node:
            if not isinstance(term, s.Operation):
                return term.map(hoist) if isinstance(term, s.Fun | s.Pred) else term
            if magnitude(term, known) < WIDE:
                return term
            value = self._names.fresh(term.at)
            moved.append(s.compare(value, "=", s.rewrite(term, self._name_anonymous), term.at))
            return value

        for literal in literals:
            if is_positive(literal):
                literal = hoist(literal)
            elif (sides := equation(literal)) and {type(side) for side in sides} != {s.Var, s.Operation}:
                literal = literal.map(hoist)
            elif isinstance(literal, s.Aggregate) and not literal.sign:
                guards = (guard.map(hoist) if guard.op == "=" else guard for guard in literal.guards)
                literal = literal.but(guards=tuple(guards))
            result.append(literal)
        result += moved
        return result + self._inverses(result, known, given)

    def _name_anonymous(self, node: s.Node) -> s.Node:
        return self._names.fresh(node.at) if isinstance(node, s.Var) and node.name == "_" else node

    def _inverses(self, literals: Sequence[s.Node], known: Magnitudes, given: set[str]) -> list[s.Node]:
        """A call cannot be matched, so `V = X+1` needs `X = V-1` beside it to bind X."""
        solvable = []
        for literal in literals:
            for value, term in (sides, sides[::-1]) if (sides := equation(literal)) else ():
                if isinstance(term, s.Operation) and magnitude(term, known) == WIDE and (form := linear(term)):
                    solvable.append((literal, value, term, form))
        one_way = [s.compare(value, "=", s.Builtin("", (term,), at=term.at), term.at) for _, value, term, _ in solvable]
        rest = [literal for literal in literals if all(literal is not found[0] for found in solvable)]
        bound = self._scope.bound([*rest, *one_way], given)
        # An aggregate assigns only what nothing else binds, so it cannot be relied on in place of an inverse.
        surely = self._scope.bound([part for part in (*rest, *one_way) if not isinstance(part, s.Aggregate)], given)
        inverses: list[s.Node] = []
        for _, value, term, (variable, factor, offset) in solvable:
            binds = variable.name not in bound
            if variable.name not in surely:
                at = term.at
                # As in clingo, `q(2*X)` does not match `q(3)`, unless X has its value from elsewhere.
                integral = binds and not is_decimal(term) and not any(op.exact for op in s.find(s.Operation, term))
                args = (value, s.Num(factor, at=at), s.Num(offset, at=at), s.Num(int(integral), at=at))
                inverses.append(s.compare(variable, "=", s.Builtin("solve", args, at=at), at))
        return inverses

    def _conjunction(
        self, literals: list[s.Node], known: Magnitudes, outer: list[s.Node], given: set[str]
    ) -> tuple[s.Node, ...]:
        bound = self._scope.bound(literals, given)
        result: list[s.Node] = []
        for literal in literals:
            others = outer + [other for other in literals if other is not literal]
            if isinstance(literal, s.Comparison) and not bound.issuperset(s.variables(literal)):
                result.append(literal)  # Only clingo's own comparisons can give a variable its range.
            elif isinstance(literal, s.Aggregate):
                result += self._aggregate(literal, known, others, in_body=True)
            else:
                result.append(self._node(literal, known, others, pattern_variables(*equation(literal) or ())))
        for context, first, later in failing_together(literals, outer, self._scope) if self._faults is not None else ():
            for second in later:
                if magnitude(first, known) == magnitude(second, known) == WIDE:
                    self._add_joint_fault(first, second, known, context)
        return tuple(result)

    def _add_joint_fault(
        self, first: s.Operation, second: s.Operation, known: Magnitudes, context: list[s.Node]
    ) -> None:
        def call(node: s.Operation) -> s.Builtin:
            args = [self._node(arg, known, []) for arg in node.args]
            return self._call(operation_name(node.op, len(node.args), node.exact), node.at, *args)

        other = call(second)
        fails = s.compare(self._names.fresh(other.at), "=", other.but(name=f"fault_{other.name}"), other.at)
        self._add_fault(call(first), known, [*context, fails])

    def _node(self, node: s.Node, known: Magnitudes, context: list[s.Node], results: Collection[str] = ()) -> s.Node:
        """Rewrite a node. `context` is the rest of the body, and `results` what the node's literal may bind."""
        if isinstance(node, s.Aggregate):
            return self._aggregate(node, known, context, in_body=False)[0]
        if isinstance(node, s.Element):
            return self._element(node, known, context)
        rewritten = node.map(lambda child: self._node(child, known, context, results))
        if isinstance(node, s.Num) and is_wide(node.value):
            return s.Builtin("num", (s.Str(str(node), at=node.at),), at=node.at)
        if isinstance(node, s.Comparison) and set(node.ops) - {"=", "!="} and magnitude(node, known) == WIDE:
            call = s.Builtin("_".join(_COMPARISONS[op] for op in node.ops), tuple(rewritten.children()), at=node.at)
            return s.compare(call, "=", s.Num(int(node.sign != 1), at=node.at), node.at)
        if isinstance(node, s.Operation) and magnitude(node, known) == WIDE:
            name = operation_name(node.op, len(node.args), node.exact)
            call = self._call(name, node.at, *rewritten.children())
            if can_fail(node):
                self._add_fault(call, known, self._scope.context(context, s.variables(node), results))
            return rewritten if node.op == ".." else call
        return rewritten

    def _add_fault(self, call: s.Builtin, known: Magnitudes, context: list[s.Node] | None) -> None:
        if context is None or self._faults is None:
            return
        at, message = call.at, self._names.fresh(call.at)
        head = s.Pred(FAULT, (s.Num(len(self.sites) - 1, at=at), message), at=at)
        test = s.compare(message, "=", call.but(name=f"fault_{call.name}"), at)
        faults, self._faults = self._faults, None
        faults.append(s.Rule(head, (*self._conjunction(context, known, [], set()), test), at=self._rule.at))
        self._faults = faults

    def _element(self, element: s.Element, known: Magnitudes, outer: list[s.Node]) -> s.Element:
        known, given = self._bounds(element.condition, known), set(self._scope.globals)
        condition = self._hoist(element.condition, known, given)
        front = element.but(condition=()).map(lambda child: self._node(child, known, outer + condition))
        return front.but(condition=self._conjunction(condition, known, outer, given))

    def _aggregate(
        self, aggregate: s.Aggregate, known: Magnitudes, context: list[s.Node], in_body: bool
    ) -> list[s.Node]:
        """clasp takes only small integer weights, so the worker scales wide ones, and the guards with them."""
        at = aggregate.at
        aggregate = aggregate.but(elements=tuple(map(self._name_intervals, aggregate.elements)))
        elements = [
            self._element(self._as_condition(e, known) if in_body else e, known, context) for e in aggregate.elements
        ]
        guards = [guard.but(term=self._node(guard.term, known, context)) for guard in aggregate.guards]
        # Two aggregates must not each leave it to the other to bind a variable.
        bound = self._scope.bound(literal for literal in context if not isinstance(literal, s.Aggregate))
        assigns = [
            in_body and guard.op == "=" and not bound.issuperset(var.name for var in s.find(s.Var, guard))
            for guard in aggregate.guards
        ]
        limits = [guard.term for guard, assigned in zip(aggregate.guards, assigns, strict=True) if not assigned]
        size = self._ranges.aggregate(aggregate, self._scope, known) if self._ranges else WIDE
        if size < WIDE and all(magnitude(limit, known) < WIDE for limit in limits):
            return [aggregate.but(elements=tuple(elements), guards=tuple(guards))]

        site = self._site(at)
        if aggregate.function not in ("", "#count"):
            # A sum must fit as a whole, so the worker adds up the distinct tuples of each group.
            group = s.Fun("", s.as_vars(self._scope.shared(*aggregate.elements), at), at=at)
            for index, element in enumerate(elements):
                if element.terms:
                    where = (group, s.Fun("", element.terms[1:], at=at)) if "sum" in aggregate.function else ()
                    weight = s.Builtin(f"weight_{site}", (element.terms[0], *where), at=at)
                    elements[index] = element.but(terms=(weight, *element.terms))
        after: list[s.Node] = []
        for index, guard in enumerate(guards):
            if assigns[index]:
                scaled = self._names.fresh(at)
                after.append(s.compare(guard.term, "=", s.Builtin(f"unscale_{site}", (scaled,), at=at), at))
                guards[index] = guard.but(term=scaled)
            else:
                guards[index] = guard.but(term=s.Builtin(f"limit_{site}", (s.Str(guard.op, at=at), guard.term), at=at))
        return [aggregate.but(elements=tuple(elements), guards=tuple(guards)), *after]

    def _name_intervals(self, element: s.Element) -> s.Element:
        """Scaling repeats a tuple, and each repetition of an interval would be expanded on its own."""
        ranges: list[s.Node] = []

        def name(node: s.Node) -> s.Node:
            if not (isinstance(node, s.Operation) and node.op == ".."):
                return node
            ranges.append(s.compare(variable := self._names.fresh(node.at), "=", node, node.at))
            return variable

        terms = element.terms and tuple(s.rewrite(term, name) for term in element.terms)
        return element.but(terms=terms, condition=(*element.condition, *ranges))

    def _as_condition(self, element: s.Element, known: Magnitudes) -> s.Element:
        """In a body, `{ q(X+1) }` binds X. Repeat such an atom as a condition, where it is hoisted."""
        atom = element.literal
        if atom is None or not is_positive(atom) or not any(s.find(s.Operation, atom)):
            return element
        if self._scope.bound(element.condition, self._scope.globals).issuperset(s.variables(atom)):
            return element
        atom = s.rewrite(atom, self._name_anonymous)
        return element.but(literal=atom, condition=(*element.condition, atom))


def can_fail(node: s.Operation) -> bool:
    name, divisor = operation_name(node.op, len(node.args), node.exact), node.args[-1]
    return name not in TOTAL and not (name in ("div", "mod") and isinstance(divisor, s.Num) and divisor.value)


def fallible(*nodes: s.Node | None) -> list[s.Operation]:
    return list(filter(can_fail, s.find(s.Operation, *nodes)))


def failing_together(
    literals: Sequence[s.Node], outer: Sequence[s.Node], scope: Scope
) -> Iterator[tuple[list[s.Node], s.Operation, list[s.Operation]]]:
    """Of two literals that fail on the same values, each keeps those from the check of the other.

    So this gives a context without such literals, an operation, and the later ones that may fail along with it.
    """
    sure = [*outer, *(literal for literal in literals if not fallible(literal))]
    innermost = [
        [each for each in fallible(literal) if not fallible(*each.args)]
        for literal in literals
        if isinstance(literal, s.Pred | s.Comparison)
    ]
    for position, operations in enumerate(innermost):
        for operation in operations if any(innermost[position + 1 :]) else ():
            names = s.variables(operation)
            if (context := scope.context(sure, names)) is None:
                continue
            tied = scope.bound(scope.connected(context, names[:1]))  # Or the join would be a product of tables.
            later = [each for rest in innermost[position + 1 :] for each in rest if tied.issuperset(s.variables(each))]
            if later and tied.issuperset(names):
                yield context, operation, later
