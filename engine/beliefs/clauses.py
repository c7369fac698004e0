"""One rule, as a small change needs it: what follows from some atoms, and whether an atom still has a support."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from engine.errors import InputError
from engine.language import syntax as s
from engine.language.binding import Scope, equation, pattern_variables
from engine.language.exact import failing_together, fallible
from engine.terms.arithmetic import Refused, Undefined, calculate, operation_name
from engine.terms.columns import arguments
from engine.view.evaluation import NoValue, number
from engine.view.matcher import Body, Function, Plan
from engine.view.steps import Meter, Tables, writer
from engine.view.table import Row
from engine.view.view import Changed

_START: list[Row] = [(0,)]


def rows_of(atoms: Iterable[str]) -> list[Row]:
    return [(*arguments(atom), 0) for atom in atoms]


class Join:
    """A body with its plans, each made when it is first needed. `ranked` are the predicates of its own stratum."""

    def __init__(
        self,
        literals: Sequence[s.Node],
        name: str,
        outputs: Sequence[s.Node],
        ranked: Collection[str] = (),
        functions: Mapping[str, Function] | None = None,
        given: Collection[str] = (),
    ) -> None:
        self.body = Body(literals, outputs, functions, given)
        self._name, self._ranked = name, ranked
        self.plans: dict[object, tuple[Plan, Callable[[Row], str]]] = {}
        self.uses = [
            (position, atom.literal.signature, atom.literal.sign) for position, atom in self.body.atoms.items()
        ]

    def plan(self, entry: int | tuple[str, ...], tables: Tables) -> tuple[Plan, Callable[[Row], str]]:
        """From the atom at a position, or from some variables. With it comes what writes a row's head."""
        if entry not in self.plans:
            body, ranked = self.body, self._ranked
            if isinstance(entry, int):
                plan = body.plan(body.atoms[entry].names, tables, seed=entry, ranked=ranked)
            else:
                plan = body.plan(entry, tables, ranked=ranked)
            if not plan.complete:
                raise _unsafe(body.literals, plan)
            self.plans[entry] = plan, writer(self._name, [plan.slots[name] for name in body.outputs])
        return self.plans[entry]

    def heads(self, position: int | None, seeds: Iterable[Row], tables: Tables, meter: Meter) -> dict[str, int]:
        """What follows from rows of the atom at a position, or with None from nothing; each with a rank for it."""
        plan, write = self.plans.get(position) or self.plan(() if position is None else position, tables)
        rows = plan.run(_START if position is None else seeds, tables, meter)
        if len(plan.ranks) == 1:
            [slot] = plan.ranks
            return {write(row): row[slot] + 1 for row in rows}
        if plan.ranks:
            return {write(row): max([row[slot] for slot in plan.ranks]) + 1 for row in rows}
        return dict.fromkeys(map(write, rows), 0)

    def seeds(self, changed: Mapping[str, Changed], gained: bool) -> list[tuple[int, list[Row]]]:
        """The changed atoms by which an instance can have been gained, or else lost, with their positions."""
        return [
            (position, rows_of(atoms))
            for position, signature, sign in self.uses
            if signature in changed and signature not in self._ranked
            if (atoms := changed[signature].added if gained != bool(sign) else changed[signature].removed)
        ]

    def support(self, row: Row, tables: Tables, meter: Meter) -> int | None:
        """A rank for the head with these arguments, from an instance whose premises rank below the row's own."""
        if not (found := self.plans.get("support")):
            plan = self.body.plan(self.body.outputs, tables, ranked=self._ranked, limited=True)
            found = self.plans["support"] = plan, str
        for instance in found[0].run((row,), tables, meter):
            return max([instance[slot] for slot in found[0].ranks]) + 1 if found[0].ranks else 0
        return None


def _unsafe(literals: Sequence[s.Node], plan: Plan) -> InputError:
    """For what the checks of a rule leave to the grounder, such as `not p(_+X)`."""
    unbound = (var for var in s.find(s.Var, *literals) if var.name not in plan.slots)
    at = next((var for var in unbound if not var.name.startswith(s.FRESH)), literals[0]).at
    return InputError("a variable in this rule is unsafe", at, "add an atom to the body that lists its values")


class Clause:
    """`gaining` finds the instances that hold, and `losing` those that did."""

    def __init__(self, rule: s.Rule, ranked: Collection[str], functions: Mapping[str, Function] | None = None) -> None:
        head = rule.head
        assert isinstance(head, s.Pred)
        self.signature = head.signature
        self.gaining = self.losing = Join(rule.body, head.name, head.args, ranked, functions)
        self.checks = [] if functions else checks_of(rule)

    def joins(self) -> list[Join]:
        return [self.gaining, self.losing, *self.checks]


class HostClause(Clause):
    """A helper whose last arguments the host gives, as the values of a function of `given`, wherever `body` holds."""

    def __init__(
        self,
        head: s.Pred,
        body: Sequence[s.Node],
        given: Sequence[s.Node],
        result: s.Node,
        function: Function,
        ranked: Collection[str],
    ) -> None:
        at = head.at
        call = s.compare(result, "=", s.Builtin("host", tuple(given), at=at), at)
        super().__init__(s.Rule(head, (*body, call), at=at), ranked, {"host": function})
        # What the host gave before is no longer known to it, but is stored.
        self.losing = Join((*body, head), head.name, head.args, ranked)
        del self.losing.uses[-1]
        self.checks = checks_of(s.Rule(None, tuple(body), at=at))

    def begin(self, now: Tables, meter: Meter, anew: bool) -> None:
        """With `anew`, its stored atoms are not to be built on."""

    def prepare(self, changed: Mapping[str, Changed], now: Tables, before: Tables) -> tuple[list[str], list[str]]:
        """The atoms that may have gone and come for a reason that no join shows."""
        raise NotImplementedError

    def finish(self) -> None:
        """Forget what was kept for one update."""


def checks_of(rule: s.Rule, outer: Sequence[s.Node] = ()) -> list[Join]:
    """For each operation that can fail, a join that tries it on the values that really reach it."""
    found = []
    for literal in (rule.head, *rule.body):
        for operation in fallible(literal):
            others = [*outer, *(other for other in rule.body if other is not literal)]
            results = pattern_variables(*equation(literal) or ()) if literal else ()
            if (context := Scope(rule, *outer).context(others, s.variables(operation), results)) is not None:
                found.append(_check(context, operation))
    if len(found) > 1:
        found += [_check(*each) for each in failing_together(rule.body, outer, Scope(rule, *outer))]
    return found


def _check(context: Sequence[s.Node], operation: s.Operation, others: Sequence[s.Operation] = ()) -> Join:
    """With `others`, a failure counts only if one of them fails too."""
    at, first = operation.at, _trying(operation)
    operands = tuple(arg for each in (operation, *others) for arg in each.args)
    rest = [(_trying(each), len(each.args)) for each in others]

    def attempt(*texts: str) -> tuple[()]:
        values = iter(texts)
        error = first(*itertools.islice(values, len(operation.args)))
        if error and (not rest or any(other(*itertools.islice(values, count)) for other, count in rest)):
            raise NoValue(error, at)
        return ()

    test = s.compare(s.Num(1, at=at), "=", s.Builtin("try", operands, at=at), at)
    return Join((*context, test), "", (), functions={"try": attempt})


def _trying(operation: s.Operation) -> Callable[..., Undefined | Refused | None]:
    name = operation_name(operation.op, len(operation.args), operation.exact)

    def failure(*texts: str) -> Undefined | Refused | None:
        if other := next((text for text in texts if number(text) is None), None):
            return Undefined(f"{other[:80]} is not a number")
        try:
            calculate(name, *(number(text) or 0 for text in texts))
        except (Undefined, Refused) as error:
            return error
        return None

    return failure
