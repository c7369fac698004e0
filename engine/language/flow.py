"""Follow a variable back through undeclared predicates, to warn of a value that will not suit the place it reaches.

The search starts at each use, and visits a column once for each kind of use. It changes no answer.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from engine.errors import Diagnostic
from engine.externals.registry import Registry
from engine.language import syntax as s
from engine.language.binding import equation, is_positive, outside_elements
from engine.language.checks import declared_types
from engine.language.dependencies import derived_atoms
from engine.terms.schema import Relation, Type
from engine.terms.values import IDENTIFIER, split_atom

_NUMERAL = re.compile(r'"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?"')
_NUMBERS, _TEXTS = ("int", "number", "row"), ("text", "date", "datetime")
_SAMPLE = 5000
"""How many facts of one predicate are looked at."""
_MAX_COLUMNS = 50_000
_DEPTH = 8

Need = Literal["sum", "order", "digits", "whole", "string"]
"""No text in a sum, or ordered against a number; no digits in quotes; no `number`; not the constant for a string."""


class _Use(NamedTuple):
    need: Need
    node: s.Node
    constant: str = ""


class _Column(NamedTuple):
    signature: str
    place: int
    given: tuple[tuple[int, str], ...]
    """The values that the reading atom has in other places."""


class _Binder(NamedTuple):
    """An atom or an external that gives a variable its values, or a term that does."""

    node: s.Node
    literals: Sequence[s.Node]
    place: int = -1
    type: Type | None = None


@s.remembered
def _computes(rule: s.Rule) -> bool:
    return not all(isinstance(node, s.Rule | s.Pred | s.Var) for node in s.find(s.Node, rule))


class Flow:
    def __init__(self, rules: Sequence[s.Rule], relations: Mapping[str, Relation]) -> None:
        self._relations = relations
        self._registry = Registry()
        self._heads: dict[str, list[tuple[s.Pred, Sequence[s.Node]]]] = defaultdict(list)
        self._reached: dict[tuple[_Column, Need, str], _Use] = {}
        self._numeric: dict[tuple[str, int], bool] = {}
        self._found: dict[object, Diagnostic] = {}
        for rule in rules:
            for part in [rule.head, *s.find(s.Element, rule.head)]:
                for atom in derived_atoms(part) if isinstance(part, s.Pred | s.Element) else ():
                    self._heads[atom.signature].append((atom, (*rule.body, *getattr(part, "condition", ()))))
        waiting = [start for rule in filter(_computes, rules) for start in self._starts(rule, rule.body)][::-1]
        while waiting and len(self._reached) < _MAX_COLUMNS:
            waiting += self._follow(*waiting.pop())
        self.warnings = list(self._found.values())
        self._by_name: dict[str, list[tuple[_Column, _Use]]] = defaultdict(list)
        for (column, _, _), use in self._reached.items():
            if use.need != "whole":
                self._by_name[column.signature.partition("/")[0]].append((column, use))

    def _starts(self, root: s.Node, literals: Sequence[s.Node]) -> Iterator[tuple[_Use, s.Node, Sequence[s.Node]]]:
        for node in outside_elements(*root.children()):
            match node:
                case s.Operation("/", operands, False):
                    yield from ((_Use("whole", node), operand, literals) for operand in operands)
                case s.Comparison(terms, (op,)) if type(node) is s.Comparison:
                    for term, other in (terms, terms[::-1]):
                        if use := self._compared(node, term, op, other, literals):
                            yield use, term, literals
                case s.Aggregate("#sum" | "#sum+", elements):
                    weights = ((each.terms[0], each.condition) for each in elements if each.terms)
                    yield from ((_Use("sum", term), term, (*literals, *rest)) for term, rest in weights)
                case s.Pred(_, args) if node is not getattr(root, "head", None):
                    for place, arg in enumerate(args):
                        if isinstance(arg, s.Str) and IDENTIFIER.fullmatch(arg.value):
                            var = s.Var(s.FRESH, at=arg.at)
                            atom = node.but(args=(*args[:place], var, *args[place + 1 :]), sign=0)
                            yield _Use("string", arg, arg.value), var, [atom]
        for element in s.find(s.Element, *root.children()):
            yield from self._starts(element, (*literals, *element.condition))

    def _compared(self, test: s.Node, term: s.Node, op: str, other: s.Node, body: Sequence[s.Node]) -> _Use | None:
        if op in ("=", "!="):
            if isinstance(term, s.Var) and isinstance(other, s.Str) and IDENTIFIER.fullmatch(other.value):
                return _Use("string", other, other.value)
            return _Use("digits", test) if isinstance(other, s.Num) else None
        if self._is_number(other, body, _DEPTH):
            return _Use("order", test)
        if not isinstance(term, s.Var) or not isinstance(other, s.Var):
            return None
        # `p(X), p(Y), X < Y` only picks one of two orders.
        ones, others = ({getattr(b.node, "name", "") for b in self._binders(var, body)} for var in (term, other))
        return _Use("digits", test) if ones.isdisjoint(others) else None

    def _binders(self, var: s.Var, literals: Sequence[s.Node]) -> list[_Binder]:
        """A term counts only if no atom binds the variable, since otherwise its equation is a test."""
        atoms, terms = [], []
        for index, literal in enumerate(literals):
            if isinstance(literal, s.Pred | s.External) and not literal.sign:
                args = literal.args if isinstance(literal, s.Pred) else literal.outputs
                if var in args:
                    typed = declared_types(literal, self._relations, self._registry)
                    kind = next((kind for term, kind in typed if term == var), None)
                    atoms.append(_Binder(literal, literals, args.index(var), kind))
            elif (sides := equation(literal)) and var in sides:
                terms.append(_Binder(sides[sides[0] == var], [*literals[:index], *literals[index + 1 :]]))
            elif isinstance(literal, s.Aggregate) and any(g.op == "=" and g.term == var for g in literal.guards):
                terms.append(_Binder(literal, [*literals[:index], *literals[index + 1 :]]))
        return atoms or terms[:1]

    def _is_number(self, term: s.Node, literals: Sequence[s.Node], depth: int) -> bool:
        if not isinstance(term, s.Var):
            is_total = isinstance(term, s.Aggregate) and term.function not in ("#min", "#max")
            return is_total or isinstance(term, s.Num) or (isinstance(term, s.Operation) and len(term.args) == 2)
        for node, rest, place, kind in self._binders(term, literals) if depth else ():
            if kind or not isinstance(node, s.Pred):
                if kind.name in _NUMBERS if kind else self._is_number(node, rest, depth - 1):
                    return True
                continue
            if (key := (node.signature, place)) not in self._numeric:
                self._numeric[key] = False
                numbers = [self._is_number(head.args[place], body, depth - 1) for head, body in self._heads[key[0]]]
                self._numeric[key] = bool(numbers) and all(numbers)
            if self._numeric[key]:
                return True
        return False

    def _follow(
        self, use: _Use, term: s.Node, literals: Sequence[s.Node]
    ) -> Iterator[tuple[_Use, s.Node, Sequence[s.Node]]]:
        """One step back from a term to what gives it its values."""
        match term:
            case s.Str() if use.need != "string" and _offends(use, str(term)):
                self._warn(use, f"the text {term} of {term.at}")
            case s.Operation(op, operands) if use.need == "whole" and op != "..":  # An interval has only integers.
                yield from ((use, operand, literals) for operand in operands)
            case s.Aggregate(function, elements) if function in ("#min", "#max") or (
                use.need == "whole" and function != "#count"
            ):
                yield from ((use, each.terms[0], (*literals, *each.condition)) for each in elements if each.terms)
            case s.Var(name) if name != "_":
                binders = self._binders(term, literals)
                if use.need != "whole" and (len(binders) > 1 or _is_sorted_by_kind(term, literals)):
                    # Any of them may be what keeps the value out.
                    binders = [binder for binder in binders if binder.type and binder.type.name in _TEXTS][:1]
                for binder in binders:
                    yield from self._enter(use, binder)

    def _enter(self, use: _Use, binder: _Binder) -> Iterator[tuple[_Use, s.Node, Sequence[s.Node]]]:
        node, literals, place, kind = binder
        if kind and kind.name not in ("id", "any"):
            if kind.name in {"sum": _TEXTS, "order": _TEXTS, "whole": ("number",)}.get(use.need, ()):
                self._warn(use, f"a `{kind.present}` from {self._describe(node, place)}")
        elif not isinstance(node, s.Pred):
            yield use, node, literals
        else:
            given = tuple((at, str(arg)) for at, arg in enumerate(node.args) if _is_value(arg))
            key = _Column(node.signature, place, given), use.need, use.constant
            if key not in self._reached:
                self._reached[key] = use
                for head, body in self._heads[node.signature]:
                    if all(_may_equal(head.args[at], text) for at, text in given):
                        # What the reader asks for narrows the atoms of this rule too.
                        known = {str(head.args[at]): node.args[at] for at, _ in given if at != place}
                        yield use, head.args[place], [_narrowed(literal, known) for literal in body] if known else body

    def _describe(self, node: s.Node, place: int) -> str:
        if isinstance(node, s.Pred):
            relation = self._relations[node.signature.lstrip("-")]
            return f"the column `{relation.columns[place].name}` of `{relation.name}`"
        return f"`&{getattr(node, 'name', '')}`"

    def _warn(self, use: _Use, source: str) -> None:
        self._found.setdefault(use.node.at, _warning(use, source))

    def check_facts(self, atoms: Iterable[str]) -> list[Diagnostic]:
        """Warnings for the facts that bring such a value: one for each use."""
        atoms, uses = list(atoms), [use for listed in self._by_name.values() for _, use in listed]
        if not uses or not (any(use.constant for use in uses) or '"' in "".join(atoms)):
            return []
        facts: dict[str, list[str]] = defaultdict(list)
        for atom in atoms:
            if (name := atom.partition("(")[0]) in self._by_name:
                facts[name].append(atom)
        found: dict[object, Diagnostic] = {}
        for name, texts in facts.items():
            rows = [(text, split_atom(text)[1]) for text in texts[:_SAMPLE]]
            values: dict[tuple[str, int], dict[str, list[tuple[str, list[str]]]]] = {}
            for (signature, place, given), use in self._by_name[name]:
                if (signature, place) not in values:
                    values[signature, place] = defaultdict(list)
                    for row in rows:
                        if f"{name}/{len(row[1])}" == signature:
                            value = row[1][place]
                            values[signature, place]['"' if value[0] == '"' else value].append(row)
                for text, args in values[signature, place].get(use.constant or '"', ()):
                    if _offends(use, args[place]) and all(args[at] == value for at, value in given):
                        if not use.constant or not any(str(use.node) in other for other in texts):
                            source = text if use.constant else f"the text {args[place]} of {text}"
                            found.setdefault(use.node.at, _warning(use, source))
                        break
        return [warning for at, warning in found.items() if at not in self._found]


def _is_value(term: s.Node) -> bool:
    return all(isinstance(part, s.Num | s.Str | s.Fun) for part in s.find(s.Node, term))


def _may_equal(term: s.Node, text: str) -> bool:
    return not _is_value(term) or str(term) == text


def _narrowed(literal: s.Node, known: Mapping[str, s.Node]) -> s.Node:
    if not is_positive(literal):
        return literal
    return literal.map(lambda arg: known.get(arg.name, arg) if isinstance(arg, s.Var) else arg)


def _is_sorted_by_kind(var: s.Var, literals: Sequence[s.Node]) -> bool:
    """`X < ""` is how a rule asks that X be no string, and `X != "none"` that it be not that one."""
    tests = (test.terms for test in literals if type(test) is s.Comparison and test.ops != ("=",))
    return any(var in terms and any(isinstance(term, s.Str | s.Fun) for term in terms) for terms in tests)


def _offends(use: _Use, value: str) -> bool:
    if use.need == "string":
        return value == use.constant
    return bool(_NUMERAL.fullmatch(value)) if use.need == "digits" else use.need != "whole" and value[0] == '"'


def _warning(use: _Use, source: str) -> Diagnostic:
    written, as_number = use.node.at.text, "write a number without quotes, or read it with `&text.to_number`"
    message, hint = {
        "sum": (f"this sum passes over {source}", as_number),
        "order": (f"this compares a number with {source}, and any text is above any number", as_number),
        "digits": (f"this compares {source} as text, not as a number", as_number),
        "whole": (
            f"`{written}` drops the remainder, although it is given {source}",
            "a type does not pass through an undeclared predicate: declare that one too, or multiply by 1.0 first",
        ),
        "string": (f"the string {use.node} does not match the constant in {source}", f"write {use.constant}"),
    }[use.need]
    return Diagnostic(message, use.node.at, hint, severity="warning")
