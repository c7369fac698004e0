"""Fit the models of a library: linear ones and networks with autograd, and trees with LightGBM."""

from __future__ import annotations

import importlib
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np

from engine.errors import EngineError
from engine.graph.pools import Pool, call_on
from engine.reasoning.numeric.ranking.models import Array, Ensemble, Forest, Linear, Network, softmax

T = TypeVar("T")

_MOST_THREADS = 4
"""Each fit holds its own copy of the features."""
_TREES = {
    "learning_rate": 0.11,
    "num_leaves": 20,
    "max_depth": 8,
    "max_bin": 63,
    "feature_fraction": 0.25,
    "lambda_l2": 10,
    "feature_pre_filter": False,
    "use_missing": False,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "seed": 0,
    "verbose": -1,
}


_EPOCHS, _RATE, _DECAY, _DROPOUT = 16, 0.004, 0.3, 0.3
_BASE_ODDS = -3
"""About one quantity in twenty is an operand. A network has no bias on its output, so it starts from here."""


def _extra(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except (ImportError, OSError) as error:
        hint = 'in a clone of Tenet, run: pip install -e ".[forge]"'
        raise EngineError(f"training a library needs the `forge` extra ({error})", hint=hint) from error


def side_by_side(fit: Callable[[int], T], folds: Sequence[int], spread: bool = False) -> Iterator[T]:
    """One thread a fit, and none within it, so that a library does not depend on the number of cores."""
    pool = ThreadPoolExecutor(len(folds) if spread else min(os.cpu_count() or 1, _MOST_THREADS))
    try:
        yield from pool.map(fit, folds)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def fit_on(pool: Pool | None, fit: Callable[..., T], *args: Any) -> T:
    """On a worker if there is a pool. Only the rows that the fit learns from travel."""
    return call_on(pool, _with_one_thread, fit, args) if pool else fit(*args)


def _with_one_thread(fit: Callable[..., T], args: Sequence[Any]) -> T:
    with one_blas_thread():
        return fit(*args)


def one_blas_thread() -> Any:
    """The products here are small, and more threads would only spin."""
    return _extra("threadpoolctl").threadpool_limits(1, user_api="blas")


class Cues:
    """Rows of cues as a sparse matrix. A cue must occur in several groups, so no rare phrase of the data is kept."""

    def __init__(self, groups: Sequence[Sequence[Sequence[str]]], least: int) -> None:
        sparse = _extra("scipy.sparse")
        counts = Counter(cue for group in groups for cue in set().union(*group))
        self.names = sorted(cue for cue, count in counts.items() if count >= least or not cue)
        places = {cue: place for place, cue in enumerate(self.names)}
        rows = [[places[cue] for cue in row if cue in places] for group in groups for row in group]
        starts = np.cumsum([0, *map(len, rows)])
        columns = np.array([place for row in rows for place in row], dtype=np.int32)
        ones = np.ones(len(columns), dtype=np.float32)
        self.matrix = sparse.csr_matrix((ones, columns, starts), shape=(len(rows), len(places)))

    def model(self, weights: Array, smallest: float) -> Linear:
        kept = np.flatnonzero(np.abs(weights).max(axis=1) >= smallest)
        rows = {self.names[i]: [round(float(weight), 2) or 0 for weight in weights[i]] for i in kept}
        return Linear(rows, weights.shape[1])


def fit_linear(matrix: Any, targets: Array, penalty: float, offset: Array | float = 0, rounds: int = 80) -> Array:
    """Ridge logistic regression by Adam: a softmax over the columns of `targets`, or a sigmoid for a single one."""

    def slope(weights: Array, step: int) -> Array:
        scores = matrix @ weights.astype(np.float32) + offset
        chances = softmax(scores) if targets.shape[1] > 1 else (1 + np.tanh(scores / 2)) / 2
        return np.asarray(matrix.T @ (chances - targets).astype(np.float32) + penalty * weights)

    weights, adam = np.zeros((matrix.shape[1], targets.shape[1])), _extra("autograd.misc.optimizers").adam
    for rate in _falling(0.12, stages=4):
        weights = adam(slope, weights, num_iters=rounds // 4, step_size=rate, b1=0.8, b2=0.95, eps=1e-6)
    return weights.astype(np.float32)


def _falling(rate: float, stages: int) -> list[float]:
    """A rate that falls evenly to zero, as it is in the middle of each stage."""
    return [rate * (1 - (stage + 0.5) / stages) for stage in range(stages)]


def fit_shapes(matrix: Any, labels: Sequence[int], shapes: int) -> Array:
    targets = np.eye(shapes, dtype=np.float32)[list(labels)]
    return fit_linear(matrix, targets, penalty=2)


def fit_proposer(cues: Sequence[Sequence[str]], labels: Sequence[int], shapes: int) -> Linear:
    questions = Cues([[row] for row in cues], least=4)
    return questions.model(fit_shapes(questions.matrix, labels, shapes), smallest=0.05)


def fit_trees(matrix: Array, labels: Array, rounds: int, **settings: object) -> Any:
    lightgbm = _extra("lightgbm")
    return lightgbm.train({**_TREES, **settings}, lightgbm.Dataset(matrix, labels), rounds)


def fit_relevance(features: Sequence[str], matrix: Array, used: Array, sizes: Array) -> tuple[Any, Ensemble]:
    """Log-odds that a row is used. LightGBM's own form of the trees comes too, as it scores many rows faster."""
    booster = fit_trees(matrix, used, 160, objective="binary", min_data_in_leaf=min(40, len(used) // 20))
    network = fit_network(
        matrix, sizes, lambda scores, rows, _: (1 + np.tanh((scores + _BASE_ODDS) / 2)) / 2 - used[rows], width=63
    )
    hidden, bias, output = network.weights.values()
    constant = Network([[*row, 0] for row in hidden], [*bias, 1], [*output, _BASE_ODDS])
    return booster, Ensemble(as_forest(booster, features), constant)


def fit_choice(
    features: Sequence[str], matrix: Array, right: Array, sizes: Array, offset: Array, networks: int
) -> tuple[Any, Ensemble]:
    """Scores for a softmax within each group of rows. `offset` makes up for rows that were not sampled."""
    booster = fit_trees(
        matrix, right, 240, objective=lambda scores, _: _slope(scores + offset, right, sizes), min_sum_hessian_in_leaf=1
    )

    def slope(scores: Array, rows: Array, own: Array) -> Array:
        return _slope(scores + offset[rows], right[rows], own)[0]

    network = _mean([fit_network(matrix, sizes, slope, seed=seed) for seed in range(networks)])
    return booster, Ensemble(as_forest(booster, features), network)


def _mean(networks: Sequence[Network]) -> Network:
    """Networks side by side are one wider network."""
    hidden, bias, output = (np.hstack([each.weights[part] for each in networks]) for part in networks[0].weights)
    listed = [[weight or 0 for weight in row] for row in hidden.tolist()]
    return Network(listed, bias.tolist(), (output / len(networks)).round(5).tolist())


def bulk_scores(booster: Any, model: Ensemble, matrix: Array) -> Array:
    """What `model.scores` gives."""
    return np.asarray((booster.predict(matrix, raw_score=True, num_threads=1) + model.network.scores(matrix)) / 2)


def fit_network(
    matrix: Array, sizes: Array, slope: Callable[[Array, Array, Array], Array], width: int = 96, seed: int = 0
) -> Network:
    """By Adam on batches of whole groups. `slope(scores, rows, sizes)` is the gradient of the loss for each row."""
    random = np.random.default_rng(seed)
    inputs = Network.inputs(matrix)
    mean, spread = inputs[::7].mean(axis=0), inputs[::7].std(axis=0)
    # Constant inputs say nothing, and many features are missing together.
    kept = np.sort(np.unique((random.random(len(inputs[::7]), np.float32) @ inputs[::7]), return_index=True)[1])
    kept = kept[spread[kept] > 1e-4]
    scale = 1 / np.maximum(spread[kept], 0.2)
    inputs = (inputs.take(kept, axis=1) - mean[kept]) * scale
    starts = np.cumsum(sizes) - sizes
    parts = [
        random.normal(0, 0.5 / len(kept) ** 0.5, (len(kept), width)).astype(np.float32),
        np.zeros(width, dtype=np.float32),
        random.normal(0, 0.5 / width**0.5, width).astype(np.float32),
    ]
    autograd, adam = _extra("autograd"), _extra("autograd.misc.optimizers").adam

    def forward(parts: Sequence[Any], batch: Array) -> Any:
        hidden = batch @ parts[0] + parts[1]
        return (hidden * (hidden > 0)) @ parts[2]

    def gradient(parts: Sequence[Array], step: int) -> Any:
        groups = batches[step]
        rows = np.concatenate([np.arange(starts[group], starts[group] + sizes[group]) for group in groups])
        # All rows of a group lose the same inputs, so that they stay comparable.
        shown = (random.random((len(groups), len(kept))) > _DROPOUT).astype(np.float32) / (1 - _DROPOUT)
        batch = inputs[rows] * np.repeat(shown, sizes[groups], axis=0)
        backward, scores = autograd.make_vjp(forward)([part.astype(np.float32) for part in parts], batch)
        return backward(slope(scores, rows, sizes[groups]).astype(np.float32))

    for rate in _falling(_RATE, _EPOCHS):
        batches = np.array_split(random.permutation(len(sizes)), len(sizes) // 16 + 1)
        parts = [part * (1 - rate * _DECAY) ** len(batches) for part in parts]
        parts = adam(gradient, parts, num_iters=len(batches), step_size=rate, b2=0.99, eps=1e-6)
    weights = np.zeros((len(mean), width))
    weights[kept] = parts[0] * scale[:, None]
    weights = weights.round(3)
    listed = [[weight or 0 for weight in row] for row in weights.tolist()]
    return Network(listed, (parts[1] - mean @ weights).round(4).tolist(), parts[2].astype(float).round(4).tolist())


def _slope(scores: Array, right: Array, sizes: Array) -> tuple[Array, Array]:
    """The gradient and curvature that raise the total probability of the right rows within each group."""
    starts = np.cumsum(sizes) - sizes
    weights = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-30
    chances = weights / np.repeat(np.add.reduceat(weights, starts), sizes)
    wanted = weights * right / np.repeat(np.add.reduceat(weights * right, starts), sizes)
    return chances - wanted, np.maximum(chances * (1 - chances), 1e-6)


def as_forest(booster: Any, features: Sequence[str]) -> Forest:
    return Forest(features, [_as_tree(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]])


def _as_tree(root: Mapping[str, Any]) -> dict[str, list[float]]:
    tree: dict[str, list[float]] = {"feature": [], "threshold": [], "left": [], "right": [], "leaf": []}

    def add(node: Mapping[str, Any]) -> int:
        if "leaf_value" in node:
            tree["leaf"].append(round(node["leaf_value"], 4))
            return -len(tree["leaf"])
        place = len(tree["feature"])
        threshold = float(f"{np.clip(node['threshold'], -1e30, 1e30):.6g}")
        for name, value in ("feature", node["split_feature"]), ("threshold", threshold), ("left", 0), ("right", 0):
            tree[name].append(value)
        tree["left"][place], tree["right"][place] = add(node["left_child"]), add(node["right_child"])
        return place

    add(root)
    return tree
