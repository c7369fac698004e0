"""The two kinds of learnt model in a library. Both are plain numbers, evaluated with numpy."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

MISSING = -99.0
_ROWS_AT_ONCE = 256


def softmax(scores: Array) -> Array:
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


class Linear:
    """A row of weights for each cue, such as a word. Unknown cues count for nothing."""

    def __init__(self, weights: Mapping[str, Sequence[float]], outputs: int) -> None:
        self.weights = weights
        self._rows = {cue: row for row, cue in enumerate(weights)}
        self._matrix = np.array(list(weights.values()), dtype=float).reshape(len(weights), outputs)
        if not np.isfinite(self._matrix).all():
            raise ValueError("a weight is not finite")

    def scores(self, cues: Iterable[str]) -> Array:
        return np.asarray(self._matrix[[self._rows[cue] for cue in cues if cue in self._rows]].sum(axis=0))


class Network:
    """One hidden layer of rectifiers over the same features as a forest. It errs in other places than trees do."""

    def __init__(self, hidden: Sequence[Sequence[float]], bias: Sequence[float], output: Sequence[float]) -> None:
        self.weights: dict[str, Any] = {"hidden": hidden, "bias": bias, "output": output}
        self._hidden, self._bias, self._output = (np.array(part, dtype=np.float32) for part in (hidden, bias, output))
        if self._hidden.ndim != 2 or not self._hidden.shape[1:] == self._bias.shape == self._output.shape:
            raise ValueError("the layers of a network do not fit")
        if not all(np.isfinite(part).all() for part in (self._hidden, self._bias, self._output)):
            raise ValueError("a weight is not finite")

    @staticmethod
    def inputs(matrix: Array) -> Array:
        """Each feature squashed, and whether it is missing."""
        missing = matrix == MISSING
        return np.hstack([np.where(missing, 0, np.arcsinh(matrix.clip(-30, 30))), missing], dtype=np.float32)

    def scores(self, matrix: Array) -> Array:
        # Row by row: for one product of this size BLAS wakes its threads, which then spin longer than a question takes.
        hidden = np.maximum(self.inputs(matrix)[:, None] @ self._hidden + self._bias, 0)
        return np.asarray(hidden @ self._output)[:, 0]


class Forest:
    """A sum of regression trees over named features.

    A tree is five lists. Node n sends a row to `left[n]` if its `feature[n]` is at most `threshold[n]`, and else to
    `right[n]`. A child is a later node, or `~k` for the value `leaf[k]`.
    """

    def __init__(self, features: Sequence[str], trees: Sequence[Mapping[str, Sequence[float]]]) -> None:
        self.features, self.trees = list(features), trees
        nodes: list[tuple[float, ...]] = []
        roots = []
        for tree in trees:
            root, inner, leaves = len(nodes), len(tree["feature"]), len(tree["leaf"])
            roots.append(root)
            splits = zip(tree["feature"], tree["threshold"], tree["left"], tree["right"], strict=True)
            for node, (feature, threshold, *children) in enumerate(splits):
                if not 0 <= feature < len(features) or not all(node < c < inner or -leaves <= c < 0 for c in children):
                    raise ValueError("a tree points outside itself")
                nodes.append((feature, threshold, *(root + (c if c >= 0 else inner - c - 1) for c in children), 0))
            if not leaves:
                raise ValueError("a tree has no leaf")
            # A leaf is its own child, so that all rows can take the same number of steps.
            nodes += [(0, 0, here, here, value) for here, value in enumerate(tree["leaf"], root + inner)]
        table = np.array(nodes, dtype=float).reshape(-1, 5)
        if not np.isfinite(table).all():
            raise ValueError("a tree holds a number that is not finite")
        self._roots = np.array(roots, dtype=np.intp)
        self._feature, self._children = table[:, 0].astype(np.intp), table[:, 2:4].astype(np.intp).ravel()
        self._threshold, self._value = table[:, 1].astype(np.float32), table[:, 4].copy()

    def scores(self, matrix: Array) -> Array:
        """One score for each row, whose columns are `features`."""
        blocks = (self._walk(matrix[at : at + _ROWS_AT_ONCE]) for at in range(0, len(matrix), _ROWS_AT_ONCE))
        return np.concatenate([np.zeros(0), *blocks])

    def _walk(self, block: Array) -> Array:
        cells = np.ascontiguousarray(block, dtype=np.float32).ravel()
        starts = np.arange(len(block))[:, None] * block.shape[1]
        at = np.tile(self._roots, (len(block), 1))
        while True:
            right = cells.take(starts + self._feature.take(at)) > self._threshold.take(at)
            following = self._children.take(2 * at + right)
            if np.array_equal(following, at):
                return np.asarray(self._value.take(at).sum(axis=1))
            at = following


class Ensemble(NamedTuple):
    """The mean of a forest and a network."""

    forest: Forest
    network: Network

    def scores(self, matrix: Array) -> Array:
        return np.asarray((self.forest.scores(matrix) + self.network.scores(matrix)) / 2)

    def to_dict(self) -> dict[str, Any]:
        return {"features": self.forest.features, "trees": self.forest.trees, "network": self.network.weights}

    @staticmethod
    def from_dict(content: Mapping[str, Any]) -> Ensemble:
        if len(content["network"]["hidden"]) != 2 * len(content["features"]):
            raise ValueError("a network does not fit its features")
        return Ensemble(Forest(content["features"], content["trees"]), Network(**content["network"]))
