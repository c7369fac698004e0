"""The order in which to test a body: the author's, except that a premise waits for the values that it needs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from engine.language import syntax as s
from engine.language.binding import Scope, is_positive

Cost = Callable[[s.Node, set[str]], float]


def order(body: Sequence[s.Node], scope: Scope, bound: Iterable[str], cost: Cost | None = None) -> list[int]:
    """Positions in the body. An atom that had to be matched before its arithmetic could be checked comes twice.

    With a `cost`, the cheapest of the premises that are ready goes first, in place of the earliest.
    """
    known, waiting, ordered, again = set(bound), dict(enumerate(body)), [], []
    while waiting:
        # A call is made only when all that does not need its result holds, so it has no answer before then.
        results = {name for part in waiting.values() if isinstance(part, s.External) for name in _outputs(part)} - known
        ranks = {}
        for position, literal in waiting.items():
            needs, binds = scope.mentioned(literal) - known, scope.binds(literal, known)
            if not needs <= binds:
                ranks[position] = 4 if is_positive(literal) or isinstance(literal, s.Pool) else 5
            elif isinstance(literal, s.External):
                ranks[position] = 2
            elif needs & results:
                ranks[position] = 3
            elif needs <= _plain_variables(literal):
                ranks[position] = 0
                if not cost:
                    break
            else:
                ranks[position] = 1
        position = min(ranks, key=lambda at: (ranks[at], cost(body[at], known) if cost and not ranks[at] else 0))
        literal = waiting.pop(position)
        known |= scope.mentioned(literal) if isinstance(literal, s.Pool) else scope.binds(literal, known)
        ordered.append(position)
        again += [position] * (ranks[position] == 4 and is_positive(literal))
    return ordered + again


def _outputs(external: s.External) -> list[str]:
    return [] if external.sign else s.variables(*external.outputs)


def _plain_variables(node: s.Node) -> set[str]:
    """Those outside arithmetic. `q(2*X)` finds only a whole X, so any other source of X goes first."""
    if isinstance(node, s.Var):
        return {node.name}
    return set() if isinstance(node, s.Operation) else set().union(*map(_plain_variables, node.children()))
