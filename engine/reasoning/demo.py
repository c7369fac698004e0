"""The analysis that `tenet demo` shows. Run as a module, this is the process that the demo kills."""

from __future__ import annotations

import os
import sys
from fractions import Fraction

from engine import Graph, ScriptedModel
from engine.reasoning.numeric.documents import read_document
from engine.reasoning.numeric.gates.feedback import Outcome, solve_with_model
from engine.reasoning.numeric.quantities import Quantity, extract
from engine.reasoning.strategies.planner import Piece, Planner
from engine.resources import resource

REPORT = resource("rules/demo/report.md")
REVENUE, REVENUE_BEFORE, COST, EXPENSES, INTEREST = "t1_r2_c2", "t1_r2_c3", "t1_r3_c2", "t1_r4_c2", "t1_r5_c2"
CASH, BORROWINGS = "t2_r2_c2", "t2_r3_c2"

PLAN = (
    Piece("growth", "Find the growth of revenue.", (REVENUE, REVENUE_BEFORE), method="growth"),
    Piece("net_debt", formula=f"{BORROWINGS} - {CASH}"),
    Piece("profit", "Find the operating profit.", (REVENUE, COST, EXPENSES), method="calculation"),
    Piece("cover", "Find how often profit covers the interest.", ("profit", INTEREST), method="calculation"),
    Piece("leverage", "Find the years of profit that repay the debt.", ("net_debt", "profit"), method="calculation"),
    Piece("margin", formula=f"profit / {REVENUE}"),
)
QUESTION = "By what share did borrowings fall in 2025?"
CORRECTED_COST = Fraction(397_400_000)
WITHDRAWAL = "the auditor is re-examining a bank balance"
STALLED = "stalled"

# A script stands in for a model, so that nothing is downloaded. The first key that a prompt holds gives the reply.
_SCRIPT = {
    "It was refused": "236.0 - 211.1 = 24.9\n24.9 / 236.0 = 0.1055\nAnswer: 0.1055",
    QUESTION: "263.0 - 211.1 = 51.9\n51.9 / 263.0 = 0.1973\nAnswer: 0.1973",
    "operating profit": f"{REVENUE} - {COST} - {EXPENSES}",
    "covers the interest": f"profit / {INTEREST}",
    "repay the debt": "net_debt / profit",
}


def _reply(prompt: str) -> str:
    return next(reply for key, reply in _SCRIPT.items() if key in prompt)


def stand_in() -> ScriptedModel:
    return ScriptedModel(_reply)


def givens() -> list[Quantity]:
    return [given for given in extract(read_document(REPORT)) if not given.is_year]


def begin(graph: Graph) -> Planner:
    planner = Planner(graph)
    planner.give_all(givens())
    planner.add(PLAN)
    return planner


def answer(graph: Graph) -> Outcome:
    return solve_with_model(graph, QUESTION, givens(), REPORT.read_text(encoding="utf-8"))


def _work_until_killed(ledger: str) -> None:
    """Work on the plan, and hang in the middle of the second call."""

    def reply(prompt: str) -> str:
        if len(model.prompts) > 1:
            print(STALLED, flush=True)
            sys.stdin.read()  # Returns only if the demo itself has died.
            os._exit(1)
        return _reply(prompt)

    model = ScriptedModel(reply)
    with Graph(ledger, model=model) as graph:
        Planner(graph).run()


if __name__ == "__main__":
    _work_until_killed(sys.argv[1])
