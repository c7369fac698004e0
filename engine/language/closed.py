"""Write rules and facts as one program for a fresh clingo Control."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from engine.errors import Location
from engine.language import syntax as s
from engine.language.binding import Scope
from engine.language.exact import Exact
from engine.language.magnitudes import WIDE, Ranges, bounds_of_facts, magnitude, with_wide_calls


class Compiled(NamedTuple):
    """Text for clingo, and the way back from its messages to the author's text."""

    text: str
    lines: list[s.Node]
    """What each of the first lines was compiled from."""
    sites: list[Location]


def compile_closed(rules: Sequence[s.Rule], facts: Sequence[str] | None, verbatim: Iterable[s.Node] = ()) -> Compiled:
    """With `facts` None they are not known, and all arithmetic is made exact."""
    ranges = None if facts is None else Ranges(rules, bounds_of_facts(facts))
    exact = Exact(ranges, scale_costs=any(_has_wide_cost(rule, ranges) for rule in rules))
    statements: list[tuple[str, s.Node]] = [(str(node), node) for node in verbatim]
    statements += [(str(rewritten), rule) for rule in rules for rewritten in exact.rewrite(rule)]
    lines = [origin for text, origin in statements for _ in range(text.count("\n") + 1)]
    text = "".join(f"{text}\n" for text, _ in statements)
    return Compiled(text + write_facts(facts or ()), lines, exact.sites)


def write_facts(atoms: Sequence[str]) -> str:
    return with_wide_calls(".\n".join(atoms), "@num") + ".\n" if atoms else ""


def _has_wide_cost(rule: s.Rule, ranges: Ranges | None) -> bool:
    if not (isinstance(rule.head, s.Action) and rule.head.kind == ":~"):
        return False
    return magnitude(rule.head.terms[0], ranges.variables(rule.body, Scope(rule), {}) if ranges else {}) == WIDE
