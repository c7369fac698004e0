"""The syntax tree, and the ways to walk it. `str(node)` is the node in clingo's notation."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

from engine.errors import Location
from engine.terms.numbers import Number, write_number
from engine.terms.schema import Type
from engine.terms.values import RESERVED, write_string

N = TypeVar("N", bound="Node")
T = TypeVar("T")

FRESH = "__T"
"""The prefix of variables that the compiler introduces."""

MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}
NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}


class _Walked:
    """Room for what a walk has found, apart from the fields in `vars`."""

    __slots__ = ("_below", "_children", "_results")
    _below: list[Node]
    _children: list[Node]
    _results: dict[object, Any]


@dataclass
class Node(_Walked):
    """Nodes are never changed in place. Two are equal if they read the same, wherever they stand."""

    at: Location = field(kw_only=True, compare=False, repr=False)

    def but(self, **changes: Any) -> Self:
        return type(self)(**{**vars(self), **changes})

    def children(self) -> Sequence[Node]:
        if (found := getattr(self, "_children", None)) is None:
            values = [item for value in vars(self).values() for item in (value if type(value) is tuple else (value,))]
            found = self._children = [value for value in values if isinstance(value, Node)]
        return found

    def below(self) -> Sequence[Node]:
        """All nodes inside this one, outer before inner and left to right."""
        if (found := getattr(self, "_below", None)) is None:
            found = []
            for child in self.children():
                found += (child, *child.below())
            self._below = found
        return found

    def map(self, change: Callable[[Any], Node]) -> Self:
        """A copy with `change` applied to each child."""
        fields = dict(vars(self))
        for name, value in fields.items():
            if isinstance(value, Node):
                fields[name] = change(value)
            elif type(value) is tuple:
                fields[name] = tuple(change(item) if isinstance(item, Node) else item for item in value)
        return type(self)(**fields)


def results_of(node: Node) -> dict[object, Any]:
    """A place to keep what was worked out from a node, so that a rule edit does not repeat it for the other rules."""
    if (found := getattr(node, "_results", None)) is None:
        found = node._results = {}
    return found


def remembered(function: Callable[[N], T]) -> Callable[[N], T]:
    """For a function of one node alone. Its result must not be changed."""

    @functools.wraps(function)
    def remembering(node: N) -> T:
        if function not in (results := results_of(node)):
            results[function] = function(node)
        result: T = results[function]
        return result

    return remembering


def find(kind: type[N], *roots: Node | None) -> Iterator[N]:
    """Every node of a kind in the roots, outer before inner and left to right."""
    return iter(
        [node for root in roots if root is not None for node in (root, *root.below()) if isinstance(node, kind)]
    )


def rewrite(root: N, change: Callable[[Node], Node]) -> N:
    """Apply `change` to every node, inner before outer."""
    return change(root.map(lambda child: rewrite(child, change)))  # type: ignore[return-value]


def variables(*roots: Node | None) -> list[str]:
    """The named variables, in order of first use."""
    return list({var.name: None for var in find(Var, *roots) if var.name != "_"})


def as_vars(names: Iterable[str], at: Location) -> tuple[Node, ...]:
    return tuple(Var(name, at=at) for name in names)


class Names:
    """Makes variables that clash with no other."""

    def __init__(self, stage: str) -> None:
        self._names = (f"{FRESH}{stage}{number}" for number in itertools.count(1))

    def fresh(self, at: Location) -> Var:
        return Var(next(self._names), at=at)


def _list(nodes: Iterable[Node], separator: str = ",") -> str:
    return separator.join(map(str, nodes))


# Terms


@dataclass
class Num(Node):
    value: Number
    decimal: bool = False
    """Written with a decimal point, which asks for exact division even in `2.0`."""

    def __str__(self) -> str:
        return write_number(self.value)


@dataclass
class Str(Node):
    value: str

    def __str__(self) -> str:
        return write_string(self.value)


@dataclass
class Var(Node):
    name: str

    def __str__(self) -> str:
        return self.name


@dataclass
class Fun(Node):
    """A constant, a compound term, or with an empty name a tuple. `#inf` and `#sup` are constants."""

    name: str
    args: tuple[Node, ...] = ()

    def __str__(self) -> str:
        if self.name in ("", "-"):
            return f"{self.name}({_list(self.args)}{',' * (len(self.args) == 1)})"
        return f"{self.name}({_list(self.args)})" if self.args else self.name


@dataclass
class Operation(Node):
    """Arithmetic or an interval. With one operand, `op` is `-`, `~` or `|`."""

    op: str
    args: tuple[Node, ...]
    exact: bool = False
    """For `/` and `**`: exact, rather than clingo's integer version. For a term that is matched: solved exactly."""

    def __str__(self) -> str:
        if len(self.args) == 2:
            return f"({self.args[0]} {self.op} {self.args[1]})"
        return f"|{self.args[0]}|" if self.op == "|" else f"{self.op}({self.args[0]})"


@dataclass
class Apply(Node):
    """`@name(args)` as an author writes it: an external with one output, used as a term."""

    name: str
    args: tuple[Node, ...]

    def __str__(self) -> str:
        return f"@{self.name}({_list(self.args)})"


@dataclass
class Builtin(Node):
    """`@name(args)` as the compiler writes it: one of the worker's own functions."""

    name: str
    args: tuple[Node, ...]

    __str__ = Apply.__str__


@dataclass
class Pool(Node):
    """Alternative terms, or alternative atoms of one name."""

    options: tuple[Node, ...]

    def __str__(self) -> str:
        first = self.options[0]
        if isinstance(first, Pred):
            return f"{'not ' * first.sign}{first.name}({';'.join(_list(p.args) for p in find(Pred, self))})"
        return f"({_list(self.options, ';')})"


@dataclass
class Field(Node):
    """`age: A`, an argument of an atom that names its columns."""

    name: str
    term: Node

    def __str__(self) -> str:
        return f"{self.name}: {self.term}"


# Literals


@dataclass
class Literal(Node):
    sign: int = field(default=0, kw_only=True)
    """How many times `not` stands before it."""


@dataclass
class Pred(Literal):
    name: str
    args: tuple[Node, ...] = ()

    @property
    def signature(self) -> str:
        return f"{self.name}/{len(self.args)}"

    @property
    def named(self) -> bool:
        """Whether it names its columns. If so, its signature is not yet known."""
        return bool(self.args) and isinstance(self.args[0], Field)

    @property
    def internal(self) -> bool:
        return self.name.startswith(RESERVED)

    @property
    def term(self) -> Fun:
        return Fun(self.name, self.args, at=self.at)

    def __str__(self) -> str:
        return f"{'not ' * self.sign}{self.term}"


@dataclass
class Comparison(Literal):
    terms: tuple[Node, ...]
    ops: tuple[str, ...]

    def __str__(self) -> str:
        rest = "".join(f" {op} {term}" for op, term in zip(self.ops, self.terms[1:], strict=True))
        return f"{'not ' * self.sign}{self.terms[0]}{rest}"


@dataclass
class Implied(Comparison):
    """A test that the author did not write. A proof leaves it out."""

    failure: str
    """What it means if the test fails."""


def compare(left: Node, op: str, right: Node, at: Location) -> Comparison:
    return Comparison((left, right), (op,), at=at)


@dataclass
class Boolean(Literal):
    value: bool

    def __str__(self) -> str:
        return f"{'not ' * self.sign}#{str(self.value).lower()}"


@dataclass
class External(Literal):
    name: str
    inputs: tuple[Node, ...]
    outputs: tuple[Node, ...]

    def __str__(self) -> str:
        return f"{'not ' * self.sign}&{self.name}[{_list(self.inputs)}]({_list(self.outputs)})"


@dataclass
class Element(Node):
    """`terms : literal : condition`, with what does not apply left out. In a body it is a conditional literal."""

    terms: tuple[Node, ...] | None
    literal: Node | None
    condition: tuple[Node, ...]

    def __str__(self) -> str:
        front = [] if self.terms is None else [_list(self.terms)]
        front += [] if self.literal is None else [str(self.literal)]
        return f"{' : '.join(front)} : {_list(self.condition, ', ') or '#true'}"


@dataclass
class Guard(Node):
    """Reads `aggregate op term`, on whichever side it was written."""

    op: str
    term: Node


@dataclass
class Aggregate(Literal):
    """`function` is `#count`, `#sum`, `#sum+`, `#min`, `#max` or `#avg`; empty for a set of literals, or a choice."""

    function: str
    elements: tuple[Element, ...]
    guards: tuple[Guard, ...]

    def __str__(self) -> str:
        elements = "; ".join(str(element).removesuffix(" : #true") or ":" for element in self.elements)
        parts = [f"{guard.term} {MIRRORED[guard.op]}" for guard in self.guards[:-1]]
        parts += [f"{self.function}{{ {elements} }}", *(f"{guard.op} {guard.term}" for guard in self.guards[-1:])]
        return "not " * self.sign + " ".join(parts)


@dataclass
class Disjunction(Node):
    options: tuple[Node, ...]

    def __str__(self) -> str:
        return _list(self.options, "; ")


@dataclass
class Theory(Node):
    """A theory atom as written, with the predicates that its conditions read."""

    text: str
    reads: tuple[str, ...]

    def __str__(self) -> str:
        return self.text


# Statements


@dataclass
class Action(Node):
    """The head of a directive that has a body: `#show`, `#external`, `#heuristic`, `#edge`, `#project` or `:~`."""

    kind: str
    atom: Node | None
    terms: tuple[Node, ...]


@dataclass
class Rule(Node):
    """A constraint has no head."""

    head: Node | None
    body: tuple[Node, ...]

    def __str__(self) -> str:
        separator = "; " if any(isinstance(literal, Element) for literal in self.body) else ", "
        body = _list(self.body, separator) + " " * any(isinstance(literal, Theory) for literal in self.body)
        match self.head:
            case None:
                return f":- {body}."
            case Action(":~", _, (weight, priority, *terms)):
                return f":~ {body}. [{weight}@{_list([priority, *terms])}]"
            case Action(kind, atom, terms):
                front = f"{kind} {atom or f'({_list(terms)})'}{' : ' * bool(body)}{body}."
                if kind == "#heuristic":
                    return f"{front} [{terms[0]}@{_list(terms[1:])}]"
                return f"{front} [{terms[0]}]" if kind == "#external" else front
        return f"{self.head} :- {body}." if body or isinstance(self.head, Theory) else f"{self.head}."


@dataclass
class ConceptStep(Node):
    """`require`, `let` or `ensure` in a concept."""

    kind: str
    body: tuple[Node, ...]
    reason: Node | None = None


@dataclass
class Ask(Node):
    variable: Var
    type: Type
    prompt: Node
    role: Node | None
    sample: Node | None


@dataclass
class AskRows(Node):
    """`ask` for one row of a declared relation, or for `each`. With a `text`, for those that its passages state."""

    row: Pred
    each: bool
    prompt: Node
    text: Node | None
    quotation: Var | None
    role: Node | None
    sample: Node | None

    @property
    def external(self) -> str:
        return "llm.extract" if self.text else "llm.records" if self.each else "llm.record"


@dataclass
class Concept(Node):
    head: Pred
    steps: tuple[Node, ...]


@dataclass
class Facts(Node):
    """A run of plain facts, left as text, with any block comment in it blanked."""

    text: str


@dataclass
class Declaration(Node):
    """`#show`, `#project` or `#defined` with a signature. `#show.` has an empty one."""

    kind: str
    signature: str

    def __str__(self) -> str:
        return f"{self.kind} {self.signature}."


@dataclass
class Header(Node):
    """`#columns`: the names of a predicate's columns, with no types and no key."""

    name: str
    columns: tuple[str, ...]
    optional: tuple[str, ...]


@dataclass
class TheoryDefinition(Node):
    def __str__(self) -> str:
        return self.at.text


@dataclass
class Const(Node):
    name: str
    value: Node
    override: bool


@dataclass
class Include(Node):
    """`#include "path".`, or with `system`, `#include <path>.`"""

    path: str
    system: bool


@dataclass
class Part(Node):
    name: str
    parameters: tuple[str, ...]
