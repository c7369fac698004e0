"""Match a body of atoms, negated atoms and comparisons against tables. Queries, proofs and small changes all do so.

A body is first flattened: each argument becomes a variable, and what stood there an equation. A plan then orders the
goals, cheapest first, for the variables that are known at the start. A row is a tuple that grows with each step.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from engine.externals import builtins
from engine.language import syntax as s
from engine.language.binding import Scope, equation, linear
from engine.language.constants import is_decimal
from engine.view import steps
from engine.view.evaluation import as_number, as_test, as_text, is_negation, negated, number
from engine.view.steps import Meter, Step, Tables
from engine.view.table import Row, getter

Function = Callable[..., Iterable[str]]
"""Gives the values of `@name(...)` for the texts of its arguments."""

_TEST, _ABSENT, _PROBE, _ASSIGN, _CALL, _INTERVAL, _SOLVE = 0.1, 0.2, 0.3, 0.5, 1.5, 1000, 0.6
"""What a goal is taken to cost, in the unit of a scan: rows found."""
_LAST = 1e30


class _Atom(NamedTuple):
    literal: s.Pred
    names: tuple[str, ...]
    """The variable at each place. In a negated atom it may be `_`."""


class _Equation(NamedTuple):
    name: str
    term: s.Node
    whole: bool = False


_Goal = _Atom | _Equation | s.Comparison | s.Boolean


def _is_many(term: s.Node) -> bool:
    """Whether a term may have several values."""
    if isinstance(term, s.Builtin):
        return term.name != "format"
    return isinstance(term, s.Pool) or (isinstance(term, s.Operation) and term.op == "..")


def _is_value(term: s.Node) -> bool:
    return isinstance(term, s.Num | s.Str) or (isinstance(term, s.Fun) and all(map(_is_value, term.args)))


def rows_expected(size: int, free: int, arity: int) -> float:
    """A guess at how many atoms of a table match, when some of their arguments are open."""
    return float((size + 1) ** (free / arity) * (1 + (free == arity))) if free else _PROBE


class Plan:
    """`slots` says where a row has each variable, and `ranks` where it has those of the atoms that were asked for."""

    def __init__(self, start: Row, chain: list[Step], slots: dict[str, int], ranks: list[int], complete: bool) -> None:
        self._start, self._steps = start, chain
        self.slots, self.ranks = slots, ranks
        self.complete = complete
        """False if some goal had to be left out, since nothing gives its variables a value."""

    def run(self, seeds: Iterable[Row], tables: Tables, meter: Meter) -> Iterator[Row]:
        """No table may change until the rows have been taken."""
        rows = map(self._start.__add__, seeds) if self._start else iter(seeds)
        for step in self._steps:
            rows = step(rows, tables, meter)
        return rows


class Body:
    """`outputs` are terms, such as the arguments of a head, whose values the rows are to have."""

    def __init__(
        self,
        literals: Sequence[s.Node],
        outputs: Sequence[s.Node] = (),
        functions: Mapping[str, Function] | None = None,
        given: Iterable[str] = (),
    ) -> None:
        self.literals = literals
        self.functions = functions or {}
        self.constants: dict[str, str] = {}
        self._fresh = (f"#{number}" for number in itertools.count())
        self._given = given
        self.goals: list[_Goal] = []
        self.atoms: dict[int, _Atom] = {}
        """By position among the literals."""
        for position, literal in enumerate(literals):
            self._flatten(position, literal)
        self.outputs = tuple(self._name(term, matched=False) for term in outputs)

    def _flatten(self, position: int, literal: s.Node) -> None:
        if isinstance(literal, s.Pred):
            positive = literal.sign != 1
            names = ("_" if _is_blank(arg) and not positive else self._name(arg, positive) for arg in literal.args)
            self.atoms[position] = _Atom(literal, tuple(names))
            self.goals.append(self.atoms[position])
        elif sides := equation(literal):
            one, other = sorted(sides, key=lambda side: not isinstance(side, s.Var))
            self.goals.append(self._equation(self._name(one, matched=True), other, matched=True))
        elif isinstance(literal, s.Comparison):
            self.goals.append(literal.map(self._single))
        else:
            assert isinstance(literal, s.Boolean)
            self.goals.append(literal)

    def fresh(self) -> str:
        return next(self._fresh)

    def _name(self, term: s.Node, matched: bool) -> str:
        if isinstance(term, s.Var):
            return self.fresh() if term.name == "_" else term.name
        if _is_value(term):
            self.constants[name := f"={term}"] = str(term)
            return name
        self.goals.append(self._equation(name := self.fresh(), term, matched))
        return name

    def _equation(self, name: str, term: s.Node, matched: bool) -> _Equation:
        if isinstance(term, s.Fun) and not _is_value(term):
            args = tuple(s.Var(self._name(arg, matched), at=arg.at) for arg in term.args)
            return _Equation(name, term.but(args=args))
        if isinstance(term, s.Var) or _is_value(term):
            return _Equation(name, s.Var(self._name(term, matched), at=term.at))
        if isinstance(term, s.Pool | s.Builtin) or is_negation(term):
            matched &= not isinstance(term, s.Builtin)
            return _Equation(name, term.map(lambda part: s.Var(self._name(part, matched), at=part.at)))
        form = linear(term) if matched else None
        exact = is_decimal(term) or any(operation.exact for operation in s.find(s.Operation, term))
        whole = bool(
            form and form.factor not in (1, -1) and not exact and form.variable.name not in self._plainly_bound
        )
        return _Equation(name, term.map(self._single), whole)

    def _single(self, term: s.Node) -> s.Node:
        """The term with a variable in place of each part that has several values, or any."""
        if _is_many(term) or _is_blank(term):
            return s.Var(self._name(term, matched=False), at=term.at)
        return term.map(self._single)

    @functools.cached_property
    def _plainly_bound(self) -> set[str]:
        """The variables that get a value without solving for it."""

        def seal(node: s.Node) -> s.Node:
            return s.Builtin("", (node,), at=node.at) if isinstance(node, s.Operation) else node

        sealed = [s.rewrite(literal, seal) for literal in self.literals]
        return Scope(*sealed).bound(sealed, self._given)

    def plan(
        self,
        known: Sequence[str],
        tables: Tables,
        *,
        seed: int | None = None,
        ranked: Collection[str] = (),
        limited: bool = False,
    ) -> Plan:
        """The seeds are the values of the `known` variables, and then a rank.

        With `seed`, they are the rows of the atom at that position, which is not looked up again if it is positive.
        With `limited`, atoms of the `ranked` predicates must have a lower rank than the seed.
        """
        goals = list(self.goals)
        planner = _Planner(self, tables, ranked)
        planner.receive(known)
        if seed is not None and (atom := self.atoms[seed]).literal.sign != 1:
            goals = [goal for goal in goals if goal is not atom]
            planner.ranks += [planner.width] * (atom.literal.signature in ranked)
        planner.limit = planner.width if limited else None
        planner.width += 1
        return planner.order(goals)


def _is_blank(term: s.Node) -> bool:
    return isinstance(term, s.Var) and term.name == "_"


class _Planner:
    def __init__(self, body: Body, tables: Tables, ranked: Collection[str]) -> None:
        self._body, self._tables, self._ranked = body, tables, ranked
        self._slots = {name: slot for slot, name in enumerate(body.constants)}
        self._steps: list[Step] = []
        self.width = len(self._slots)
        self.ranks: list[int] = []
        self.limit: int | None = None

    def receive(self, names: Sequence[str], checked: Collection[int] = ()) -> None:
        """Rows have grown by a value for each name. One that is known already must agree."""
        for place, name in enumerate(names):
            if name != "_" and self._slots.setdefault(name, self.width) != self.width and place not in checked:
                self._steps.append(steps.keep(functools.partial(_same, self._slots[name], self.width)))
            self.width += 1

    def order(self, goals: list[_Goal]) -> Plan:
        while goals:
            costs = list(map(self._cost, goals))
            if (least := min(costs)) == math.inf:
                break
            self._take(goals.pop(costs.index(least)))
        return Plan(tuple(self._body.constants.values()), self._steps, self._slots, self.ranks, not goals)

    def _knows(self, *terms: s.Node) -> bool:
        return all(var.name in self._slots for var in s.find(s.Var, *terms))

    def _cost(self, goal: _Goal) -> float:
        if isinstance(goal, _Atom):
            free = sum(name not in self._slots and name != "_" for name in goal.names)
            if goal.literal.sign == 1:
                return math.inf if free else _ABSENT
            return rows_expected(len(self._tables[goal.literal.signature]), free, len(goal.names))
        if not isinstance(goal, _Equation):
            return _TEST if self._knows(goal) else math.inf
        name, term, _ = goal
        if not self._knows(term):
            solvable = isinstance(term, s.Var | s.Fun) or is_negation(term) or linear(term)
            return _SOLVE if name in self._slots and solvable else math.inf
        if isinstance(term, s.Builtin) and _is_many(term):
            return _LAST if term.name in self._body.functions else _CALL
        return _TEST if name in self._slots else _INTERVAL if _is_many(term) else _ASSIGN

    def _take(self, goal: _Goal) -> None:
        if isinstance(goal, _Atom):
            self._look_up(goal)
        elif isinstance(goal, s.Comparison):
            self._steps.append(steps.keep(as_test(goal, self._slots)))
        elif isinstance(goal, s.Boolean):
            self._steps += [steps.keep(lambda _: False)] * (goal.value == (goal.sign == 1))
        elif self._knows(goal.term):
            self._evaluate(goal)
        else:
            self._solve(goal)

    def _look_up(self, atom: _Atom) -> None:
        literal, signature = atom.literal, atom.literal.signature
        places = tuple(place for place, name in enumerate(atom.names) if name in self._slots)
        slots = [self._slots[atom.names[place]] for place in places]
        ground = len(places) == len(atom.names)
        if literal.sign == 1:
            text = steps.writer(literal.name, slots)
            self._steps.append(steps.absent(signature, text) if ground else steps.none_with(signature, places, slots))
            return
        if ground:
            self._steps.append(steps.probe(signature, steps.writer(literal.name, slots)))
        else:
            self._steps.append(steps.scan(signature, places, slots))
            self.receive(atom.names, places)
        if signature in self._ranked:
            self.ranks.append(self.width)
            self._steps += [] if self.limit is None else [steps.below(self.width, self.limit)]
        self.width += 1

    def _evaluate(self, goal: _Equation) -> None:
        (name, term, whole), slots = goal, self._slots
        if isinstance(term, s.Var) and name not in slots:
            slots[name] = slots[term.name]
        elif isinstance(term, s.Operation) and term.op == "..":
            self._count(name, term)
        else:
            self._steps.append(
                steps.add_each(self._values(term)) if _is_many(term) else steps.add(as_text(term, slots))
            )
            self.receive([name])
        if whole and (form := linear(term)):
            slot = slots[name]
            self._steps.append(steps.keep(lambda row: steps.root_of(form, row[slot], whole)))

    def _values(self, term: s.Node) -> Callable[[Row], Iterable[str]]:
        args = [as_text(arg, self._slots) for arg in term.children()]
        function: Function = lambda *options: options  # noqa: E731
        if isinstance(term, s.Builtin):
            function = self._body.functions.get(term.name) or builtins.TERMS[term.name]
        if len(args) > 1 and all(isinstance(arg, s.Var) for arg in term.children()):
            texts = getter([self._slots[str(arg)] for arg in term.children()])
            return lambda row: function(*texts(row))
        return lambda row: function(*[arg(row) for arg in args])

    def _count(self, name: str, term: s.Operation) -> None:
        valid, low, high = (as_number(part, self._slots, term) for part in (term, *term.args))

        def values(row: Row) -> range:
            valid(row)
            return range(int(low(row)), int(high(row)) + 1)

        if (slot := self._slots.get(name)) is None:
            self._steps.append(steps.add_each(lambda row: map(str, values(row))))
            self.receive([name])
        else:
            self._steps.append(steps.keep(lambda row: type(found := number(row[slot])) is int and found in values(row)))

    def _solve(self, goal: _Equation) -> None:
        """From the value of a term to the values of its variables."""
        (name, term, whole), slot = goal, self._slots[goal.name]
        if isinstance(term, s.Var):
            self._slots[term.name] = slot
        elif isinstance(term, s.Fun):
            self._steps.append(steps.unpack(slot, term.name, len(term.args)))
            self.receive(list(map(str, term.args)))
        elif is_negation(term):
            self._steps.append(steps.add(lambda row: negated(row[slot])))
            self.receive([str(term.children()[0])])
        else:
            form = linear(term)
            assert form, name
            self._steps.append(steps.add(lambda row: steps.root_of(form, row[slot], whole)))
            self.receive([form.variable.name])


def _same(one: int, other: int, row: Row) -> bool:
    return bool(row[one] == row[other])
