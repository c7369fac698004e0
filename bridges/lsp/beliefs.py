"""What a ledger believes about the rules in an editor. The ledger is only read, and no call is made."""

from __future__ import annotations

import contextlib
import functools
import heapq
import itertools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from bridges.lsp.document import Document, Statement
from bridges.lsp.project import Register, header_of
from engine import Atom, Graph, InputError, Limits
from engine.errors import Source
from engine.language import syntax as s
from engine.language.parser import parse, parse_query
from engine.tables.suffixes import is_data_file

Question = Literal["why", "why_not"]

_LIMITS = Limits(seconds=10)
_SHOWN = 5
_OFFERED = 3
_CANDIDATES = 50
_MAX_CHANGES = 200


def has_support(statement: Statement) -> bool:
    """Whether it is a rule that derives atoms."""
    is_rule = not statement.lead.startswith("#") and any(token.text in (":-", "{") for token in statement.code)
    return bool(statement.defined) and (is_rule or statement.lead == "#concept")


def _beliefs(count: int) -> str:
    return f"{count:,} belief{'s' * (count != 1)}"


def _words(statement: Statement) -> tuple[str, ...]:
    return tuple(token.text for token in statement.code)


class Beliefs:
    """One revision of a branch."""

    def __init__(self, db: Path, branch: str = "main", register: Register = lambda _: None) -> None:
        self._graph = Graph(db, branch=branch, read_only=True, replay=True, limits=_LIMITS)
        self._branch = branch
        self._db, self._folder, self._file = db, db.resolve().parent, db.stat()
        self._supports: dict[str, str] = {}
        register(self._graph)

    def close(self) -> None:
        self._graph.close()

    def is_current(self) -> bool:
        if not (self._db.exists() and os.path.samestat(self._file, self._db.stat())):
            return False
        return self._graph.branches().get(self._branch) == self._graph.revision

    @functools.cached_property
    def _rules(self) -> dict[str, set[tuple[str, ...]]]:
        """The statements of each file, by its real path."""
        return {
            os.path.realpath(self._folder / name): set(map(_words, Document(name, text).statements))
            for name, text in self._graph.rules.items()
        }

    @functools.cached_property
    def files(self) -> list[str]:
        """The real paths of the rule files that were loaded."""
        paths = (self._folder / name for name in self._graph.sources)
        return [os.path.realpath(path) for path in paths if path.suffix == ".lp" and path.is_file()]

    @functools.cached_property
    def told(self) -> str:
        """Declarations of the predicates that have facts, and of the columns that data files gave them."""
        graph = self._graph
        given = [each for each in sorted({*graph.predicates} - {*graph.derivable}) if graph.query(str(_atom(each)))]
        headers = [header_of(self._folder / name) for name in graph.sources if is_data_file(Path(name))]
        return "\n".join([*headers, *(f"#defined {signature}." for signature in given)])

    def _matches(self, atom: s.Pred, premises: Sequence[s.Node] = ()) -> set[tuple[object, ...]]:
        """The arguments of the believed instances of an atom for which some premises hold.

        Without premises, an argument that has a variable in it matches anything.
        """
        names, cells = [f"_Argument'{number}" for number in range(len(atom.args))], list(atom.args)
        if atom.named:
            fields = {each.name: each.term for each in atom.args if isinstance(each, s.Field)}
            columns = self._columns(atom.name.lstrip("-"))
            names, cells = [f"_Argument'{column}" for column in columns], [fields.get(name, atom) for name in columns]
            pattern = ", ".join(map("{}: {}".format, columns, names))
        else:
            pattern = ", ".join(names)
        tests = [
            f"{name} = ({cell.at.text})"
            for name, cell in zip(names, cells, strict=True)
            if cell is not atom and (premises or not any(s.find(s.Var, cell)))
        ]
        literals = [f"{atom.name}({pattern})", *tests, *(premise.at.text for premise in premises)]
        return {tuple(row[name] for name in names) for row in self._graph.query("; ".join(literals))}

    def _columns(self, name: str) -> list[str]:
        for relation in self._graph.relations.values():
            if relation.name == name:
                return [column.name for column in relation.columns]
        for statement in parse(Source("<ledger>", self.told)):
            if isinstance(statement, s.Header) and statement.name == name:
                return list(statement.columns)
        raise InputError(f"the columns of `{name}` are not known")

    def support(self, file: str, rule: str) -> str:
        """How many beliefs a rule supports, in words."""
        if _words(Statement(rule)) not in self._rules.get(file, ()):
            return "not in the ledger"
        if rule not in self._supports:
            self._supports[rule] = self._count(parse(Source(file, rule))[0])
        return self._supports[rule]

    def _count(self, rule: object) -> str:
        if isinstance(rule, s.Rule):
            # A query calls only built-ins, so a rule with another call is counted as a concept is.
            with contextlib.suppress(InputError):
                true = parse_query(Source("<query>", "#true"))
                heads = ((atom, [*rule.body, *condition] or true) for atom, condition in _heads(rule.head))
                found = {(atom.name, row) for atom, premises in heads for row in self._matches(atom, premises)}
                return f"supports {_beliefs(len(found))}"
        head = rule.head if isinstance(rule, s.Rule | s.Concept) else None
        atoms = {atom.name: atom for atom, _ in _heads(head)}
        return ", ".join(f"{_beliefs(len(self._matches(atom)))} of {name}" for name, atom in atoms.items())

    def _atoms(self, atom: s.Pred, rows: set[tuple[object, ...]], most: int) -> list[str]:
        first = heapq.nsmallest(most, rows, lambda row: [(0, v) if isinstance(v, int) else (1, str(v)) for v in row])
        return list(map(str, self._graph.parse([Atom(atom.name, *row) for row in first])))

    def sample(self, written: str) -> list[str]:
        """Lines that count the beliefs which match an atom, and show the first few."""
        atom = _atom(written)
        rows = self._matches(atom)
        heading = f"% {_beliefs(len(rows))} at revision {self._graph.revision}"
        return [heading, *self._atoms(atom, rows, _SHOWN), *["..."] * (len(rows) > _SHOWN)]

    def questions(self, written: str) -> list[tuple[Question, str]]:
        """Some instances of an atom that hold, and some that do not."""
        atom = _atom(written)
        believed = self._atoms(atom, self._matches(atom), _OFFERED)
        if any(s.find(s.Var, atom)):
            tried = list(itertools.islice(self._graph.candidates(written), _CANDIDATES))
        else:
            tried = [] if believed else self._graph.parse(written)
        absent = [str(each) for each in tried if not self._graph.holds(each)][:_OFFERED]
        return [*(("why", each) for each in believed), *(("why_not", each) for each in absent)]

    def explain(self, question: Question, atom: str) -> str:
        return str(self._graph.why(atom) if question == "why" else self._graph.why_not(atom)).rstrip("\n")

    def impact(self, documents: Sequence[Document]) -> str:
        """What loading these texts would change."""
        change = self._graph.what_if(load=[document.source() for document in documents])
        lines = [f"{sign} {atom}" for sign, atoms in (("-", change.removed), ("+", change.added)) for atom in atoms]
        total = f"% {_beliefs(len(change.added))} would come and {len(change.removed):,} would go; nothing was changed"
        return "\n".join([total, *lines[:_MAX_CHANGES], *["..."] * (len(lines) > _MAX_CHANGES)])


def _atom(written: str) -> s.Pred:
    """Of an atom or a signature."""
    if (signature := written.rpartition("/"))[2].isdigit():
        written = f"{signature[0]}({', '.join('_' * min(int(signature[2]), 100))})"
    return next(s.find(s.Pred, *parse_query(Source("<query>", written))))


def _heads(head: s.Node | None, condition: tuple[s.Node, ...] = ()) -> Iterator[tuple[s.Pred, tuple[s.Node, ...]]]:
    """The atoms that a head derives, each with its condition."""
    match head:
        case s.Pred(sign=0):
            yield head, condition
        case s.Element(_, literal, own):
            yield from _heads(literal, own)
        case s.Pool(parts) | s.Disjunction(parts) | s.Aggregate(_, parts):
            for part in parts:
                yield from _heads(part, condition)
