"""Facts, from files and from what a user types, as canonical atoms."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Callable, Iterator, Sequence

from engine.errors import Diagnostic, InputError, LimitError, Location, Source
from engine.language import syntax as s
from engine.language.columns import Columns
from engine.language.constants import Constants, is_decimal
from engine.language.parser import parse
from engine.language.pitfalls import check_hyphens
from engine.limits import Limits
from engine.terms.arithmetic import Refused, Undefined, calculate, operation_name
from engine.terms.numbers import read_number, write_number
from engine.terms.values import STRING, signature_of

# These match only inside a `Facts` run, which the grammar has already found to be well formed.
_FACT = re.compile(r'([a-z](?:[^."]++|"[^"]*+"|\.(?=[0-9]))*+)\.')
_UNTIDY = re.compile(r", |\.[0-9]*0[,)]")
_PARTS = re.compile(r'"[^"]*+"| +|-?[0-9]+\.[0-9]+')

_LEAF = r'(?:-?[1-9][0-9]{0,30}|0|(?!not\b)[a-z][A-Za-z0-9_]*|"[^"\\\n\0\ud800-\udfff]*")'
_CANONICAL = re.compile(rf"(?!not\b)[a-z][A-Za-z0-9_]*(?:\({_LEAF}(?:,{_LEAF})*\))?")

_HYPHENATED = re.compile(r"[a-z]\w*(?:-\w+)+")
_DATE = re.compile(r"\d\d?([-/])\d\d?\1\d{4}|\d{4}([-/])\d\d?\2\d\d?")

_BYTES_A_FACT = 1000


def _tidy(found: re.Match[str]) -> str:
    part = found[0]
    return part if part[0] == '"' else "" if part[0] == " " else write_number(read_number(part))


def signatures(atoms: Sequence[str]) -> set[str]:
    return set(map(signature_of, atoms))


def is_fact(statement: s.Node) -> bool:
    """Whether a statement gives atoms outright, perhaps through arithmetic, intervals and pools."""
    if isinstance(statement, s.Rule) and not statement.body and isinstance(statement.head, s.Pred | s.Pool):
        parts = s.find(s.Node, statement.head)
        return not any(isinstance(part, s.Var | s.Apply) or getattr(part, "sign", 0) for part in parts)
    return isinstance(statement, s.Facts)


class FactReader:
    """`by_key` gives the row that a fact with named columns stands for, if it knows better than the fact alone."""

    def __init__(
        self,
        constants: Constants,
        limits: Limits,
        columns: Columns | None = None,
        by_key: Callable[[s.Pred], str | None] | None = None,
    ) -> None:
        self._by_key = by_key
        self._constants = constants
        self._columns = columns or Columns({})
        self._limits = limits
        self.warnings: list[Diagnostic] = []
        self.slips: list[Diagnostic] = []
        """Warnings of typed facts, which are valid and likely not what was meant."""
        names = "|".join(map(re.escape, constants.values))
        self._constant = re.compile(rf"{STRING}|(?<=[(,])({names})(?=[,)])") if names else None

    def atoms(self, statement: s.Node) -> list[str]:
        if isinstance(statement, s.Rule):
            return [str(self._row(atom) if atom.named else atom) for atom in self._ground(statement)]
        assert isinstance(statement, s.Facts)
        text = statement.text
        if _UNTIDY.search(text):
            text = _PARTS.sub(_tidy, text) if '"' in text or re.search(r"\.[0-9]", text) else text.replace(" ", "")
        if self._constant and any(name in text for name in self._constants.values):
            text = self._constant.sub(lambda found: str(self._constants.values.get(found[1], found[0])), text)
        if '"' not in text and text.count(".") == text.count(")."):  # Then every dot ends a fact.
            return text.replace(".", " ").split()
        return _FACT.findall(text)

    def _ground(self, fact: s.Rule) -> Iterator[s.Pred]:
        assert fact.head
        return (atom for atom in self._values(self._constants.apply(fact.head)) if isinstance(atom, s.Pred))

    def _row(self, atom: s.Pred) -> str:
        known = self._by_key(atom) if self._by_key else None
        return known or str(self._columns.positional(s.Rule(atom, (), at=atom.at)).head)

    def locate(self, atom: str, statements: Sequence[s.Node]) -> Location | None:
        """Where a fact was written."""
        for statement in statements:
            if atom in (atoms := self.atoms(statement)):
                if not isinstance(statement, s.Facts):
                    return statement.at
                start, end = list(_FACT.finditer(statement.text))[atoms.index(atom)].span(1)
                return Location(statement.at.source, statement.at.start + start, statement.at.start + end)
        return None

    def typed(self, text: str) -> list[str]:
        """The atoms of a fact that a user typed, with or without its final dot."""
        if not self._constant and _CANONICAL.fullmatch(text):
            return [text]
        source = Source("<fact>", text if text.rstrip().endswith(".") else text.rstrip() + ".")
        if not text.strip():
            raise InputError("the fact is empty", hint="write an atom, such as `level(7,3)`")
        atoms = []
        for statement in parse(source):
            if not isinstance(statement, s.Node) or not is_fact(statement):
                raise _not_a_fact(statement, source)
            _refuse_unquoted(statement)
            self.slips += check_hyphens([statement])
            atoms += self.atoms(statement)
            if self.warnings:
                warning = self.warnings.pop()
                self.warnings.clear()
                written = warning.location.text if warning.location else ""
                quoted = _HYPHENATED.fullmatch(written) and f'if it is a name, put it in double quotes: "{written}"'
                raise InputError(warning.message, warning.location, quoted or "write the value itself")
        return atoms

    def _values(self, term: s.Node) -> Iterator[s.Node]:
        match term:
            case s.Pool(options):
                for option in options:
                    yield from self._values(option)
            case s.Fun(_, args) | s.Pred(_, args):
                yield from (term.but(args=values) for values in self._combinations(args, term.at))
            case s.Field(_, inner):
                yield from (term.but(term=value) for value in self._values(inner))
            case s.Operation(_, args):
                for values in self._combinations(args, term.at):
                    yield from self._results(term, values)
            case _:
                yield term

    def _combinations(self, terms: Sequence[s.Node], at: Location) -> Iterator[tuple[s.Node, ...]]:
        options = [list(self._values(term)) for term in terms]
        self._allow(math.prod(map(len, options)), at)
        return itertools.product(*options)

    def _results(self, term: s.Operation, values: tuple[s.Node, ...]) -> Iterator[s.Node]:
        numbers = [value.value for value in values if isinstance(value, s.Num)]
        decimal = any(map(is_decimal, values))
        try:
            if len(numbers) < len(values):
                raise Undefined(f"`{term.but(args=values)}` needs numbers")
            result = calculate(operation_name(term.op, len(values), decimal), *numbers)
        except Undefined as error:
            hint = "the fact is left out; correct it"
            self.warnings.append(Diagnostic(str(error), term.at, hint, severity="warning"))
            return
        except Refused as error:
            raise InputError(error.args[0], term.at, error.args[1]) from None
        if term.op != "..":
            yield s.Num(result, decimal, at=term.at)
            return
        first, last = map(int, numbers)
        self._allow(last - first, term.at)
        yield from (s.Num(number, at=term.at) for number in range(first, last + 1))

    def _allow(self, count: int, at: Location) -> None:
        if count * _BYTES_A_FACT > self._limits.memory_mb * 2**20:
            message = f"this stands for more facts than fit in the memory limit of {self._limits.memory_mb} MB"
            raise LimitError(message, at, "use a smaller interval, or raise the limit with --memory")


def _refuse_unquoted(statement: s.Node) -> None:
    """A date is valid arithmetic, and nobody who types one means that."""
    for term in s.find(s.Operation, statement):
        if _DATE.fullmatch(text := term.at.text):
            raise InputError(f"`{text}` is read as arithmetic", term.at, 'write a date as a string: "2025-01-31"')


def _not_a_fact(statement: object, source: Source) -> InputError:
    if isinstance(statement, s.Rule) and not statement.body and (var := next(s.find(s.Var, statement), None)):
        hint = f'a capital starts a variable; write `{var.name.lower()}` or `"{var.name}"`'
        if var.name == "_":
            hint = "give every value, or name the key of a keyed row and leave out the rest: `person(id: ann)`"
        return InputError(f"a fact cannot have the variable `{var.name}`", var.at, hint)
    at = statement.at if isinstance(statement, s.Node) else Location(source, 0, len(source.text))
    return InputError("this is not a fact", at, "a fact is one atom, such as `level(7,3)`; rules are loaded, not told")
