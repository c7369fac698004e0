"""Write `#avg` as a `#sum` that is divided, exactly, by a `#count`."""

from __future__ import annotations

from engine.language import syntax as s
from engine.language.division import TypesOf
from engine.language.normal import Alternatives, spread


def expand_averages(rule: s.Rule, names: s.Names, types_of: TypesOf) -> list[s.Rule]:
    """An average of nothing has no value and passes no test, so `not` before one makes several rules."""
    if not any(map(_is_average, rule.body)):
        return [rule]
    choices = [
        _alternatives(literal, names, types_of) if _is_average(literal) else [(literal,)] for literal in rule.body
    ]
    return [rule.but(body=body) for body in spread(choices, rule)]


def _is_average(literal: s.Node) -> bool:
    return isinstance(literal, s.Aggregate) and literal.function == "#avg"


def _alternatives(average: s.Node, names: s.Names, types_of: TypesOf) -> Alternatives:
    assert isinstance(average, s.Aggregate)
    at, zero = average.at, s.Num(0, at=average.at)
    elements = tuple(_of_numbers(element, types_of) for element in average.elements if element.terms)
    total, count = names.fresh(at), names.fresh(at)
    # An explanation tells premises apart by their places, so the count stands at the braces.
    braces = at._replace(start=at.start + at.text.index("{"), end=at.start + at.text.rindex("}") + 1)
    summed = s.Aggregate("#sum", elements, (s.Guard("=", total, at=at),), at=at)
    counted = s.Aggregate("#count", elements, (s.Guard("=", count, at=at),), at=braces)
    parts = (counted, s.Implied((count, zero), (">",), "there is nothing to average", at=at), summed)
    mean = s.Operation("/", (total, count), exact=True, at=at)
    if average.sign != 1:
        return [(*parts, *(s.compare(mean, guard.op, guard.term, at) for guard in average.guards))]
    failing = [(*parts, s.compare(mean, s.NEGATED[guard.op], guard.term, at)) for guard in average.guards]
    return [*failing, (counted, s.Implied((count, zero), ("=",), "there is something to average", at=at))]


def _of_numbers(element: s.Element, types_of: TypesOf) -> s.Element:
    """A sum passes over what is no number, and so must the count. The numbers lie between `#inf` and `()`."""
    assert element.terms
    weight, at = element.terms[0], element.at
    atoms = (literal for literal in element.condition if not getattr(literal, "sign", 0))
    numbers = [term for atom in atoms for term, kind in types_of(atom) if kind.name in ("int", "number", "row")]
    if weight in numbers or isinstance(weight, s.Num) or (isinstance(weight, s.Operation) and len(weight.args) == 2):
        return element
    bounds = ((">", "#inf"), ("<", ""))
    tests = (s.Implied((weight, s.Fun(end, at=at)), (op,), "it is not a number", at=at) for op, end in bounds)
    return element.but(condition=(*element.condition, *tests))
