"""Read a test file."""

from __future__ import annotations

import functools
import re
from pathlib import Path
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from engine.errors import InputError, Location, Source, did_you_mean
from engine.history.queries import Mode
from engine.language import syntax as s
from engine.language.facts import is_fact
from engine.language.parser import parse_query
from engine.limits import Limits
from engine.resources import resource
from engine.tables.text import read_text
from engine.testing.cases import Answer, Case, Constant, Edit, Expect, Load, Refusal, Reply, Retract, Stage, Tell

_SETUP = ["load", "const", "given", "answer"]
_STEPS = ["tell", "retract", "expect"]
_MODES: dict[str, Mode] = {"": "believed", "always": "cautious", "possibly": "brave"}
_WANTED = {
    "STRING": "a text in double quotes",
    "CALLS": "an external atom",
    "PHRASE": "an atom or a value",
    "NAME": "a lower-case name",
    "_WITH": "`with`",
    "DOT": "`.`",
    "EQUAL": "`=`",
    "LBRACE": "`{`",
}


@functools.cache
def _parser() -> Lark:
    return Lark(resource("grammar/tests.lark").read_text(encoding="utf-8"), parser="lalr", propagate_positions=True)


def read_cases(path: Path, limits: Limits) -> list[Case]:
    return _Reader(path, Source(str(path), read_text(path, limits))).cases()


class _Reader:
    def __init__(self, path: Path, source: Source) -> None:
        self._path = path
        self._source = source

    def cases(self) -> list[Case]:
        try:
            statements: list[Any] = _parser().parse(self._source.text).children
        except UnexpectedInput as error:
            raise self._syntax_error(error) from None
        beside = self._path.with_suffix(".lp")
        setup: list[Edit] = [Load(Location(self._source, 0, 0), [beside])] if beside.is_file() else []
        cases: dict[str, Case] = {}
        for statement in statements:
            if statement.data == "test":
                case = self._case(statement, setup)
                if cases.setdefault(case.name, case) is not case:
                    raise InputError("an earlier test has this name", case.at, "rename one of them")
                continue
            edit = self._edit(statement)
            if cases:
                raise InputError("this follows a test", edit.at, "move it above the first test, or into a test")
            setup.append(edit)
        return list(cases.values())

    def _case(self, test: Tree[Any], setup: list[Edit]) -> Case:
        title, *statements = test.children
        stages = [Stage(list(setup))]
        for statement in statements:
            stage, at = stages[-1], self._at(statement)
            checked = bool(stage.refusal or stage.expectations)
            starting = len(stages) == 1 and not checked
            if statement.data == "expect":
                mode, phrase = statement.children
                stage.expectations.append(Expect(at, _expected(self._body(phrase)), _MODES[str(mode or "")]))
            elif statement.data == "refusal":
                if checked:
                    raise InputError("no change is here to refuse", at, "put it directly after a `tell` or `retract`")
                (words,) = statement.children
                stage.refusal = Refusal(at, self._text(words) if words else None)
            elif statement.data == "given" and not starting:
                raise InputError("`given` sets up the start of a test", at, "move it up, or write `tell`")
            elif checked or (starting and statement.data in _STEPS):
                stages.append(Stage([self._edit(statement)]))
            else:
                stage.edits.append(self._edit(statement))
        if not (stages[-1].refusal or stages[-1].expectations):
            raise InputError("this test does not end with an `expect`", self._at(title), "say what should hold")
        return Case(self._at(title), self._text(title), stages)

    def _edit(self, statement: Tree[Any]) -> Edit:
        at = self._at(statement)
        match statement.data, statement.children:
            case "load", names:
                return Load(at, [self._path.parent / self._text(name) for name in names])
            case "const", [name, phrase]:
                if len(values := self._terms(phrase)) != 1:
                    raise InputError("a constant has one value", self._at(phrase), "write one term: `const n = 5.`")
                return Constant(at, str(name), values[0].at.text)
            case "reply", [words, phrase]:
                return Reply(at, self._text(words), self._terms(phrase))
            case "answer", [phrase]:
                return Answer(at, [_scripted_external(literal) for literal in self._body(phrase)])
        facts = self._body(statement.children[0])
        for fact in facts:
            if not is_fact(s.Rule(fact, (), at=at)):
                raise InputError("this is not a fact", fact.at, "write an atom without `not` or variables")
        return Retract(at, facts) if statement.data == "retract" else Tell(at, facts)

    def _at(self, part: Any) -> Location:
        span = part if isinstance(part, Token) else part.meta
        return Location(self._source, span.start_pos or 0, span.end_pos or 0)

    def _body(self, phrase: Any, before: str = "", after: str = "") -> tuple[s.Node, ...]:
        """Read a phrase as a rule body. Nodes and errors point into the test file."""
        span = self._at(phrase)

        def moved(at: Location) -> Location:
            start, end = (min(max(span.start + offset - len(before), span.start), span.end) for offset in at[1:])
            return Location(self._source, start, end)

        try:
            body = parse_query(Source(span.file, before + span.text + after))
        except InputError as error:
            raise InputError(error.message, moved(error.location) if error.location else span, error.hint) from None
        return tuple(s.rewrite(literal, lambda node: node.but(at=moved(node.at))) for literal in body)

    def _terms(self, phrase: Any) -> tuple[s.Node, ...]:
        match self._body(phrase, "terms(", "\n)"):
            case [s.Pred(_, terms)]:
                return _without_variables(terms)
        raise InputError("this is not a value", self._at(phrase), "write terms, with commas between them")

    def _text(self, string: Any) -> str:
        (term,) = self._terms(string)
        assert isinstance(term, s.Str)
        return term.value

    def _syntax_error(self, error: UnexpectedInput) -> InputError:
        text, position = self._source.text, error.pos_in_stream or 0
        expected = set(error.interactive_parser.accepts())  # type: ignore[no-untyped-call]
        wanted = " or ".join(shown for name, shown in _WANTED.items() if name in expected)
        if isinstance(error, UnexpectedToken) and error.token.type == "$END":
            at = self._at(error.token)
            if "DOT" in expected:
                return InputError("this statement has no final `.`", at, "add `.`")
            return InputError("the file ends too early", at, f"expected {wanted or '`}`'}")
        word = re.compile(r"\w+|.", re.DOTALL).findall(text, position, position + 40)[0]
        at = Location(self._source, position, position + len(word))
        if "_LOAD" not in expected:
            return InputError(f"unexpected `{word}`", at, f"expected {wanted}")
        if word in _STEPS:
            return InputError(f"`{word}` stands outside a test", at, 'put it inside `test "name" { ... }`')
        if word == "test":
            return InputError("a test cannot stand inside another", at, "close the one above with `}`")
        words = [*_SETUP, *(["test"] if "_TEST" in expected else _STEPS)]
        hint = did_you_mean(word, words) or f"start it with one of: {', '.join(words)}"
        return InputError(f"`{word}` does not start a statement of a test file", at, hint)


def _without_variables(terms: tuple[s.Node, ...]) -> tuple[s.Node, ...]:
    if variable := next(s.find(s.Var, *terms), None):
        hint = f'write a value, such as `{variable.name.lower()}` or `"{variable.name}"`'
        raise InputError(f"`{variable.name}` is a variable", variable.at, hint if variable.name != "_" else None)
    return terms


def _expected(body: tuple[s.Node, ...]) -> tuple[s.Node, ...]:
    """`given p(1;2)` tells both, so `expect p(1;2)` would be misread, and pass with one of them."""
    for part in s.find(s.Node, *(literal for literal in body if isinstance(literal, s.Pred | s.Pool))):
        if isinstance(part, s.Pool) or (isinstance(part, s.Operation) and part.op == ".."):
            raise InputError("a pool or an interval would pass on any one value", part.at, "list the atoms one by one")
    return body


def _scripted_external(literal: s.Node) -> s.External:
    if not isinstance(literal, s.External) or literal.sign > 1:
        raise InputError("this is not an external atom", literal.at, "write `&name[inputs](outputs)`")
    _without_variables(tuple(term for term in literal.inputs if str(term) != "_"))
    if not literal.sign:
        _without_variables(literal.outputs)
    elif any(str(term) != "_" for term in literal.outputs):
        raise InputError("`not` says that there is no answer at all", literal.at, "write `_` for each output")
    return literal
