"""Add the tests that keep a missing value from a variable: `age(P, A)` becomes `age(P, A), A != null`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from engine.errors import InputError
from engine.language import syntax as s
from engine.language.binding import Scope, is_positive
from engine.language.columns import Columns
from engine.language.normal import Alternatives, spread
from engine.terms.schema import NULL, Relation


def computed_with(rule: s.Node) -> set[str]:
    """The variables that are ordered, added up, calculated with or given to an external."""
    terms: list[s.Node] = []
    for node in s.find(s.Node, rule):
        match node:
            case s.Operation() | s.Guard() | s.Apply():
                terms.append(node)
            case s.Comparison(_, ops) if not {"=", "!="}.issuperset(ops):
                terms.append(node)
            case s.External(_, inputs):
                terms += inputs
            case s.Aggregate(function, elements) if function != "#count":
                terms += (element.terms[0] for element in elements if element.terms)
            case s.Action(":~", _, (weight, *_)):
                terms.append(weight)
    return set(s.variables(*terms))


def require_present(rule: s.Rule, columns: Columns, relations: Mapping[str, Relation]) -> list[s.Rule]:
    """Several rules where `not` stands before an optional column, and its variable may be `null` from elsewhere."""
    if not columns.optional or not any(atom.signature.lstrip("-") in columns.optional for atom in s.find(s.Pred, rule)):
        return [rule]
    return _Tests(rule, columns, relations).rules()


class _Tests:
    def __init__(self, rule: s.Rule, columns: Columns, relations: Mapping[str, Relation]) -> None:
        self._rule = rule
        self._columns = columns
        self._relations = relations
        self._computed = computed_with(rule)

    def rules(self) -> list[s.Rule]:
        rule, present = self._rule, self._present(self._rule.body)
        head = rule.head and self._inside(rule.head, present)
        return [rule.but(head=head, body=body) for body in self._conjunctions(rule.body, set())]

    def _tests(self, atom: s.Node | None, op: str) -> Iterator[s.Implied]:
        """Like `_`, a variable such as `_Age` takes a missing value too, as long as it is only passed on."""
        if isinstance(atom, s.Pool):
            if any(test for option in atom.options for test in self._tests(option, op)):
                raise InputError("a pool cannot read an optional column here", atom.at, "write each atom by itself")
        elif isinstance(atom, s.Pred):
            for place, (column, _) in self._columns.optional.get(atom.signature.lstrip("-"), {}).items():
                var = atom.args[place]
                if isinstance(var, s.Var) and var.name != "_" and self._is_strict(var.name):
                    yield s.Implied((var, s.Fun(str(NULL), at=var.at)), (op,), f"{column} is missing", at=atom.at)

    def _is_strict(self, name: str) -> bool:
        return name[0] != "_" or name.startswith(s.FRESH) or name in self._computed

    def _present(self, literals: Sequence[s.Node]) -> set[str]:
        """The variables that the literals keep from being `null`."""
        names = set()
        for atom in filter(is_positive, literals):
            assert isinstance(atom, s.Pred)
            names.update(s.variables(*self._tests(atom, "!=")))
            if relation := self._relations.get(atom.signature.lstrip("-")):
                typed = zip(atom.args, relation.columns, strict=True)
                names.update(s.variables(*(term for term, column in typed if not column.type.admits(NULL))))
        return names

    def _conjunctions(self, literals: Sequence[s.Node], outer: set[str]) -> list[tuple[s.Node, ...]]:
        present = outer | self._present(literals)
        return spread([self._alternatives(literal, present) for literal in literals], self._rule)

    def _alternatives(self, literal: s.Node, present: set[str]) -> Alternatives:
        if isinstance(literal, s.Element):
            return [tuple(self._conditional(literal, present))]
        if isinstance(literal, s.Pred) and literal.sign == 1:
            return [(literal,), *((test,) for test in self._tests(literal, "=") if str(test.terms[0]) not in present)]
        return [(self._inside(literal, present), *self._tests(literal, "!="))]

    def _inside(self, node: s.Node, present: set[str]) -> s.Node:
        def elements(part: s.Node) -> list[s.Node]:
            if not isinstance(part, s.Element):
                return [part]
            counted = node is not self._rule.head and getattr(part.literal, "sign", 0) != 1
            tests = tuple(self._tests(part.literal, "!=")) if counted else ()
            return [part.but(condition=each + tests) for each in self._conjunctions(part.condition, present)]

        if isinstance(node, s.Aggregate):
            return node.but(elements=tuple(element for part in node.elements for element in elements(part)))
        if isinstance(node, s.Disjunction):
            return node.but(options=tuple(element for part in node.options for element in elements(part)))
        return node

    def _conditional(self, element: s.Element, outer: set[str]) -> Iterator[s.Element]:
        present = outer | self._present(element.condition)
        tests = tuple(test for test in self._tests(element.literal, "!=") if str(test.terms[0]) not in present)
        known = {*Scope(self._rule).globals, *s.variables(*element.condition)}
        if unbound := next((var for var in s.find(s.Var, *tests) if var.name not in known), None):
            message = f"`{unbound.name}` reads an optional column, and the condition gives it no value"
            raise InputError(message, unbound.at, "write `_`, or derive what you ask for in a rule of its own")
        for condition in self._conjunctions(element.condition, outer):
            if getattr(element.literal, "sign", 0) == 1:
                yield element.but(condition=condition + tests)
            else:
                yield from (element.but(literal=each, condition=condition) for each in (element.literal, *tests))
