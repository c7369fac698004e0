"""The neighbourhood of one atom, one step of the plan, or one piece of the planner."""

import functools
from collections import deque
from collections.abc import Callable, Iterator
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from bridges.api.frame import At, Branch, Operation, Result
from bridges.api.recall import Bookkeeping, clip
from bridges.api.session import Session
from engine import Atom, Explanation, Graph, InputError
from engine.reasoning.agent.tasks import TaskPlan
from engine.reasoning.agent.tasks.states import Reasons
from engine.reasoning.agent.thinking import untrusted
from engine.terms.values import write_prose, write_value

Kind = Literal["atom", "step", "piece"]

_OUTCOMES = {"gives": "product({}, X)", "failed:": "piece_failed({}, X)", "blocked:": "piece_blocked({}, _, X)"}


class Neighbour(Result):
    kind: str
    """`atom`, `step` or `piece`, which can be zoomed in turn, or `condition`: a comparison, a total or a call."""
    id: str
    state: str
    depth: int
    via: str
    """The id of the nearer one that it is linked to."""


class Zoomed(Result):
    kind: str
    """`atom`, `step` or `piece`."""
    id: str
    state: str
    rests_on: list[Neighbour]
    """Nearest first. For an atom that does not hold, the premises that fail."""
    supports: list[Neighbour]
    """What rests on it, nearest first."""
    more: bool
    """Whether `depth` or `limit` has left something out."""
    revision: int


class _Node(NamedTuple):
    kind: str
    id: str
    proof: Explanation | None = None


class _Map:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._plan, self._bookkeeping = graph, TaskPlan(graph), Bookkeeping()
        self._steps = {step.id: step for step in self._plan.steps(reasons=False)}
        self._untrusted = {str(atom): reason for atom, reason in untrusted(graph).items()}
        self._reasons = Reasons(graph)
        self._why = functools.cache(graph.why)
        rows = graph.query("piece(Piece, _, Instruction, _)") if "piece_uses/4" in graph.predicates else []
        self._pieces = {write_prose(row["Piece"]): row for row in rows}

    def find(self, target: str, kind: Kind | None) -> _Node:
        for name, known in (("step", self._steps), ("piece", self._pieces)):
            if kind in (None, name) and target in known:
                return _Node(name, target)
            if kind == name:
                raise InputError(f"there is no {name} {clip(target)!r}", hint=f"there are: {clip(', '.join(known))}")
        try:
            return self._proved(self._why(target))
        except InputError as error:
            message = f"{clip(target)!r} is no step, no piece and no atom: {error.message}"
            raise InputError(message, error.location, error.hint) from None

    def _proved(self, proof: Explanation) -> _Node:
        return _Node("atom" if proof.atom else "condition", str(proof.atom or proof.text), proof)

    def state(self, node: _Node) -> str:
        if node.kind == "step":
            step = self._reasons.added_to(self._steps[node.id])
            remarks = [step.reason, step.waits_for and f"waits for {', '.join(step.waits_for)}", step.note]
            return "; ".join([f"{step.status}: {step.title}", *map(str, filter(None, remarks))])
        if node.kind == "piece":
            return self._piece_state(node.id)
        if node.id in self._untrusted:
            return f"untrusted, and not believed: {self._untrusted[node.id]}"
        proof = node.proof or self._why(node.id)
        if proof.kind in ("derived", "chosen") and proof.location:
            return f"{proof.kind} by {' '.join(proof.location.text.split())}"
        return proof.note or "holds"

    def _piece_state(self, id: str) -> str:
        row = self._pieces[id]
        piece, said = write_value(row["Piece"]), []
        for word, pattern in _OUTCOMES.items():
            said += [f"{word} {write_prose(found['X'])}" for found in self._graph.query(pattern.format(piece))]
        return "; ".join([*(said or ["open"]), str(row["Instruction"])])

    def below(self, node: _Node) -> Iterator[_Node]:
        if node.kind == "step":
            grounds = list(map(str, self._plan.grounds(node.id)))
            yield from (_Node("atom", atom) for atom in grounds)
            yield from (_Node("step", id) for id in self._steps[node.id].after)
            for premise in self._steps[node.id].rests_on:
                if premise.startswith("not "):
                    note = "holds" if self._graph.query(premise) else "does not hold"
                    yield _Node("condition", premise, Explanation("note", premise, note))
                elif premise in self._steps[node.id].waits_for and premise not in grounds:
                    yield self._awaited(premise)
        elif node.kind == "piece":
            for row in self._graph.query(f"piece_uses({write_value(self._pieces[node.id]['Piece'])}, _, _, Source)"):
                if (name := write_prose(row["Source"])) in self._pieces:
                    yield _Node("piece", name)
                for value in self._graph.query(f"input_value({write_value(row['Source'])}, Value)"):
                    yield _Node("atom", str(Atom("input_value", row["Source"], value["Value"])))
        else:
            for child in (node.proof or self._why(node.id)).children:
                yield from map(self._proved, child.children if child.kind == "rule" else [child])

    def _awaited(self, premise: str) -> _Node:
        try:
            return self._proved(self._why(premise))
        except InputError:  # It has a `_`.
            return _Node("condition", premise, Explanation("note", premise, "has no match"))

    def above(self, node: _Node) -> Iterator[_Node]:
        if node.kind == "step":
            yield from (_Node("step", step.id) for step in self._steps.values() if node.id in step.after)
        elif node.kind == "piece":
            users = self._graph.query(f"piece_uses(User, _, _, {write_value(self._pieces[node.id]['Piece'])})")
            yield from (_Node("piece", write_prose(row["User"])) for row in users)
        else:
            [(atom, heads)] = self._graph.dependants(node.id, depth=1).items()
            yield from (_Node("step", id) for id in self._plan.resting_on(atom) if id in self._steps)
            yield from (_Node("atom", str(head)) for head in self._bookkeeping.without(heads))

    def around(
        self, start: _Node, next_to: Callable[[_Node], Iterator[_Node]], depth: int, limit: int
    ) -> tuple[list[Neighbour], bool]:
        found: list[Neighbour] = []
        seen, queue = {start[:2]}, deque([(start, 1)])
        while queue:
            node, level = queue.popleft()
            for other in next_to(node):
                if other[:2] in seen:
                    continue
                if level > depth or len(found) == limit:
                    return found, True
                seen.add(other[:2])
                queue.append((other, level + 1))
                state = clip(self.state(other))
                found.append(Neighbour(kind=other.kind, id=clip(other.id), state=state, depth=level, via=clip(node.id)))
        return found, False


def zoom(
    session: Session,
    target: Annotated[
        str,
        Field(
            min_length=1,
            description="An atom without variables, the id of a step of the plan, or the name of a planner's piece.",
            examples=["adult(ann)"],
        ),
    ],
    depth: Annotated[int, Field(ge=0, le=50, description="How many links to follow in each direction.")] = 1,
    kind: Annotated[Kind | None, Field(description="Only if a step, a piece and an atom have the same name.")] = None,
    limit: Annotated[int, Field(ge=1, le=500, description="The most neighbours in each direction.")] = 30,
    branch: Branch = None,
    at: At = None,
) -> Zoomed:
    """Open one atom, step or piece: its state, what it rests on, and what rests on it, to a chosen depth.

    Use it to see what a correction would touch, or why a step is open.
    """
    with session.reading(branch, at) as graph, graph.supposing():
        chart = _Map(graph)
        start = chart.find(target, kind)
        (below, cut_below), (above, cut_above) = (
            chart.around(start, next_to, depth, limit) for next_to in (chart.below, chart.above)
        )
        return Zoomed(
            kind=start.kind,
            id=start.id,
            state=chart.state(start),
            rests_on=below,
            supports=above,
            more=cut_below or cut_above,
            revision=graph.revision,
        )


OPERATIONS = [Operation(zoom, read_only=True, cacheable=True)]
