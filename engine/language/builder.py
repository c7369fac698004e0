"""Turn lark's parse tree into syntax nodes. One method for each rule of the grammar."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from typing import Any, cast, get_args

from lark import Token, Tree

from engine.errors import InputError, Location, Source, did_you_mean
from engine.language import syntax as s
from engine.language.sentences import Sentence
from engine.limits import MAX_DEPTH
from engine.terms.numbers import read_number, write_number
from engine.terms.schema import NULL, Column, Relation, Type, TypeName
from engine.terms.values import RESERVED, write_string

_TYPES = [name for name in get_args(TypeName) if name != "any"]
_NESTING = {"function", "call", "tuple", "absolute", "binary", "unary", "concept"}
_SPELLINGS = {"==": "=", "<>": "!="}
_ESCAPE = re.compile(r"(?:\\u[0-9A-Fa-f]{4})+|\\.")
_SIGNATURE = re.compile(r"(-?)\s*([_']*[a-z][\w']*)\s*/\s*(\d+)")


def _either(options: Sequence[s.Node], at: Location) -> s.Node:
    return options[0] if len(options) == 1 else s.Pool(tuple(options), at=at)


def _tokens(children: Sequence[Any], kind: str) -> list[str]:
    return [str(child) for child in children if isinstance(child, Token) and child.type == kind]


def _nodes(children: Sequence[Any]) -> tuple[s.Node, ...]:
    return tuple(child for child in children if isinstance(child, s.Node))


def _sign(children: Sequence[Any], at: Location) -> int:
    if (sign := len(_tokens(children, "NOT"))) > 2:
        raise InputError("`not` may stand at most twice before a literal", at, "three of them mean the same as one")
    return sign


def _atom(term: s.Node, at: Location, sign: int = 0) -> s.Node:
    if isinstance(term, s.Pool) and len({getattr(option, "name", None) for option in term.options}) == 1:
        return s.Pool(tuple(_atom(option, at, sign) for option in term.options), at=at)
    if isinstance(term, s.Fun) and term.name.lstrip("-")[:1] not in ("", "#"):
        return s.Pred(term.name, term.args, sign=sign, at=at)
    hint = "an atom is a lower-case name with optional arguments, such as `owner(alice)`; or compare it, as in `X > 0`"
    raise InputError(f"`{term.at.text}` is not an atom", term.at, hint)


def _negated(term: s.Node, at: Location) -> s.Node:
    match term:
        case s.Num(value):
            return term.but(value=-value, at=at)
        case s.Fun(name) if not name.startswith("#"):
            return term.but(name=name[1:] if name.startswith("-") else f"-{name}", at=at)
        case s.Pool(options):
            return s.Pool(tuple(_negated(option, at) for option in options), at=at)
    return s.Operation("-", (term,), at=at)


def _refuse_repeats(columns: Sequence[tuple[str, Location]], hint: str) -> None:
    seen = set()
    for name, at in columns:
        if name in seen:
            raise InputError(f"two columns are named `{name}`", at, hint)
        seen.add(name)


def _refuse_stray_fields(roots: Sequence[Any]) -> None:
    for node in s.find(s.Node, *_nodes(roots)):
        if not isinstance(node, s.Pred) and (field := next((c for c in node.children() if type(c) is s.Field), None)):
            raise InputError("only an atom can name its columns", field.at, f"remove `{field.name}:`")


class Builder:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._has_fields = False

    def build(self, tree: Tree[Token], depth: int = 0) -> Any:
        meta = tree.meta
        at = Location(self._source, 0, 0) if meta.empty else Location(self._source, meta.start_pos, meta.end_pos)
        depth += tree.data in _NESTING
        if depth > MAX_DEPTH + 1:
            raise InputError(f"this nests more than {MAX_DEPTH} deep", at, "split it over several rules or facts")
        children = []
        for child in tree.children:  # A loop, where a comprehension would spend a second stack frame on each level.
            children.append(self.build(child, depth) if isinstance(child, Tree) else child)
        method: Callable[..., Any] = getattr(self, f"_{tree.data}", self._sequence)
        return method(at, *children)

    def _where(self, token: Token) -> Location:
        return Location(self._source, token.start_pos or 0, token.end_pos or 0)

    def _sequence(self, at: Location, *children: Any) -> tuple[Any, ...]:
        return children

    def _start(self, at: Location, *statements: Any) -> list[Any]:
        items = [item for statement in statements for item in (statement if type(statement) is list else [statement])]
        _refuse_stray_fields(items if self._has_fields else ())
        return items

    def _query(self, at: Location, body: tuple[s.Node, ...]) -> tuple[s.Node, ...]:
        _refuse_stray_fields(body if self._has_fields else ())
        return body

    # Terms

    def _number(self, at: Location, text: Token) -> s.Num:
        try:
            value = int(text, 0) if text[:2] in ("0x", "0o", "0b") else read_number(text)
            write_number(value)
        except InputError as error:
            raise InputError(error.message, at, "write another number") from None
        return s.Num(value, "." in text or "r" in text, at=at)

    def _string(self, at: Location, text: Token) -> s.Str:
        def unescape(found: re.Match[str]) -> str:
            try:
                return str(json.loads(f'"{found[0]}"'))
            except ValueError:
                where = Location(self._source, at.start + 1 + found.start(), at.start + 1 + found.end())
                hint = r"write `\\` for a backslash; the escapes are \" \\ \n \t \r and \uXXXX"
                raise InputError(f"unknown escape `{found[0]}`", where, hint) from None

        value = _ESCAPE.sub(unescape, text[1:-1])
        try:
            write_string(value)
        except InputError as error:
            raise InputError(error.message, at, "remove it from the string") from None
        return s.Str(value, at=at)

    def _variable(self, at: Location, name: Token) -> s.Var:
        if name.startswith(s.FRESH):
            raise InputError(f"variables that start with `{s.FRESH}` are reserved", at, "rename it")
        return s.Var(str(name), at=at)

    def _extreme(self, at: Location, name: Token) -> s.Fun:
        return s.Fun(name[:4], at=at)

    def _function(self, at: Location, name: Token, arguments: Sequence[tuple[s.Node, ...]] = ((),)) -> s.Node:
        if name.startswith(RESERVED):
            raise InputError(f"names that start with `{RESERVED}` are reserved", at, "rename it")
        return _either([s.Fun(str(name), args, at=at) for args in arguments], at)

    def _field(self, at: Location, name: Token, term: s.Node) -> s.Node:
        self._has_fields = True
        return s.Field(str(name), term, at=at)

    def _argument_list(self, at: Location, *args: s.Node) -> tuple[s.Node, ...]:
        if fields := [arg for arg in args if isinstance(arg, s.Field)]:
            if plain := next((arg for arg in args if not isinstance(arg, s.Field)), None):
                hint = f"name all of the columns or none: `column: {plain.at.text}`"
                raise InputError("this argument does not name its column, and another does", plain.at, hint)
            _refuse_repeats([(field.name, field.at) for field in fields], "remove one")
        return args

    def _call(self, at: Location, name: Token, arguments: Sequence[tuple[s.Node, ...]] = ((),)) -> s.Node:
        return _either([s.Apply(name[1:], args, at=at) for args in arguments], at)

    def _tuple(self, at: Location, *options: tuple[Any, ...]) -> s.Node:
        def build(parts: tuple[Any, ...]) -> s.Node:
            terms = _nodes(parts)
            return terms[0].but(at=at) if len(terms) == len(parts) == 1 else s.Fun("", terms, at=at)

        return _either([build(parts) for parts in options], at)

    def _absolute(self, at: Location, *terms: s.Node) -> s.Node:
        return s.Operation("|", (_either(terms, at),), at=at)

    def _unary(self, at: Location, op: Token, term: s.Node) -> s.Node:
        return _negated(term, at) if op == "-" else s.Operation(str(op), (term,), at=at)

    def _binary(self, at: Location, left: s.Node, op: Token, right: s.Node) -> s.Node:
        return s.Operation(str(op), (left, right), at=at)

    # Literals

    def _literal(self, at: Location, *children: Any) -> s.Node:
        terms, sign = _nodes(children), _sign(children, at)
        ops = tuple(_SPELLINGS.get(op, op) for op in _tokens(children, "COMPARE"))
        return s.Comparison(terms, ops, sign=sign, at=at) if ops else _atom(terms[0], at, sign)

    def _boolean(self, at: Location, *children: Token) -> s.Node:
        return s.Boolean(children[-1] == "#true", sign=_sign(children, at), at=at)

    def _external(self, at: Location, *children: Any) -> s.Node:
        sign = _sign(children, at)
        name, inputs, *outputs = children[sign:]
        return s.External(name[1:], inputs, outputs[0] if outputs else (), sign=sign, at=at)

    def _conditional(self, at: Location, literal: s.Node, condition: tuple[s.Node, ...]) -> s.Node:
        return s.Element(None, literal, condition, at=at)

    def _set(self, at: Location, *items: s.Node) -> tuple[s.Node, ...]:
        return tuple(item if isinstance(item, s.Element) else s.Element(None, item, (), at=item.at) for item in items)

    def _element(self, at: Location, *parts: tuple[s.Node, ...]) -> s.Node:
        terms, condition = ((), parts[0]) if at.text.startswith(":") else (*parts, ())[:2]
        return s.Element(terms, None, condition, at=at)

    def _head_element(self, at: Location, terms: Any, literal: s.Node, condition: Any = ()) -> s.Node:
        return s.Element(terms, literal, condition, at=at)

    def _aggregate(self, at: Location, *children: Any) -> s.Node:
        middle = next(index for index, child in enumerate(children) if type(child) is tuple)
        guards = []
        for side, on_left in ((children[:middle], True), (children[middle + 1 :], False)):
            op = next((_SPELLINGS.get(op, op) for op in _tokens(side, "COMPARE")), "<=")
            guards += [s.Guard(s.MIRRORED[op] if on_left else op, term, at=term.at) for term in _nodes(side)]
        function = "".join(_tokens(children, "FUNCTION"))
        return s.Aggregate(function, children[middle], tuple(guards), sign=_sign(children, at), at=at)

    def _head_aggregate(self, at: Location, *children: Any) -> s.Node:
        if "#avg" in _tokens(children, "FUNCTION"):
            raise InputError("`#avg` cannot stand in a head", at, "test it in a constraint: `:- #avg { ... } > 5.`")
        return self._aggregate(at, *children)

    def _theory_element(self, at: Location, condition: tuple[s.Node, ...] = ()) -> list[str]:
        return [pred.signature for pred in s.find(s.Pred, *condition)]

    def _theory(self, at: Location, *children: Any) -> s.Node:
        return s.Theory(at.text, tuple(name for child in children if type(child) is list for name in child), at=at)

    # Rules

    def _facts(self, at: Location, text: Token) -> s.Node:
        return s.Facts(text.value, at=at)

    def _disjunction(self, at: Location, *options: s.Node) -> s.Node:
        return (
            options[0] if len(options) == 1 and not isinstance(options[0], s.Element) else s.Disjunction(options, at=at)
        )

    def _rule(self, at: Location, head: s.Node, body: tuple[s.Node, ...] | None = None) -> s.Node:
        return s.Rule(head, body or (), at=at)

    def _constraint(self, at: Location, body: tuple[s.Node, ...] | None) -> s.Node:
        return s.Rule(None, body or (), at=at)

    # Relations

    def _type(self, at: Location, name: Token, *options: Token) -> Type:
        if name not in _TYPES:
            hint = did_you_mean(name, _TYPES) or f"the types are {', '.join(_TYPES)}"
            raise InputError(f"unknown type `{name}`", self._where(name), hint)
        if bool(options) != (name == "enum"):
            raise InputError("an enum, and no other type, lists its options", at, "write it as `enum(low, high)`")
        return Type(cast(TypeName, str(name)), tuple(dict.fromkeys(map(str, options))))

    def _column(self, at: Location, name: Token, kind: Type, optional: Token | None) -> tuple[Token, Type]:
        if optional and kind.name == "row":
            raise InputError("every row has a number", self._where(optional), "remove the `?`")
        if optional and NULL in kind.options:
            raise InputError("`null` is the missing value of an optional column", at, "remove it from the options")
        return name, Type(kind.name, kind.options, optional is not None)

    def _relation(self, at: Location, name: Token, *rest: Any) -> Relation:
        *columns, key, is_open = rest
        names = [str(column) for column, _ in columns]
        _refuse_repeats([(column, self._where(column)) for column, _ in columns], "rename one")
        for column in key or ():
            if column not in names:
                hint = did_you_mean(column, names) or f"the columns are {', '.join(names)}"
                raise InputError(f"`{name}` has no column `{column}`", self._where(column), hint)
        positions = None if key is None else tuple(sorted({names.index(column) for column in key}))
        typed = tuple(Column(str(column), kind) for column, kind in columns)
        return Relation(str(name), typed, positions, is_open is not None, at)

    def _header(self, at: Location, name: Token, *headings: tuple[Token, Token | None]) -> s.Node:
        _refuse_repeats([(column, self._where(column)) for column, _ in headings], "rename one")
        optional = tuple(str(column) for column, mark in headings if mark)
        return s.Header(str(name), tuple(str(column) for column, _ in headings), optional, at=at)

    def _sentence(self, at: Location, term: s.Node, text: s.Str, denial: s.Str | None) -> s.Node:
        if not isinstance(atom := _atom(term, term.at), s.Pred):
            raise InputError("a sentence is about one atom", term.at, "separate its arguments with commas")
        return Sentence(atom, text, denial, at=at)

    # Concepts

    def _concept(self, at: Location, head: s.Node, *steps: s.Node) -> s.Node:
        atom = _atom(head, head.at)
        if not isinstance(atom, s.Pred):
            raise InputError("a concept has one head", head.at, "separate its arguments with commas")
        return s.Concept(atom, steps, at=at)

    def _require(self, at: Location, body: tuple[s.Node, ...]) -> s.Node:
        return s.ConceptStep("require", body, at=at)

    def _ensure(self, at: Location, body: tuple[s.Node, ...], reason: s.Node | None) -> s.Node:
        return s.ConceptStep("ensure", body, reason, at=at)

    def _let(self, at: Location, body: tuple[s.Node, ...]) -> s.Node:
        for literal in body:
            ops = literal.ops if isinstance(literal, s.Comparison) else [g.op for g in getattr(literal, "guards", ())]
            if list(ops) != ["="] or not isinstance(literal, s.Literal) or literal.sign:
                raise InputError("`let` names a value", literal.at, "write `let X = ...`, or `require` for a test")
        return s.ConceptStep("let", body, at=at)

    def _ask(self, at: Location, variable: s.Var, kind: Type, prompt: s.Node, role: Any, sample: Any) -> s.Node:
        if kind.name in ("datetime", "row"):
            raise InputError(f"a model cannot be asked for a `{kind}`", at, "ask for a `date`, an `int` or `text`")
        return s.Ask(variable, kind, prompt, role, sample, at=at)

    def _ask_rows(self, at: Location, each: object, row: s.Node, prompt: s.Node, *rest: Any) -> s.Node:
        atom = _atom(row, row.at)
        if not isinstance(atom, s.Pred) or not atom.args:
            hint = "write `ask X: TYPE from ...`, or name a declared relation: `ask person(Name, Age) from ...`"
            raise InputError("`ask` needs a typed variable, or one atom with arguments", row.at, hint)
        if rest[0] and not each:
            raise InputError("a text may state any number of rows", row.at, f"write `ask each {row.at.text}`")
        return s.AskRows(atom, bool(each), prompt, *rest, at=at)

    # Directives

    def _declaration(self, at: Location, kind: str, term: s.Node) -> s.Node | None:
        found = _SIGNATURE.fullmatch(term.at.text)
        return s.Declaration(kind, f"{found[1]}{found[2]}/{found[3]}", at=at) if found else None

    def _directive(self, at: Location, kind: str, atom: s.Node | None, terms: Sequence[s.Node], body: Any) -> s.Rule:
        return s.Rule(s.Action(kind, atom and _atom(atom, atom.at), tuple(terms), at=at), body or (), at=at)

    def _show(self, at: Location, term: s.Node | None = None, *body: Any) -> s.Node:
        if term is None:
            return s.Declaration("#show", "", at=at)
        declaration = None if body else self._declaration(at, "#show", term)
        return declaration or self._directive(at, "#show", None, [term], body and body[0])

    def _project(self, at: Location, term: s.Node, body: Any = None) -> s.Node:
        return self._declaration(at, "#project", term) or self._directive(at, "#project", term, [], body)

    def _defined(self, at: Location, term: s.Node) -> s.Node:
        if not (declaration := self._declaration(at, "#defined", term)):
            raise InputError("`#defined` takes a signature", term.at, "write it as `#defined name/2.`")
        return declaration

    def _input(self, at: Location, atom: s.Node, body: Any, value: s.Node | None) -> s.Node:
        return self._directive(at, "#external", atom, [value or s.Fun("false", at=at)], body)

    def _weight(self, at: Location, weight: s.Node, priority: s.Node | None, *terms: s.Node) -> tuple[s.Node, ...]:
        return (weight, priority or s.Num(0, at=at), *terms)

    def _weak(self, at: Location, body: Any, weight: tuple[s.Node, ...]) -> s.Node:
        return self._directive(at, ":~", None, weight, body)

    def _optimise(self, at: Location, kind: Token, *costs: tuple[Any, ...]) -> list[s.Node]:
        rules: list[s.Node] = []
        for (weight, *terms), *condition in costs:
            signed = _negated(weight, weight.at) if kind.startswith("#max") else weight
            rules.append(self._directive(at, ":~", None, [signed, *terms], condition and condition[0]))
        return rules

    def _heuristic(self, at: Location, atom: s.Node, body: Any, weight: tuple[s.Node, ...]) -> s.Node:
        if len(weight) != 3:
            raise InputError("`#heuristic` takes a weight and a modifier", at, "end it with `[1, sign]` or the like")
        return self._directive(at, "#heuristic", atom, weight, body)

    def _edge(self, at: Location, pairs: Sequence[tuple[s.Node, ...]], body: Any) -> list[s.Node]:
        if any(len(pair) != 2 for pair in pairs):
            raise InputError("an edge has two ends", at, "write it as `#edge (X, Y) : link(X, Y).`")
        return [self._directive(at, "#edge", None, pair, body) for pair in pairs]

    def _const(self, at: Location, name: Token, value: s.Node, mode: Token | None) -> s.Node:
        if mode is not None and mode not in ("default", "override"):
            raise InputError(f"unknown mode `{mode}`", self._where(mode), "write `[default]` or `[override]`")
        return s.Const(str(name), value, mode == "override", at=at)

    def _include(self, at: Location, path: s.Str | Token) -> s.Node:
        return s.Include(str(path), True, at=at) if isinstance(path, Token) else s.Include(path.value, False, at=at)

    def _part(self, at: Location, name: Token, *parameters: Token) -> s.Node:
        return s.Part(str(name), tuple(map(str, parameters)), at=at)

    def _theory_definition(self, at: Location, name: Token) -> s.Node:
        return s.TheoryDefinition(at=at)
