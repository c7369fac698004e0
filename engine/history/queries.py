"""Answer a query from the beliefs: one atom by matching, anything more with a fresh Control."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal

from engine.beliefs.beliefs import Beliefs
from engine.errors import Diagnostic, InputError, Location, Source
from engine.externals.registry import Registry
from engine.history.oracle import StateOracle
from engine.history.rows import Rows as Rows
from engine.history.workspace import Workspace
from engine.language import checks
from engine.language import syntax as s
from engine.language.binding import global_variables
from engine.language.closed import compile_closed
from engine.language.columns import Columns
from engine.language.dependencies import derives, reads
from engine.language.modules import Module
from engine.language.parser import parse_query
from engine.language.pitfalls import check_strings
from engine.language.program import Program, refuse
from engine.solver import runs
from engine.solver.client import Solver
from engine.terms.schema import NULL, Column, Relation, Type
from engine.terms.values import IDENTIFIER, RESERVED, Atom, read_value, split_atom, term_order

Mode = Literal["believed", "cautious", "brave"]

_ROW = f"{RESERVED}row"
_NAME = r"(?!not\b)[a-z][A-Za-z0-9_]*"
_LEAF = re.compile(rf'([A-Z][A-Za-z0-9_]*|_)|([1-9][0-9]{{0,8}}|0)|({_NAME})|"([^"\\\0-\x1f\ud800-\udfff]*)"')
_PLAIN = re.compile(rf"({_NAME})(?:\(((?:{_LEAF.pattern})(?:, ?(?:{_LEAF.pattern}))*)\))?")


def predicates(workspace: Workspace) -> list[str]:
    return sorted(workspace.program.signatures | workspace.beliefs.signatures())


def query(workspace: Workspace, text: str, mode: Mode) -> Rows:
    if mode not in ("believed", "cautious", "brave"):
        raise InputError(f"unknown mode {mode!r}", hint="use believed, cautious or brave")
    if not isinstance(text, str):
        raise InputError(f"{text!r} is not a query", hint='write it as text, such as "valid(X)"')
    if mode == "believed" and (plain := _plain_atom(text, workspace.program)):
        columns = [arg.name for arg in plain.args if isinstance(arg, s.Var) and arg.name != "_"]
        return _rows(workspace, [plain], columns, _match(workspace, plain, columns))
    program = workspace.program
    body = tuple(map(program.columns.positional, parse_query(Source("<query>", text))))
    columns, at = global_variables(*body), body[0].at
    rules = program.prepare(s.Rule(s.Pred(_ROW, s.as_vars(columns, at), at=at), body, at=at))
    if call := next(s.find(s.External, *rules), None):
        raise InputError("a query cannot call an external", call.at, "derive its result with a rule, and query that")
    registry = Registry()
    refuse(error for rule in rules for error in program.check(rule, registry))

    searched = mode != "believed" and any(reads(rule) & workspace.beliefs.search.open for rule in rules)
    match rules:
        case [s.Rule(_, (s.Pred(sign=0) as atom, *tests))] if (
            not searched and all(map(_is_flat, atom.args)) and all(isinstance(test, s.Implied) for test in tests)
        ):
            found = _match(workspace, atom, columns)
        case _:
            found = _solve(workspace, rules, mode if searched else "believed")
    return _rows(workspace, body, columns, found)


def _plain_atom(text: str, program: Program) -> s.Pred | None:
    """The usual query, read without the parser: one atom of variables and simple values, with nothing to object to."""
    if not (found := _PLAIN.fullmatch(text)):
        return None
    at, args = Location(Source("<query>", text), 0, len(text)), list[s.Node]()
    for variable, number, name, string in _LEAF.findall(found[2] or ""):
        if name in program.constants.values or (variable and variable != "_" and variable in map(str, args)):
            return None
        if variable or name:
            args.append(s.Var(variable, at=at) if variable else s.Fun(name, at=at))
        else:
            args.append(s.Num(int(number), at=at) if number else s.Str(string, at=at))
    atom = s.Pred(found[1], tuple(args), at=at)
    if not (relation := program.relations.get(atom.signature)):
        return None if any(other.name == atom.name for other in program.relations.values()) else atom
    typed = zip(args, relation.columns, strict=True)
    return atom if all(isinstance(arg, s.Var) or c.type.admits(read_value(str(arg))) for arg, c in typed) else None


def _misspelt(workspace: Workspace, body: Sequence[s.Node]) -> Iterable[Diagnostic]:
    written = workspace.program.signatures
    if all(atom.signature in written for atom in s.find(s.Pred, *body)):
        return ()
    return checks.check_names([s.Rule(None, tuple(body), at=body[0].at)], (), set(predicates(workspace)), closed=False)


def _rows(workspace: Workspace, body: Sequence[s.Node], columns: Sequence[str], found: set[tuple[str, ...]]) -> Rows:
    if not found:
        nothing = Rows(columns, ())
        nothing.warnings += _misspelt(workspace, body)
        nothing.warnings += check_strings(
            body, lambda atom: all(map(_is_flat, atom.args)) and _match(workspace, atom, ())
        )
        return nothing
    program, registry = workspace.program, Registry()
    types = {
        term.name: kind
        for literal in body
        for term, kind in checks.declared_types(literal, program.relations, registry)
        if isinstance(term, s.Var) and not getattr(literal, "sign", 0)
    }
    for atom in (literal for literal in body if isinstance(literal, s.Pred) and not literal.sign):
        for place, column in program.columns.optional.get(atom.signature, {}).items():
            types.setdefault(str(atom.args[place]), column.type)
    # Rows share most of their values, so each is read and ranked once.
    value = {text: read_value(text) for text in {text for row in found for text in row}}
    rank = {text: place for place, text in enumerate(sorted(value, key=lambda text: term_order(value[text])))}
    values = ([value[text] for text in row] for row in sorted(found, key=lambda row: [rank[text] for text in row]))
    return Rows(
        columns,
        (
            {name: types[name].to_python(v) if name in types else v for name, v in zip(columns, row, strict=True)}
            for row in values
        ),
    )


def as_facts(
    text: str, ask: Callable[[str], Rows], relations: Mapping[str, Relation], name: str
) -> tuple[list[Atom], Mapping[str, Relation]]:
    """The atoms that a pattern of one atom matches. Any other pattern gives its bindings, as facts of `name`."""
    match parse_query(Source("<query>", text)):
        case [s.Pred(sign=0) as atom] if not atom.named or any(r.name == atom.name for r in relations.values()):
            atom = Columns(relations).positional(atom)
            # A variable for each whole argument, since the pattern's own may be anonymous or nested.
            loose = [str(arg)[0] == "_" or str(arg) == NULL for arg in atom.args]
            whole = [f"{'_' * may_be_missing}Argument'{index}" for index, may_be_missing in enumerate(loose)]
            tests = [f"{variable} = {arg}" for variable, arg in zip(whole, atom.args, strict=True) if str(arg) != "_"]
            rows = ask(", ".join([str(atom.but(args=s.as_vars(whole, atom.at))), *tests]))
            atoms = [Atom(atom.name, *(_or_null(row[variable]) for variable in whole)) for row in rows]
            return atoms, {atom.signature: _as_queried(atom), **relations}
    rows = ask(text)
    name = name if IDENTIFIER.fullmatch(name) else "result"
    relation = Relation(name, tuple(Column(column, Type("any")) for column in rows.columns))
    return [Atom(name, *map(_or_null, row.values())) for row in rows], {relation.signature: relation}


def _or_null(value: object) -> object:
    return NULL if value is None else value


def _as_queried(atom: s.Pred) -> Relation:
    """A relation whose columns are named after the pattern's variables."""
    names = [str(arg) for arg in atom.args]
    headings = (
        name if isinstance(arg, s.Var) and name != "_" and names.count(name) == 1 else f"arg{place}"
        for place, (name, arg) in enumerate(zip(names, atom.args, strict=True), 1)
    )
    return Relation(atom.name, tuple(Column(heading, Type("any")) for heading in headings))


def _is_flat(term: s.Node) -> bool:
    return isinstance(term, s.Var) or all(isinstance(part, s.Num | s.Str | s.Fun) for part in s.find(s.Node, term))


def _match(workspace: Workspace, pattern: s.Pred, columns: Sequence[str]) -> set[tuple[str, ...]]:
    beliefs, terms = workspace.beliefs, [str(arg) for arg in pattern.args]
    given = [(index, terms[index]) for index, arg in enumerate(pattern.args) if not isinstance(arg, s.Var)]
    if len(given) == len(terms):
        return {()} if beliefs.holds(str(pattern)) else set()
    atoms = beliefs.atoms(pattern.signature)
    for _, text in given:
        atoms = [atom for atom in atoms if text in atom]
    places, present = [terms.index(name) for name in columns], workspace.program.columns.present(pattern)
    repeated = [
        (index, terms.index(text)) for index, text in enumerate(terms) if text in columns and index not in places
    ]
    return {
        tuple([args[place] for place in places])
        for _, args in map(split_atom, atoms)
        if all(args[index] == text for index, text in given)
        and all(args[one] == args[other] for one, other in repeated)
        and all(args[index] != NULL for index in present)
    }


def _accumulate(workspace: Workspace, rules: list[s.Rule], facts: list[str]) -> set[tuple[str, ...]] | None:
    """clasp takes only small weights, so a query with weights gets a network of its own, whose sums are exact."""
    if not any(aggregate.function not in ("", "#count") for aggregate in s.find(s.Aggregate, *rules)):
        return None
    program, solver = Program({"": Module(rules[0].at.source, list(rules))}, {}, None), Solver()
    if program.split.searched:
        return None
    try:
        beliefs = Beliefs(program, solver)
        beliefs.update(facts, [], [], StateOracle({}, None, {}), workspace.budget(len(facts)))
    finally:
        solver.stop()
    return {tuple(split_atom(row)[1]) for row in beliefs.stratified.true_atoms(derives(rules[0]))}


def _solve(workspace: Workspace, rules: list[s.Rule], mode: Mode) -> set[tuple[str, ...]]:
    beliefs, head = workspace.beliefs, rules[0].head
    assert isinstance(head, s.Pred)
    verbatim: list[s.Node] = [s.Declaration("#show", head.signature, at=head.at)]
    if mode == "believed":
        facts = [atom for signature in set().union(*map(reads, rules)) for atom in beliefs.atoms(signature)]
        if (rows := _accumulate(workspace, rules, facts)) is not None:
            return rows
    else:
        facts, rules = beliefs.search.facts(rules), [*beliefs.search.rules, *rules]
        verbatim += workspace.program.theories
    budget = workspace.budget(len(facts))
    compiled = compile_closed(rules, facts, verbatim)
    outcome = runs.solve(workspace.solver, compiled, budget, models=0, mode="auto" if mode == "believed" else mode)
    if not outcome.finished:
        raise budget.exceeded("time")
    return {tuple(split_atom(row)[1]) for model in outcome.models for row in model}
