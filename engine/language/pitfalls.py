"""Warn of rules that are valid, and give another result than their author very likely means."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from engine.errors import Diagnostic, did_you_mean
from engine.language import syntax as s
from engine.language.binding import global_variables, is_positive
from engine.language.columns import Columns
from engine.language.concepts import template
from engine.terms.values import IDENTIFIER

_FUNCTIONS = {"min": 2, "max": 2, "abs": 1, "round": 2, "floor": 1, "ceil": 1, "sqrt": 1, "pow": 2}
"""Built-in externals under `math`, with the most inputs that each takes."""
_WORDS = re.compile(r'[(,]"([A-Za-z][A-Za-z0-9 _-]*)"(?=[,)])')
_HYPHENATED = re.compile(r"\d{3,}-\d{4,}|\d+(?:-\d\d+){2,}|\d{4}-\d\d")
"""A telephone number, a code, a date, or a span of years."""


def check_pitfalls(statements: Sequence[s.Node], written: Sequence[s.Rule], columns: Columns) -> list[Diagnostic]:
    """`written` has the rules of concepts too, but its constant arithmetic is already done."""
    found = [one for statement in statements for one in _as_typed(statement)]
    found += [one for statement in statements for one in _singletons(statement, columns)]
    found += [one for rule in written for one in _as_compiled(rule)]
    return list(dict.fromkeys(found))


@s.remembered
def _as_typed(statement: s.Node) -> list[Diagnostic]:
    return [*(_truncated(statement) if isinstance(statement, s.Rule) else ()), *check_hyphens([statement])]


@s.remembered
def _as_compiled(rule: s.Rule) -> list[Diagnostic]:
    return [*_uncalled(rule), *_merged(rule)]


def _warning(message: str, node: s.Node, hint: str) -> Diagnostic:
    return Diagnostic(message, node.at, hint, severity="warning")


def _uncalled(rule: s.Rule) -> Iterator[Diagnostic]:
    for user in s.find(s.Node, *rule.body):
        if isinstance(user, s.Comparison | s.Operation):
            for term in user.children():
                if isinstance(term, s.Fun) and 0 < len(term.args) <= _FUNCTIONS.get(term.name, 0):
                    message = f"`{term.at.text}` is a term, and is not worked out"
                    yield _warning(message, term, f"for its value, write `@math.{term.at.text}`")


def _truncated(rule: s.Rule) -> Iterator[Diagnostic]:
    for term in s.find(s.Operation, rule):
        match term:
            case s.Operation("/", (s.Num(int(top), False), s.Num(int(bottom), False))) if 0 < top < bottom:
                message = f"`{top}/{bottom}` is 0, since a division of whole numbers drops the remainder"
                yield _warning(message, term, f"for the fraction, write `{top}.0/{bottom}`")


def check_hyphens(statements: Iterable[s.Node]) -> list[Diagnostic]:
    atoms = (node for node in s.find(s.Node, *statements) if isinstance(node, s.Pred | s.Field))
    return [
        _warning(f"`{term.at.text}` is read as a subtraction", term, f'if it is text, write "{term.at.text}"')
        for atom in atoms
        for term in atom.children()
        if isinstance(term, s.Operation) and _HYPHENATED.fullmatch(term.at.text)
    ]


def _singletons(statement: s.Node, columns: Columns) -> Iterator[Diagnostic]:
    """A name says more than `_` in an optional column, in an atom that is counted, and in a directive's atom."""
    if not isinstance(statement, s.Rule | s.Concept):
        return
    uses = list(s.find(s.Var, statement))
    if isinstance(statement, s.Concept):
        uses += s.find(s.Var, *map(template, s.find(s.Str, statement)))
    counts = Counter(var.name for var in uses)
    once = [var for var in uses if counts[var.name] == 1 and var.name[0] != "_" and var.at.text == var.name]
    if not once or any(s.find(s.Theory, statement)):
        return
    needed = [atom.args[place] for atom in s.find(s.Pred, statement) for place in columns.present(atom)]
    needed += (element.literal for element in s.find(s.Element, statement) if element.literal)
    needed += (action.atom for action in s.find(s.Action, statement) if action.atom)
    needed += (ask.variable for ask in s.find(s.Ask, statement))
    for var in once:
        if var.name not in s.variables(*needed):
            hint = did_you_mean(var.name, counts.keys() - {var.name})
            if hint or statement.head:  # A constraint shows its variables when it is violated.
                hint = hint or f"if it may be anything, write `_` or `_{var.name}`"
                yield _warning(f"the variable `{var.name}` occurs only once", var, hint)


def check_strings(body: Iterable[s.Node], matches: Callable[[s.Pred], object]) -> Iterator[Diagnostic]:
    """For a query without a row: an atom with a string such as `"oslo"`, where the constant would match."""
    for atom in body:
        if isinstance(atom, s.Pred) and not atom.sign and (spelt := _with_constants(atom)) != atom and matches(spelt):
            yield _warning("a string does not match the constant of the same name", atom, f"write `{spelt}`")


def _with_constants(atom: s.Pred) -> s.Pred:
    return atom.map(lambda a: s.Fun(a.value, at=a.at) if isinstance(a, s.Str) and IDENTIFIER.fullmatch(a.value) else a)


def _merged(rule: s.Rule) -> Iterator[Diagnostic]:
    for total in s.find(s.Aggregate, *rule.body):
        for element in total.elements if total.function.startswith("#sum") else ():
            match element.terms:
                case [s.Var(weight)] if weight not in (outer := global_variables(rule)):
                    rows = [atom for atom in element.condition if is_positive(atom) and weight in s.variables(atom)]
                    if any(var.name not in (weight, *outer) for var in s.find(s.Var, *rows)):
                        hint = f"add what tells the rows apart: `#sum {{ {weight}, Id : ... }}`"
                        yield _warning(f"equal values of `{weight}` count once in this sum", element, hint)


def check_spellings(rules: Sequence[s.Rule], facts: Sequence[str], file: str) -> Iterator[Diagnostic]:
    """Where a rule says `meals` of a relation, and the cells of a data file say `Meals`, which is a string."""
    filled = {fact.partition("(")[0] for fact in facts}
    readers = [rule for rule in rules if any(atom.name in filled for atom in s.find(s.Pred, *rule.body))]
    bodies = [literal for rule in readers for literal in rule.body]
    names = {term.name: term for term in s.find(s.Fun, *bodies) if term.name and not term.args}
    if not names:
        return
    text = "".join(facts)
    for cell in sorted(set(_WORDS.findall(text))):
        name = re.sub("[ -]", "_", cell.lower())
        if name in names and not re.search(rf"[(,]{name}[,)]", text):
            hint = f'write "{cell}", or declare the column as an `enum`, which ignores letter case'
            yield _warning(f'`{name}` does not match the "{cell}" of {file}', names.pop(name), hint)
