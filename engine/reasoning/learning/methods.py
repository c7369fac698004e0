"""The driver of the methods pack: it applies the methods that the rules offer, and otherwise asks the solver."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from engine.errors import ExternalError, InputError
from engine.packs import load_pack
from engine.reasoning.learning.contracts import Method, in_words, read_methods
from engine.reasoning.learning.procedures import Procedure, read_condition, solved_steps, written_steps
from engine.reasoning.strategies.planner.formulas import checked_name
from engine.terms.numbers import Number
from engine.terms.values import IDENTIFIER, Atom, Id, write_prose, write_value

if TYPE_CHECKING:
    from engine import Change
    from engine.graph import Graph
    from engine.reasoning.strategies.planner import Planner

Amount = int | Fraction | Decimal | float

_SOURCE = "methods"
_PROMPT = """Policy: {terms}

A case of the kind "{kind}" has these inputs:
{inputs}

Work out {goal}. Reply only with assignments, one a line, of which the last is `{goal} = ...`. A formula uses \
+ - * / ( ), numbers from the policy, and the names of inputs and earlier lines, never their values."""


@dataclass(frozen=True)
class Outcome:
    """Where a case stands."""

    value: Number | None
    """Of its goal. None if it is undecided."""
    reason: str = ""
    """Why it is undecided."""
    asked: int = 0
    """How many plans this `solve` took from the solver."""


def _id(name: str | int) -> Id | str | int:
    if isinstance(name, bool) or not isinstance(name, str | int):
        raise InputError(f"{name!r} cannot name a case, a kind or a policy", hint="give text or a whole number")
    return Id(name) if isinstance(name, str) and IDENTIFIER.fullmatch(name) else name


class Methods:
    """Holds no state of its own: a new one on the same ledger knows all that the last one learnt."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        load_pack(graph, "methods")

    def policy(self, name: str, terms: str, *, ensures: Iterable[str] | None = None) -> Change:
        """State a policy, or change it. New terms withdraw all that was learnt and concluded under the old ones.

        `ensures` replaces its postconditions, each written as `total >= net`.
        """
        policy, facts, former = _id(name), [], []
        if ensures is not None:
            conditions = [ensures] if isinstance(ensures, str) else ensures
            facts = [Atom("case_postcondition", policy, *read_condition(text)) for text in conditions]
            former = self._facts("case_postcondition", policy, 3)
        return self._replace(former, [Atom("case_policy", policy, terms), *facts], f"state the policy {name}")

    # Cases

    def solve(
        self,
        case: str | int,
        policy: str,
        goal: str,
        inputs: Mapping[str, Amount],
        *,
        kind: str = "any",
        tries: int = 2,
    ) -> Outcome:
        """Work out the goal by methods if they lead there, and else by up to `tries` plans of the model's."""
        self._pose(_id(case), _id(policy), _id(kind), checked_name(goal), inputs)
        return self.resume(case, tries=tries)

    def resume(self, case: str | int, *, tries: int = 2) -> Outcome:
        """Solve a case again, if its conclusion was withdrawn."""
        name, asked, unusable = _id(case), 0, ""
        self._posed(name)
        while True:
            while offers := self._facts("method_offered", name, 2):
                self._take(name, {offer.args[1]: offer.args[2] for offer in offers}, "method")
            if asked >= tries or not self.graph.holds(Atom("case_unsolved", name)):
                outcome = self.outcome(case)
                return Outcome(outcome.value, outcome.reason and (unusable or outcome.reason), asked)
            asked, unusable = asked + 1, self._ask(name, asked)

    def learn(self, case: str | int, policy: str, planner: Planner, *, kind: str = "any") -> Change:
        """Take in the finished pieces of a plan as a solved case. Its goal is the last of them."""
        inputs, steps = solved_steps(planner)
        if not steps:
            raise InputError("the plan has no finished piece that is a formula", hint="run it first")
        goal = [name for name in planner.states() if name in steps][-1]
        self._pose(_id(case), _id(policy), _id(kind), Id(goal), inputs)
        return self._take(_id(case), steps, "solver")

    def outcome(self, case: str | int) -> Outcome:
        name = _id(case)
        goal = self._posed(name)["Goal"]
        if (value := self._value(name, goal)) is not None:
            return Outcome(value)
        failures = [f"{f.args[1]} failed: {in_words(f.args[2])}" for f in self._facts("case_failure", name, 2)]
        lost = [f"{f.args[1]} is withdrawn: {in_words(f.args[2])}" for f in self._facts("case_withdrawn", name, 2)]
        return Outcome(None, "; ".join(failures or lost) or f"no step gives {goal} a value")

    # Checks

    def observe(self, case: str | int, name: str, value: Amount) -> Change:
        """Give the right value of something that a case worked out. A method that gave another is blamed."""
        terms = self._posed(_id(case))["Terms"]
        if not any(step.args[1] == name for step in self._facts("case_step", _id(case), 5)):
            raise InputError(f"no step of the case {case} works out {name}", hint="correct an input with `solve`")
        return self._replace(
            [], [Atom("case_observed", _id(case), Id(name), value, terms)], f"observe {name} in {case}"
        )

    def reject(self, case: str | int, name: str) -> Change:
        """Say that a conclusion is wrong, without giving the right one."""
        terms = self._posed(_id(case))["Terms"]
        if (value := self._value(_id(case), checked_name(name))) is None:
            raise InputError(f"the case {case} has no conclusion on {name}")
        return self._replace([], [Atom("case_rejected", _id(case), Id(name), value, terms)], f"reject {name} in {case}")

    def all(self) -> list[Method]:
        """The methods under the policies' present terms, retired ones included."""
        return read_methods(self.graph)

    def _pose(self, case: Any, policy: Any, kind: Any, goal: Id, inputs: Mapping[str, Amount]) -> None:
        if not self._facts("case_policy", policy, 1):
            raise InputError(f"there is no policy called {policy}", hint="state it with `policy`")
        facts = [Atom("case_input", case, checked_name(name), value) for name, value in inputs.items()]
        posed = self._facts("case_posed", case, 3)
        former = self._facts("case_input", case, 2) if posed else []
        if posed and (set(former) != set(facts) or posed[0].args[1:3] != (policy, kind)):
            # It is another case now: the solver never saw it, and the checks were not made on it.
            for relation, count in (("step", 5), ("observed", 3), ("rejected", 3), ("redone", 1)):
                former += self._facts(f"case_{relation}", case, count)
        self._replace(former, [Atom("case_posed", case, policy, kind, goal), *facts], f"pose {case}")

    def _posed(self, case: Any) -> dict[str, Any]:
        for row in self.graph.query(f"case_posed({write_value(case)}, Policy, Kind, Goal)"):
            for policy in self._facts("case_policy", row["Policy"], 1):
                return {**row, "Terms": policy.args[1]}
        raise InputError(f"there is no case called {case}", hint="pose it with `solve`")

    def _ask(self, case: Any, asked: int) -> str:
        """Take a plan from the solver, or say why it is of no use. The prompt never shows an observed value."""
        posed, inputs = self._posed(case), {f.args[1]: f.args[2] for f in self._facts("case_input", case, 2)}
        lines = "\n".join(f"- {name}: {write_prose(value)}" for name, value in inputs.items())
        prompt = _PROMPT.format(terms=posed["Terms"], kind=posed["Kind"], inputs=lines, goal=posed["Goal"])
        sample = next((f.args[2] + 1 for f in self._facts("case_sent", case, 2) if f.args[1] == prompt), 0)
        try:
            self._replace([], [Atom("case_sent", case, prompt, max(sample, asked))], f"ask for a plan for {case}")
        except ExternalError as error:
            if error.request is None:  # No call was tried: no model is named, or a replay lacks the answer.
                raise
            return f"the solver failed: {error.reason}"
        try:
            steps = written_steps(self._facts("case_plan", case, 1)[0].args[1], inputs, posed["Goal"])
        except InputError as error:
            return f"the solver's plan is of no use: {error.message}"
        redone = [Atom("case_redone", case, f.args[1]) for f in self._facts("case_failure", case, 2)]
        self._take(case, steps, "solver", redone)
        return ""

    def _take(self, case: Any, steps: Procedure, by: str, also: Iterable[Atom] = ()) -> Change:
        turn = 1 + max((step.args[2] for step in self._facts("case_step", case, 5)), default=0)
        terms = self._posed(case)["Terms"]
        facts = [Atom("case_step", case, name, turn, formula, Id(by), terms) for name, formula in steps.items()]
        return self._replace([], [*facts, *also], f"work out {', '.join(steps)} in {case} by {by}")

    def _value(self, case: Any, name: str) -> Number | None:
        return next((f.args[2] for f in self._facts("case_concluded", case, 2) if f.args[1] == name), None)

    def _facts(self, relation: str, first: Any, count: int) -> list[Atom]:
        variables = "ABCDE"[:count]
        rows = self.graph.query(f"{relation}({write_value(first)}, {', '.join(variables)})")
        return [Atom(relation, first, *(row[variable] for variable in variables)) for row in rows]

    def _replace(self, former: Iterable[Atom], facts: list[Atom], message: str) -> Change:
        with self.graph.transaction(message) as change:
            self.graph.retract(sorted(set(former) - set(facts)))
            self.graph.tell(facts, source=_SOURCE)
        return change
