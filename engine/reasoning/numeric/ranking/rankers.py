"""The learnt parts of a library, put to work on a case."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from engine.errors import InputError
from engine.reasoning.numeric.ranking.bindings import Binding, Proposal
from engine.reasoning.numeric.ranking.models import Array, Ensemble, Linear, softmax
from engine.reasoning.numeric.ranking.operands import Case, Features

FINALISTS = 12
"""How many bindings the rules carry out exactly."""


def with_wording(case: Case, wording: Array) -> Features:
    """The quantities' features, and the score of their words."""
    names, matrix = case.features
    extra = np.stack([wording, wording.max() - wording], axis=1).astype(np.float32)
    return Features([*names, "wording", "wording_behind"], np.hstack([matrix, extra]))


@dataclass(frozen=True)
class Rankers:
    wording: Linear
    """How likely a quantity is an operand, by the words around it."""
    operands: Ensemble
    """The same by all its features, as log-odds."""
    bindings: Ensemble
    threshold: Fraction | None
    """The least confidence that decides. None if cross-validation found none that is precise enough."""

    def relevance(self, case: Case) -> Array:
        if not case.givens:
            return np.zeros(0)
        wording = np.array([self.wording.scores(cues)[0] for cues in case.cues()])
        return _scores(self.operands, with_wording(case, wording))

    def chances(self, proposal: Proposal, bindings: Sequence[Binding]) -> Array:
        """For each binding, the chance that it is the one meant. What is left to 1 goes to "none of these"."""
        return softmax(_scores(self.bindings, proposal.features(bindings)))[:-1] if bindings else np.zeros(0)


def _scores(model: Ensemble, features: Features) -> Array:
    if model.forest.features != list(features.names):
        raise InputError("the library was trained with other features than this version has", hint="train it again")
    return model.scores(features.matrix)
