"""How large the numbers in a closed program can get. Where they stay small, clingo's own arithmetic is exact."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from engine.externals import builtins
from engine.language import syntax as s
from engine.language.binding import Scope, equation, patterns
from engine.language.dependencies import derived_atoms, reads
from engine.terms.columns import without_strings
from engine.terms.numbers import SMALL, digit_outline, is_wide, may_have_wide, read_number
from engine.terms.values import STRING, signature_of

WIDE = math.inf
"""The magnitude of a term that may hold a fraction, or an integer beyond 32 bits."""

MOST_ELEMENTS = 2**24
"""No ground aggregate of this size fits in memory."""

_WIDEN_AFTER = 8
_NUMBER = re.compile(rf"{STRING}|(?<![\w'])(-?[0-9]+(?:[.r][0-9]+)?)")

Magnitudes = Mapping[str, float]
Bounds = Callable[[str, int], float]
"""For a predicate and a place, a bound for the numbers in that column."""


def with_wide_calls(text: str, call: str) -> str:
    """Canonical text in which each wide number is the quoted argument of a call, since clingo cannot read it."""

    def encode(found: re.Match[str]) -> str:
        return f'{call}("{found[1]}")' if found[1] and is_wide(read_number(found[1])) else found[0]

    return _NUMBER.sub(encode, text) if may_have_wide(text) else text


def _capped(magnitude: float) -> float:
    return WIDE if magnitude > SMALL else magnitude


def magnitude(term: s.Node, known: Magnitudes) -> float:
    """An upper bound for every number in a term. A variable that is not known may be anything."""
    match term:
        case s.Num(value):
            return WIDE if is_wide(value) else abs(float(value))
        case s.Var(name):
            return known.get(name, WIDE)
        case s.Builtin("call", (s.Str(name), *_)) if external := builtins.find(name):
            return WIDE if any(output.admits(1) for output in external.outputs) else 0
        case s.Builtin(name):
            return 0 if name == "format" else 1 if name in ("test", "fails") else WIDE
    parts = [magnitude(child, known) for child in term.children()]
    largest = max(parts, default=0)
    if not isinstance(term, s.Operation) or largest == WIDE:
        return largest
    match term.op:
        case "+" | "-":
            return _capped(sum(parts))
        case "*":
            return _capped(parts[0] * parts[1])
        case "/" | "**" if term.exact:
            return WIDE
        case "/" | "\\":
            return parts[0]
        case "**":
            return 1 if parts[0] <= 1 else _capped(parts[0] ** min(parts[1], 32))
        case "&" | "?" | "^" | "~":
            return _capped(2 * largest + 2)
    return largest


class Ranges:
    """A bound for each column, found by iterating the rules from the bounds of the facts."""

    def __init__(self, rules: Sequence[s.Rule], given: Bounds) -> None:
        self._given = given
        self._raised: dict[tuple[str, int], float] = {}
        readers = defaultdict(list)
        for index, rule in enumerate(rules):
            for signature in reads(rule):
                readers[signature].append(index)
        raised: Counter[tuple[int, str, int]] = Counter()
        waiting = dict.fromkeys(range(len(rules)))
        while waiting:
            del waiting[index := next(iter(waiting))]
            for signature, place, size in self._derived(rules[index]):
                if size > self.column(signature, place):
                    raised[index, signature, place] += 1
                    self._raised[signature, place] = WIDE if raised[index, signature, place] > _WIDEN_AFTER else size
                    waiting.update(dict.fromkeys(readers[signature]))

    def column(self, signature: str, place: int) -> float:
        return self._raised[signature, place] if (signature, place) in self._raised else self._given(signature, place)

    def _derived(self, rule: s.Rule) -> Iterable[tuple[str, int, float]]:
        scope = Scope(rule)
        known = self.variables(rule.body, scope, {})
        local = {id(atom): element for element in s.find(s.Element, rule.head) for atom in derived_atoms(element)}
        for atom in derived_atoms(rule.head):
            condition = local[id(atom)].condition if id(atom) in local else ()
            inner = self.variables(condition, scope, known)
            yield from ((atom.signature, place, magnitude(arg, inner)) for place, arg in enumerate(atom.args))

    def variables(self, literals: Sequence[s.Node], scope: Scope, outer: Magnitudes) -> dict[str, float]:
        """The bounds of the variables that literals bind."""
        known = dict(outer)

        def match(size: float, *terms: s.Node) -> None:
            for variable, factor, offset in patterns(*terms):
                # From `2*X` nothing follows: X may have a fraction from elsewhere.
                if variable.name != "_" and factor in (1, -1) and not is_wide(offset):
                    bound = _capped(size + abs(float(offset)))
                    if bound < known.get(variable.name, WIDE):
                        known[variable.name] = bound

        for _ in literals:
            before = dict(known)
            for literal in literals:
                if isinstance(literal, s.Pred) and not literal.sign:
                    for place, arg in enumerate(literal.args):
                        if s.variables(arg):
                            match(self.column(literal.signature, place), arg)
                elif sides := equation(literal):
                    match(magnitude(sides[0], known), sides[1])
                    match(magnitude(sides[1], known), sides[0])
                elif isinstance(literal, s.Aggregate) and not literal.sign:
                    assigned = (guard.term for guard in literal.guards if guard.op == "=")
                    match(self.aggregate(literal, scope, known), *assigned)
            if known == before:
                break
        return known

    def aggregate(self, aggregate: s.Aggregate, scope: Scope, known: Magnitudes) -> float:
        if aggregate.function in ("", "#count"):
            return MOST_ELEMENTS
        weights = [
            magnitude(element.terms[0], self.variables(element.condition, scope, known))
            for element in aggregate.elements
            if element.terms
        ]
        return _capped(max(weights, default=0) * (MOST_ELEMENTS if aggregate.function.startswith("#sum") else 1))


def bound_of(texts: Iterable[str]) -> float:
    """A bound for the numbers in some terms."""
    text = "\n".join(texts)
    if '"' in text:
        text = without_strings(text)
    if may_have_wide(text) and any(found and is_wide(read_number(found)) for found in _numbers_in(text)):
        return WIDE
    return _largest_small_number(text)


def _numbers_in(text: str) -> Iterable[str]:
    return (found[1] for found in _NUMBER.finditer(text))


def bounds_of_facts(facts: Sequence[str]) -> Bounds:
    """One bound for all predicates but those with a wide number, which is quick to find."""
    text = "\n".join(facts)
    largest = _largest_small_number(text)
    wide = {signature_of(atom) for atom in facts if with_wide_calls(atom, "") != atom} if may_have_wide(text) else ()
    return lambda signature, _: WIDE if signature in wide else largest


def _largest_small_number(text: str) -> float:
    """A bound for the small integers in a text, from its longest run of digits."""
    runs = digit_outline(text)
    return next((10.0**digits - 1 for digits in range(1, 10) if b"0" * (digits + 1) not in runs), SMALL)
