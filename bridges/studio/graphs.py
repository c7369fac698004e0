"""The two graphs that the page draws: the atoms around one atom, and the predicates that rules connect."""

import time
from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from bridges.api.beliefs import OneAtom
from bridges.api.frame import Branch, Result
from bridges.api.session import Session
from bridges.studio.stored import stored
from engine import Explanation, Graph
from engine.explain.captions import wording
from engine.language import syntax as s
from engine.language.dependencies import derives, read_atoms

_FAN = 8
"""The most neighbours that are drawn on each side of an atom."""
_NODES = 60
_SECONDS = 0.5
"""After this, no further atom is followed to its dependants: one that feeds a large aggregate takes long."""
_DRAWN = ("told", "derived", "chosen", "missing", "absent", "call")

Use = Literal["positive", "negative", "aggregate"]


class Node(Result):
    text: str
    kind: str
    """`told`, `derived`, `chosen`, `missing`, `call`, or `more` for the neighbours that are left out."""
    atom: str | None = None


class Edge(Result):
    premise: int
    """A position among the nodes."""
    conclusion: int
    negative: bool


class Neighbourhood(Result):
    nodes: list[Node]
    """The atom itself comes first."""
    edges: list[Edge]


class Dependency(Result):
    """A rule, as the predicates that it connects."""

    source: str
    line: int
    text: str
    derives: list[str]
    """Empty for a constraint or a directive."""
    reads: dict[str, Use]
    """Signatures, and external atoms as `&name`."""


class Dependencies(Result):
    rules: list[Dependency]
    searched: list[str]
    """The predicates that follow a choice or a negative cycle, and so are left to the solver."""


class _Drawing:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.edges: dict[tuple[int, int], bool] = {}

    def place(self, node: Node) -> tuple[int, bool]:
        """Its position, and whether it is new."""
        for position, other in enumerate(self.nodes):
            if other.text == node.text and node.kind not in ("call", "more"):
                return position, False
        self.nodes.append(node)
        return len(self.nodes) - 1, True

    def more(self, count: int) -> int:
        return self.place(Node(text=f"{count:,} more", kind="more"))[0]


def _premises(step: Explanation) -> Iterator[Explanation]:
    """The nearest steps below that are about an atom or a call."""
    for child in step.children:
        if child.kind != "excluded":
            yield from [child] if child.kind in _DRAWN else _premises(child)


def _node(step: Explanation) -> Node:
    atom = str(step.atom) if step.atom else None
    if step.kind == "absent":
        return Node(text=step.text.removeprefix("not "), kind="missing", atom=atom)
    if step.kind == "call":
        answers = "; ".join(map(",".join, step.details["rows"]))
        return Node(text=f"&{step.details['name']}: {answers or 'no answer'}", kind="call")
    return Node(text=step.text, kind=step.kind, atom=atom)


def _draw_premises(drawing: _Drawing, root: Explanation, depth: int) -> None:
    queue = [(root, drawing.place(_node(root))[0], 1)]
    for step, conclusion, level in queue:
        premises = list(dict.fromkeys(_premises(step)))
        for premise in premises[:_FAN]:
            position, new = drawing.place(_node(premise))
            drawing.edges[position, conclusion] = premise.kind == "absent"
            if new and level < depth and len(drawing.nodes) < _NODES // 2:
                queue.append((premise, position, level + 1))
        if len(premises) > _FAN:
            drawing.edges[drawing.more(len(premises) - _FAN), conclusion] = False


def _draw_dependants(drawing: _Drawing, graph: Graph, atom: str, depth: int) -> None:
    queue, deadline = [(atom, 0, 1)], time.monotonic() + _SECONDS
    for text, premise, level in queue:
        if level > 1 and time.monotonic() > deadline:
            drawing.edges[premise, drawing.place(Node(text="not followed", kind="more"))[0]] = False
            continue
        (heads,) = graph.dependants(text, depth=1).values()
        for head in map(str, heads[:_FAN]):
            position, new = drawing.place(Node(text=head, kind="derived", atom=head))
            drawing.edges[premise, position] = False
            if new and level < depth and len(drawing.nodes) < _NODES // 2:
                queue.append((head, position, level + 1))
        if len(heads) > _FAN:
            drawing.edges[premise, drawing.more(len(heads) - _FAN)] = False


def _uses(rule: s.Rule, helpers: dict[str, list[s.Rule]]) -> Iterator[tuple[str, Use]]:
    """What a rule reads. A helper that the compiler made stands for what its own rules read."""
    gathered = {id(atom) for element in s.find(s.Element, *rule.body) for atom in s.find(s.Pred, element)}
    for atom in read_atoms(rule):
        use: Use = "aggregate" if id(atom) in gathered else "negative" if atom.sign == 1 else "positive"
        if atom.internal:
            yield from ((name, use) for each in helpers.get(atom.signature, ()) for name, _ in _uses(each, {}))
        else:
            yield atom.signature, use
    yield from ((f"&{call.name}", "positive") for call in s.find(s.External, rule))


class Graphs:
    def studio_neighbours(
        self,
        session: Session,
        atom: OneAtom,
        depth: Annotated[int, Field(ge=1, le=5, description="How many steps to go each way.")] = 2,
        branch: Branch = None,
    ) -> Neighbourhood:
        """Give the premises of an atom's proof, or those that it lacks, and the beliefs that rest on it."""
        drawing = _Drawing()
        with session.reading(branch) as graph:
            root = graph.why(atom)
            _draw_premises(drawing, root, depth)
            if root.atom:
                _draw_dependants(drawing, graph, str(root.atom), depth)
        edges = [Edge(premise=a, conclusion=b, negative=negative) for (a, b), negative in drawing.edges.items()]
        return Neighbourhood(nodes=drawing.nodes, edges=edges)

    def studio_dependencies(self, session: Session, branch: Branch = None) -> Dependencies:
        """List the rules, each with the predicates that it derives and reads."""
        with stored(session, branch) as (workspace, _):
            program = workspace.program
        helpers: dict[str, list[s.Rule]] = {}
        public = []
        for rule in program.written:
            if isinstance(rule.head, s.Pred) and rule.head.internal:
                helpers.setdefault(rule.head.signature, []).append(rule)
            elif not (isinstance(rule.head, s.Action) and rule.head.kind == "#show"):
                public.append(rule)
        rules = [
            Dependency(
                source=rule.at.file,
                line=rule.at.line,
                text=wording(rule.at),
                derives=sorted(derives(rule)),
                # Of two uses of one predicate, the last is kept, and `positive` sorts first in reverse.
                reads=dict(sorted(_uses(rule, helpers), key=lambda use: use[1], reverse=True)),
            )
            for rule in public
        ]
        return Dependencies(rules=rules, searched=sorted(program.split.open_predicates & program.signatures))
