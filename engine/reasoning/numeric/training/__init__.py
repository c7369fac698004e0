"""Train a template library from a data set: mine templates, certify them against its oracle, and fit the rankers."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from engine.errors import InputError
from engine.graph.pools import Pool
from engine.reasoning.numeric.adapters.arithmetic import Arithmetic
from engine.reasoning.numeric.adapters.base import Adapter, Method, Unusable
from engine.reasoning.numeric.answering.library import TemplateLibrary
from engine.reasoning.numeric.ranking.wording import Wording
from engine.reasoning.numeric.training.admission import certify
from engine.reasoning.numeric.training.fitting import fit_proposer, one_blas_thread
from engine.reasoning.numeric.training.rankers import train

NOTICE = "Admission certifies a template, not an answer."


def train_library(
    adapter: Adapter[Any],
    path: str | Path,
    *,
    support: int = 3,
    precision: float = 0.9,
    folds: int = 4,
    progress: Callable[[str], None] = lambda stage: None,
    pool: Pool | None = None,
) -> TemplateLibrary:
    """A template must reproduce the oracle on `support` items. The threshold aims at `precision` when held out."""
    if support < 2 or folds < 2 or not 0 < precision <= 1:
        raise InputError("support and folds must be at least 2, and precision above 0 and at most 1")
    path = Path(path)
    progress("mining templates")
    items = adapter.read(path)
    methods = list(adapter.methods(items))
    progress("certifying templates")
    trials = certify(adapter, items, methods, support)
    admitted = [trial for trial in trials if not trial.refusals]
    refusals = Counter(reason for trial in trials for reason in trial.refusals)
    unusable = Counter(str(method) for method in methods if isinstance(method, Unusable))
    if not admitted:
        reasons = ", ".join(f"{reason} ({count})" for reason, count in (refusals + unusable).most_common())
        raise InputError(f"{path}: no template was admitted", hint=f"the reasons are: {reasons}")
    templates = tuple(trial.shape for trial in admitted)
    labels = {item: place for place, trial in enumerate(admitted) for item in trial.reproduced}
    report: dict[str, Any] = {
        "notice": NOTICE,
        "adapter": adapter.name,
        "data": {"file": path.name, "sha256": hashlib.sha256(path.read_bytes()).hexdigest()},
        "settings": {"support": support},
        "counts": {"items": len(items), "covered": len(labels), "mined": len(trials), "admitted": len(admitted)},
        "unusable_items": dict(unusable.most_common()),
        "refused_shapes": dict(refusals.most_common()),
        "controls": {
            "corrupted_runs": sum(trial.corrupted_runs for trial in admitted),
            "corrupted_passed": sum(trial.corrupted_passed for trial in admitted),
            "swapped_oracle_runs": sum(trial.swapped_runs for trial in admitted),
            "swapped_oracle_passed": sum(trial.swapped_passed for trial in admitted),
        },
        "shapes": {trial.shape: f"{len(trial.reproduced)} of {trial.items}" for trial in admitted},
    }
    progress("learning to propose templates")
    proposer = fit_proposer([Wording(items[i].question).cues() for i in labels], list(labels.values()), len(templates))
    rankers = None
    if isinstance(adapter, Arithmetic):
        solved = [method if isinstance(method, Method) else None for method in methods]
        with one_blas_thread():
            rankers, report["cross_validation"] = train(
                items, solved, labels, templates, precision, folds, progress, pool
            )
        report["settings"] |= {"precision": precision, "folds": folds}
    return TemplateLibrary(templates, proposer, rankers, report)
