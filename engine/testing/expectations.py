"""Judge an `expect`, and say why it failed."""

from __future__ import annotations

import textwrap
from collections.abc import Collection, Iterator, Sequence

from engine.errors import Diagnostic, InputError, Location, did_you_mean
from engine.graph import Graph
from engine.history.queries import Mode
from engine.language import syntax as s
from engine.language.columns import Columns
from engine.terms.schema import NULL
from engine.terms.values import Atom
from engine.testing.cases import Expect

_LISTED = 8


def failures(graph: Graph, expect: Expect, known: Collection[str], columns: Columns) -> Iterator[str]:
    """A message for each part that fails. `known` has the signatures that the test has met."""
    for atom in s.find(s.Pred, *map(columns.positional, expect.body)):
        # Otherwise `expect not` would pass on a misspelt name.
        if atom.signature not in known:
            hint = did_you_mean(atom.signature, known) or "check its name and its number of arguments"
            raise InputError(f"no rule or fact mentions `{atom.signature}`", atom.at, hint)
    for part in _parts(expect):
        at = Location(expect.at.source, part[0].at.start, part[-1].at.end)
        if not _holds(graph, part, expect.mode, at):
            message, evidence = _explain(graph, [columns.positional(literal) for literal in part], expect.mode)
            yield "\n".join([str(Diagnostic(message, at)), *(textwrap.indent(text, "  ") for text in evidence)])


def _parts(expect: Expect) -> list[Sequence[s.Node]]:
    """A literal without variables stands or falls alone, unless one answer set must satisfy them all."""
    if expect.mode == "brave":
        return [expect.body]
    linked = [literal for literal in expect.body if s.variables(literal)]
    return [*([literal] for literal in expect.body if not s.variables(literal)), *[linked] * bool(linked)]


def _holds(graph: Graph, part: Sequence[s.Node], mode: Mode, at: Location) -> bool:
    try:
        return bool(graph.query("; ".join(literal.at.text for literal in part), mode=mode))
    except InputError as error:
        raise InputError(error.message, at, error.hint) from None


def _explain(graph: Graph, part: Sequence[s.Node], mode: Mode) -> tuple[str, list[str]]:
    if mode != "believed":
        return f"this {'fails in some' if mode == 'cautious' else 'holds in no'} optimal answer set", []
    match part:
        case [s.Pred(sign=1) as atom]:
            found = _instances(graph, atom)[0]
            return f"{found} holds", [str(graph.why(found))]
        case [s.Pred(sign=0) as atom] if not any(s.find(s.Var, atom)):
            return f"{atom.at.text} does not hold", [str(graph.why_not(atom.at.text)), *_neighbours(graph, part)]
    return "this does not hold", _neighbours(graph, part)


def _instances(graph: Graph, pattern: s.Pred) -> list[Atom]:
    names = s.as_vars((f"_Value{index}" for index in range(len(pattern.args))), pattern.at)
    tests = [f"{name} = {term.at.text}" for name, term in zip(names, pattern.args, strict=True) if str(term) != "_"]
    rows = graph.query(", ".join([str(pattern.but(args=names, sign=0)), *tests]))
    return [Atom(pattern.name, *(NULL if value is None else value for value in row.values())) for row in rows]


def _neighbours(graph: Graph, part: Sequence[s.Node]) -> list[str]:
    """What does hold of the same predicates, with the atoms that share most arguments first."""
    lines = []
    for pattern in {atom.signature: atom for atom in s.find(s.Pred, *part)}.values():
        atoms = _instances(graph, pattern.but(args=s.as_vars("_" * len(pattern.args), pattern.at)))
        wanted = [f"of({term})" for term in pattern.args]
        atoms.sort(key=lambda atom: sum(str(Atom("of", a)) != w for a, w in zip(atom.args, wanted, strict=True)))
        if atoms:
            more = f", and {len(atoms) - _LISTED} more" * (len(atoms) > _LISTED)
            lines.append(f"what holds of {pattern.signature}: {', '.join(map(str, atoms[:_LISTED]))}{more}")
        elif any(s.find(s.Var, pattern)):
            lines.append(f"nothing holds of {pattern.signature}")
    return lines
