"""Answer a query from the beliefs: read it, check it, and give its rows as Python values."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Literal

from engine.errors import Diagnostic, InputError, Location, Source
from engine.externals import builtins
from engine.externals.registry import Registry
from engine.history import matching
from engine.history.rows import Rows as Rows
from engine.history.workspace import Workspace
from engine.language import checks
from engine.language import syntax as s
from engine.language.binding import global_variables
from engine.language.columns import Columns
from engine.language.dependencies import reads
from engine.language.parser import parse_query
from engine.language.pitfalls import check_strings
from engine.language.program import Program, refuse
from engine.terms.schema import NULL, Column, Relation, Type
from engine.terms.values import IDENTIFIER, RESERVED, Atom, Value, read_value, term_order, write_value

Mode = Literal["believed", "cautious", "brave"]

_ROW = f"{RESERVED}row"
_NAME = r"(?!not\b)[a-z][A-Za-z0-9_]*"
_LEAF = re.compile(rf'([A-Z][A-Za-z0-9_]*|_)|([1-9][0-9]{{0,8}}|0)|({_NAME})|"([^"\\\0-\x1f\ud800-\udfff]*)"')
_PLAIN = re.compile(rf"({_NAME})(?:\(((?:{_LEAF.pattern})(?:, ?(?:{_LEAF.pattern}))*)\))?")


def predicates(workspace: Workspace) -> list[str]:
    return sorted(workspace.program.signatures.union(workspace.view.signatures()))


def query(workspace: Workspace, text: str, mode: Mode, params: Mapping[str, object] | None = None) -> Rows:
    if mode not in ("believed", "cautious", "brave"):
        raise InputError(f"unknown mode {mode!r}", hint="use believed, cautious or brave")
    if not isinstance(text, str):
        raise InputError(f"{text!r} is not a query", hint='write it as text, such as "valid(X)"')
    program = workspace.declarations
    if mode == "believed" and not params and (plain := _plain_atom(text, program)):
        columns = [arg.name for arg in plain.args if isinstance(arg, s.Var) and arg.name != "_"]
        tests = [
            s.compare(plain.args[n], "!=", s.Fun(NULL, at=plain.at), plain.at) for n in program.columns.present(plain)
        ]
        return _rows(workspace, [plain], columns, matching.match(workspace, (plain, *tests), columns))
    body = tuple(map(program.columns.positional, parse_query(Source("<query>", text))))
    body = _with_values(body, params, program) if params else body
    columns, at = global_variables(*body), body[0].at
    rules = program.prepare(s.Rule(s.Pred(_ROW, s.as_vars(columns, at), at=at), body, at=at))
    if call := next((call for call in s.find(s.External, *rules) if not builtins.find(call.name)), None):
        hint = "a query can use the built-in ones; derive this one's result with a rule, and query that"
        raise InputError(f"a query cannot call the external `&{call.name}`", call.at, hint)
    registry = Registry()
    refuse(error for rule in rules for error in program.check(rule, registry))

    searched = mode != "believed" and any(reads(rule) & workspace.beliefs.search.open for rule in rules)
    match rules:
        case [s.Rule(_, (s.Pred(sign=0) as atom, *implied) as whole)] if (
            not searched and all(map(_is_flat, atom.args)) and all(isinstance(test, s.Implied) for test in implied)
        ):
            found = matching.match(workspace, whole, columns)
        case _:
            found = matching.derive(workspace, rules, mode if searched else "believed")
    return _rows(workspace, body, columns, found)


def _with_values(body: Sequence[s.Node], params: Mapping[str, object], program: Program) -> tuple[s.Node, ...]:
    """The body with values in place of some variables. They become terms, and are never read as text of a query."""
    names, types = s.variables(*body), _types(body, program)
    if unknown := next((name for name in params if name not in names), None):
        raise InputError(
            f"the query has no variable {unknown!r}", hint=f"its variables are: {', '.join(names) or 'none'}"
        )
    texts = {name: write_value(types.get(name, Type("any")).from_python(value)) for name, value in params.items()}

    def fill(node: s.Node) -> s.Node:
        return (
            _as_term(read_value(texts[node.name]), node.at) if isinstance(node, s.Var) and node.name in texts else node
        )

    return tuple(s.rewrite(literal, fill) for literal in body)


def _as_term(value: Value, at: Location) -> s.Node:
    if isinstance(value, int | Fraction):
        return s.Num(value, isinstance(value, Fraction), at=at)
    if isinstance(value, Atom | tuple):
        name, args = (value.name, value.args) if isinstance(value, Atom) else ("", value)
        return s.Fun(name, tuple(_as_term(arg, at) for arg in args), at=at)
    return s.Str(value, at=at) if type(value) is str else s.Fun(write_value(value), at=at)


def _types(body: Sequence[s.Node], program: Program) -> dict[str, Type]:
    registry = Registry()
    return {
        term.name: kind
        for literal in sorted(body, key=lambda literal: not getattr(literal, "sign", 0))
        for term, kind in checks.declared_types(literal, program.relations, registry)
        if isinstance(term, s.Var)
    }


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
    unknown = {atom.signature for atom in s.find(s.Pred, *body)} - workspace.view.beliefs.keys()
    if not unknown or unknown <= workspace.program.signatures:
        return ()
    return checks.check_names([s.Rule(None, tuple(body), at=body[0].at)], (), set(predicates(workspace)), closed=False)


def _rows(workspace: Workspace, body: Sequence[s.Node], columns: Sequence[str], found: set[tuple[str, ...]]) -> Rows:
    if not found:
        nothing = Rows(columns, ())
        nothing.warnings += _misspelt(workspace, body)
        nothing.warnings += check_strings(
            body, lambda atom: all(map(_is_flat, atom.args)) and matching.match(workspace, (atom.but(sign=0),), ())
        )
        return nothing
    program = workspace.declarations
    types = _types([literal for literal in body if not getattr(literal, "sign", 0)], program)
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
