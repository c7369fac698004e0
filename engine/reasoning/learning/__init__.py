"""Learning that can be taken back. The rules are in `rules/methods`, `rules/lattice` and `rules/rule-trials`."""

from engine.reasoning.learning.contracts import Method
from engine.reasoning.learning.lattice import Claim, Edge, Lattice
from engine.reasoning.learning.methods import Methods, Outcome
from engine.reasoning.learning.proposals import Attempt, Proposal, learnt_rules, propose_rules, undo_rules

__all__ = [
    "Attempt",
    "Claim",
    "Edge",
    "Lattice",
    "Method",
    "Methods",
    "Outcome",
    "Proposal",
    "learnt_rules",
    "propose_rules",
    "undo_rules",
]
