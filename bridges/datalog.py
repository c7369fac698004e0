"""Answer pyDatalog queries over a graph's beliefs."""

from __future__ import annotations

import ast
import contextlib
import textwrap
import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from bridges.extras import needs_extra
from engine.errors import InputError, Location, Source
from engine.graph import Graph
from engine.terms.values import Atom, read_value, write_value

_PRIVATE = "tenet__"
"""Prefixed to every predicate, since pyDatalog looks in a process-wide table of resolvers before its own clauses."""
_BELIEVED = "believed__"
"""Beliefs have predicates of their own, so that a user's `+p(a)` and the graph's `p(a)` come and go separately."""
_BUILT_IN = ("sum", "len", "min", "max", "concat", "rank", "running_sum")


class Datalog:
    """A set of pyDatalog clauses of its own, in which the graph's current beliefs are facts.

    pyDatalog code is Python, and runs as such: never build it from text that you do not trust. Beliefs, and the
    values given to `ask`, go in as objects.
    """

    def __init__(self, graph: Graph) -> None:
        with needs_extra("datalog", "the pyDatalog bridge"):
            from pyDatalog import Logic, pyEngine, pyParser
        self._logics, self._engine, self._parser = Logic, pyEngine, pyParser
        self._graph = graph
        self._logic: object = None
        self._lock = threading.RLock()
        self._revision: int | None = None
        self._declared: set[str] = set()
        self._facts: Counter[tuple[str, tuple[Any, ...]]] = Counter()
        """Counted, because `p(a)` and `p("a")` are one fact to pyDatalog."""

    def load(self, code: str) -> None:
        """Run pyDatalog statements: clauses, and facts that stay out of the graph. Those before an error remain."""
        source = Source("<datalog>", textwrap.dedent(code))
        with self._own_logic():
            for statement in _parse(source):
                with _located(source, statement):
                    self._run(source, statement, {})

    def ask(self, query: str, /, **values: object) -> list[tuple[Any, ...]]:
        """A tuple for each answer, with the variables in order of first use. `values` give names their values."""
        source = Source("<query>", query.strip())
        match _parse(source):
            case [ast.Expr(body) as statement]:
                pass
            case _:
                raise InputError(f"`{query}` is not one query", hint="join its parts with `&`")
        constants = {name: self._constant(read_value(write_value(value))) for name, value in values.items()}
        with self._own_logic(), _located(source, statement):
            assignment = ast.copy_location(ast.Assign([ast.Name("_pyD_result", ast.Store())], body), statement)
            result = self._run(source, assignment, constants)["_pyD_result"]
            if not isinstance(result, self._parser.Query | self._parser.Body):
                raise ValueError("this is not a query")
            if (rows := result.ask()) is True:
                raise ValueError("the query leaves a variable without a value")
            return sorted(map(_from_datalog, rows or ()), key=_order)

    def _constant(self, value: object) -> Any:
        # The parser's own constructor would read the text "True" as a boolean.
        term = self._parser.Term(None)
        term._pyD_value, term._pyD_lua = value, self._engine.Term_of(_to_datalog(value))
        return term

    def _run(self, source: Source, statement: ast.stmt, given: Mapping[str, object]) -> dict[str, Any]:
        rewriter = _Rewriter(source)
        code = ast.unparse(rewriter.visit(statement))
        scope = {name: self._parser.Term(name) for name in (*rewriter.names, "len_", "sum_", "min_", "max_")}
        # pyDatalog renames a call of `len` to its own `len_`, even in a lambda.
        scope |= {f"_pyD_{function.__name__}": function for function in (len, sum, min, max)}
        scope |= {**given, "_pyD_number": Fraction, "_pyD_exact": _exact}
        self._parser.load(code, scope)
        return scope

    @contextlib.contextmanager
    def _own_logic(self) -> Iterator[None]:
        """pyDatalog keeps its state in the thread. `Logic(other)` would switch to a copy, so swap the object itself."""
        states = [vars(self._logics.tl), vars(self._parser.Thread_storage), vars(self._engine.Fresh_var.tl)]
        with self._lock:
            theirs = [dict(state) for state in states]
            try:
                if self._logic is None:
                    self._logic = self._logics()
                self._logics.tl.logic, self._engine.Fresh_var.tl.counter = self._logic, 0
                self._parser.clear()
                self._follow()
                yield
            finally:
                for state, saved in zip(states, theirs, strict=True):
                    state.clear()
                    state.update(saved)

    def _follow(self) -> None:
        # Another thread or process may commit between two reads.
        while (revision := self._graph.revision) != self._revision:
            predicates = self._graph.predicates
            if self._revision is None:
                added, removed = self._graph.atoms(), []
                if self._graph.revision != revision:
                    continue
            else:
                change = self._graph.diff(self._revision, revision)
                added, removed = change.added, change.removed
            for atoms, step in ((added, 1), (removed, -1)):
                for atom in atoms:
                    self._count(atom, step)
            for signature in set(predicates) - self._declared:
                self._declare(signature)
            self._revision = revision

    def _declare(self, signature: str) -> None:
        engine, (name, _, arity) = self._engine, signature.partition("/")
        variables = [engine.Var(f"X{index}") for index in range(int(arity))]
        head, body = (engine.Literal(prefix + _name(name), variables) for prefix in (_PRIVATE, _BELIEVED))
        engine.insert(body.pred)
        engine.assert_(engine.Clause(head, [body]))
        self._declared.add(signature)

    def _count(self, atom: Atom, step: int) -> None:
        engine, fact = self._engine, (_BELIEVED + _name(atom.name), _to_datalog(atom.args))
        clause = engine.Clause(engine.Literal(fact[0], list(map(engine.Term_of, fact[1]))), [])
        self._facts[fact] += step
        if self._facts[fact]:
            engine.assert_(clause)
        else:
            del self._facts[fact]
            engine.retract(clause)


class _Rewriter(ast.NodeTransformer):
    """Makes decimals and `/` exact, and predicates private. `names` are the variables and constants."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._in_lambda = False
        self.names: set[str] = set()

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        outer, self._in_lambda = self._in_lambda, True
        self.generic_visit(node)
        self._in_lambda = outer
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if not self._in_lambda:
            self.names.add(node.id)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if isinstance(node.func, ast.Name) and not self._in_lambda:
            name = node.func.id
            # pyDatalog's functions take keywords, end in `_`, or are `len` with one argument.
            if not (name.endswith("_") or (name.lstrip("_") in _BUILT_IN and (node.keywords or name.endswith("len")))):
                node.func.id = _PRIVATE + name
        elif isinstance(node.func, ast.Name) and node.func.id in ("len", "sum", "min", "max"):
            node.func.id = f"_pyD_{node.func.id}"
        return self.generic_visit(node)

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if not isinstance(node.value, float):
            return node
        digits = Decimal(ast.get_source_segment(self._source.text, node) or node.value)
        return ast.Call(ast.Name("_pyD_number"), [ast.Constant(str(digits))], [])

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.Div):
            node.left = ast.Call(ast.Name("_pyD_exact"), [node.left], [])
        return node


def _exact(operand: Any) -> Any:
    return operand * Fraction(1)


def _name(predicate: str) -> str:
    return f"neg_{predicate[1:]}" if predicate.startswith("-") else predicate


def _to_datalog(value: Any) -> Any:
    if isinstance(value, Atom):
        value = (value.name, *value.args)
    return tuple(map(_to_datalog, value)) if isinstance(value, tuple) else value


def _from_datalog(value: Any) -> Any:
    if isinstance(value, Exception):  # pyDatalog makes the failure of an operation its value.
        raise value
    if isinstance(value, Fraction) and value.denominator == 1:
        return value.numerator
    return tuple(map(_from_datalog, value)) if isinstance(value, tuple) else value


def _order(value: object) -> tuple[Any, ...]:
    if isinstance(value, tuple):
        return (2, *map(_order, value))
    return (0, value) if isinstance(value, int | Fraction | float) else (1, str(value))


def _line(source: Source, number: int) -> Location:
    lines = source.text.split("\n")[:number]
    end = len("\n".join(lines))
    return Location(source, end - len(lines[-1]), end)


def _parse(source: Source) -> list[ast.stmt]:
    try:
        return ast.parse(source.text).body
    except SyntaxError as error:
        hint = "this is pyDatalog's syntax: `p(X) <= q(X) & ~r(X) & (X > 1)`"
        raise InputError(error.msg, _line(source, error.lineno or 1), hint) from None


@contextlib.contextmanager
def _located(source: Source, statement: ast.stmt) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        message = str(getattr(error, "message", None) or getattr(error, "value", None) or error)
        if isinstance(error, ZeroDivisionError):
            message = "division by zero"
        raise InputError(message.replace(_PRIVATE, ""), _line(source, statement.lineno)) from error
