"""The driver of the planner pack: it tells plans and inputs, and sends the pieces that the rules find ready."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from typing import TYPE_CHECKING

from engine.errors import ExternalError, InputError
from engine.packs import load_pack
from engine.reasoning.strategies.planner.formulas import checked_name
from engine.reasoning.strategies.planner.pieces import Piece, piece_id, plan_facts, read_plan
from engine.reasoning.strategies.planner.states import PieceState, dotted, in_words, read_states
from engine.terms.values import Atom, Id

if TYPE_CHECKING:
    from engine import Change
    from engine.graph import Graph
    from engine.reasoning.numeric.quantities import Quantity

Value = int | Fraction | Decimal | float | str | bool

_MAIN = Id("main")
_SOURCE = "planner"
_BATCH = 64
"""How many pieces one revision sends. It keeps a wide plan under the limit on the calls of one change."""


def _typed(value: Value) -> Atom:
    if not isinstance(value, Value):
        raise InputError(f"a value in a plan is a number, a text or a bool, not {type(value).__name__}")
    if isinstance(value, str):
        return Atom("text", str(value))
    return Atom("truth" if isinstance(value, bool) else "number", value)


def _id(name: str) -> Atom | Id:
    top: Atom | Id = _MAIN
    return reduce(piece_id, name.split("."), top)


class Planner:
    """Holds no state of its own: a new one on the same ledger takes up where the last one stopped."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        load_pack(graph, "planner")

    # Inputs

    def give(self, name: str, value: Value, description: str = "") -> Change:
        """Add an input, which pieces may then need."""
        return self._give([(name, value, value, description)], f"give {name}")

    def give_all(self, givens: Iterable[Quantity]) -> Change:
        """Add the numbers of a document as inputs, each under its id, in full, and described by its place."""
        inputs = [(given.id, given.amount, given.value, given.where) for given in givens]
        return self._give(inputs, "give a document's numbers")

    def _give(self, inputs: Iterable[tuple[str, Value, Value, str]], message: str) -> Change:
        facts = []
        for name, value, written, description in inputs:
            facts += [Atom("plan_input", checked_name(name), description), Atom("input_value", name, _typed(value))]
            facts += [Atom("input_written", name, value, written)] * (_typed(value).name == "number")
        return self._tell_if_sound(facts, [], message)

    def correct(self, name: str, value: Value) -> Change:
        """Give an input a new value, also after a withdrawal. No model is called."""
        withdrawals = self._facts("input_withdrawn", self._input(name), "R")
        with self._replacing(withdrawals, f"correct {name}") as change:
            self.graph.tell(Atom("input_value", Id(name), _typed(value)), source=_SOURCE)
        return change

    def withdraw(self, name: str, reason: str) -> Change:
        """Take an input out of use. What rests on it loses its product, and gives the reason."""
        fact = Atom("input_withdrawn", self._input(name), reason)
        return self.graph.tell(fact, source=_SOURCE, message=f"withdraw {name}")

    def _input(self, name: str) -> Id:
        if not self._facts("plan_input", checked_name(name), "D"):
            raise InputError(f"the plan has no input called {name}", hint="add it with `give`")
        return Id(name)

    # Plans

    def add(self, plan: str | Piece | Iterable[Piece]) -> Change:
        """Add pieces, or replace those of the same names. A plan with a flaw raises, and nothing is added."""
        pieces = read_plan(plan) if isinstance(plan, str) else [plan] if isinstance(plan, Piece) else list(plan)
        facts = list(plan_facts(pieces, _MAIN))
        names = {piece.name for piece in pieces}
        former = [fact for fact in self._told_plan() if self._top(fact) in names]
        return self._tell_if_sound(facts, sorted(set(former) - set(facts)), "add pieces")

    def define(self, method: str, takes: Sequence[str], plan: str) -> Change:
        """Add a stock method: the text of a plan, in which the names of `takes` are left open."""
        name = checked_name(method)
        list(plan_facts(read_plan(plan), _MAIN))
        facts = [Atom("stock_method_takes", name, n, checked_name(each)) for n, each in enumerate(takes, 1)]
        former = set(self._facts("stock_method_takes", name, "K", "N")) - set(facts)
        return self._tell_if_sound([Atom("stock_method", name, plan), *facts], sorted(former), f"define {method}")

    def _told_plan(self) -> Iterator[Atom]:
        """The caller's facts, without those of the sub-plans that a model or a stock method gave."""
        for name, variables in (("plan_piece", "NMIC"), ("plan_need", "NKD"), ("plan_result", "N")):
            for row in self.graph.query(f"{name}(P, {', '.join(variables)}), not plan_states(P, _)"):
                yield Atom(name, row["P"], *(row[variable] for variable in variables))

    @staticmethod
    def _top(fact: Atom) -> str:
        return dotted(fact.args[fact.args[0] == _MAIN]).partition(".")[0]

    def _tell_if_sound(self, facts: list[Atom], former: list[Atom], message: str) -> Change:
        flaws = [atom for atom in self.graph.what_if(facts, former).added if atom.name == "plan_flaw"]
        if flaws:
            places = ["" if flaw.args[0] == _MAIN else f"in {dotted(flaw.args[0])}, " for flaw in flaws]
            reasons = [place + in_words(flaw.args[1]) for place, flaw in zip(places, flaws, strict=True)]
            more = f"; and {len(reasons) - 8} more" * (len(reasons) > 8)
            raise InputError(f"the plan is refused: {'; '.join(reasons[:8])}{more}")
        with self._replacing(former, message) as change:
            self.graph.tell(facts, source=_SOURCE)
        return change

    # Work

    def run(self, *, retries: int = 0) -> dict[str, PieceState]:
        """Send ready pieces to the model until none is left, and return the states.

        Up to `retries` times, the pieces that have failed on a model's reply or its absence are asked again.
        """
        self._send_ready()
        for _ in range(retries):
            failed = self.graph.query("piece_failed(P, _), piece_prompt(P, _), not piece(P, host, _, _)")
            for row in failed:
                self.retry(dotted(row["P"]))
            self._send_ready()
        return self.states()

    def _send_ready(self) -> None:
        while ready := self.graph.query("piece_sendable(P, Prompt)"):
            for start in range(0, len(ready), _BATCH):
                self._send([Atom("piece_sent", row["P"], row["Prompt"], 0) for row in ready[start : start + _BATCH]])

    def _send(self, facts: list[Atom], former: Sequence[Atom] = ()) -> None:
        """One change makes its calls side by side. A failed call refuses it, so the pieces then go one by one."""
        names = ", ".join(dotted(fact.args[0]) for fact in facts)
        try:
            with self._replacing(former, f"send {names}"):
                self.graph.tell(facts, source=_SOURCE)
        except ExternalError as error:
            # Without a cause no call was tried: no model is named, or a replay lacks the answer. No piece is to blame.
            if error.__cause__ is None:
                raise
            if len(facts) == 1:
                # The request is kept beside its failure, so that a retry knows which sample is spent.
                piece, prompt, _ = facts[0].args
                failure = Atom("piece_reported", piece, prompt, Atom("failure", error.reason))
                self.graph.tell([*facts, failure], source=_SOURCE, message=f"report on {names}")
                return
            for fact in facts:
                self._send([fact])

    def retry(self, name: str) -> None:
        """Ask the model for another sample of a piece, or forget what the caller reported on it."""
        piece, prompt = self._briefed(name)
        reports = self._facts("piece_reported", piece, "T", "O")
        if self.graph.query(f"piece({piece}, host, _, _)"):
            self.graph.retract(reports, message=f"reopen {name}")
        else:
            samples = [fact.args[2] for fact in self._facts("piece_sent", piece, "T", "S") if fact.args[1] == prompt]
            self._send([Atom("piece_sent", piece, prompt, max(samples, default=-1) + 1)], reports)

    def report(self, name: str, value: Value) -> Change:
        """Give a piece's product yourself. It holds while the piece's prompt stays the same."""
        if self.graph.query(f"piece_outline({_id(name)}, 0, _)"):
            raise InputError(f"{name} takes a formula or a plan, not a value", hint="replace the piece with `add`")
        return self._report(name, _typed(value))

    def fail(self, name: str, reason: str) -> Change:
        """Report that a piece cannot be done, or that the model's answer to it is not to be used."""
        return self._report(name, Atom("failure", reason))

    def _report(self, name: str, outcome: Atom) -> Change:
        piece, prompt = self._briefed(name)
        # This replaces the report on an earlier prompt. Left without it, that request could be sent by a correction.
        earlier = {fact.args[1] for fact in self._facts("piece_reported", piece, "T", "O")} - {prompt}
        stale = [fact for fact in self._facts("piece_sent", piece, "T", "S") if fact.args[1] in earlier]
        with self._replacing(stale, f"report on {name}") as change:
            self.graph.tell(Atom("piece_reported", piece, prompt, outcome), source=_SOURCE)
        return change

    def _briefed(self, name: str) -> tuple[Atom | Id, str]:
        piece = _id(name)
        for fact in self._facts("piece_prompt", piece, "T"):
            return piece, fact.args[1]
        raise InputError(f"{name} is no piece for a model or the caller that has all its inputs")

    def states(self) -> dict[str, PieceState]:
        """Every piece by name, each after those that it uses."""
        return read_states(self.graph)

    def _facts(self, name: str, first: Atom | Id, *variables: str) -> list[Atom]:
        rows = self.graph.query(f"{name}({first}, {', '.join(variables)})")
        return [Atom(name, first, *(row[variable] for variable in variables)) for row in rows]

    @contextmanager
    def _replacing(self, former: Sequence[Atom], message: str) -> Iterator[Change]:
        with self.graph.transaction(message) as change:
            self.graph.retract(former)
            yield change
