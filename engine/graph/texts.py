"""Rule text and patterns as plain values, for code that is written against `Graph` and sees no syntax tree."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from engine.errors import InputError, Source
from engine.history.queries import as_facts
from engine.language import syntax as s
from engine.language.modules import read_source
from engine.language.parser import parse_query

if TYPE_CHECKING:
    from collections.abc import Mapping

    from engine.graph import Graph
    from engine.terms.values import Atom, Value


def read_rules(graph: Graph, path: Path) -> str:
    """The text of a rule file, read as `graph.load` reads it."""
    return read_source(path, graph.limits).text


def matching(graph: Graph, pattern: str) -> list[Atom]:
    """The beliefs that a pattern of one atom matches."""
    atoms, _ = as_facts(pattern, graph.query, {}, "")
    return [atom for atom in atoms if graph.holds(atom)]


def read_premise(text: str, wildcard: str) -> tuple[str, bool]:
    """One literal: its atom, with the constant `wildcard` for each variable, and whether it has no `not`."""
    atom, *others = parse_query(Source("<premise>", text))
    if others or not isinstance(atom, s.Pred) or atom.sign > 1:
        hint = "give each separately; for a comparison, write a rule and rest on its head"
        raise InputError("a premise is one atom, with or without `not`", (others or [atom])[0].at, hint)
    whole = [arg.name for arg in atom.args if isinstance(arg, s.Var)]
    named = [name for name in whole if name != "_"]
    if len(whole) != len(list(s.find(s.Var, atom))) or len(named) != len(set(named)):
        hint = "write a rule for this, and rest on its head"
        raise InputError("a variable in a premise is a whole argument, and is used once", atom.at, hint)
    args = tuple(s.Fun(wildcard, at=arg.at) if isinstance(arg, s.Var) else arg for arg in atom.args)
    return str(atom.but(args=args, sign=0)), not atom.sign


def bound_of(aggregate: str, bindings: Mapping[str, Value]) -> Value | None:
    """The one number, or the value of the one variable, with which an aggregate is compared."""
    match parse_query(Source("<aggregate>", aggregate)):
        case [s.Aggregate(guards=[s.Guard(term=s.Num(value))])]:
            return value
        case [s.Aggregate(guards=[s.Guard(term=s.Var(name))])]:
            return bindings.get(name)
    return None
