"""What the rules can derive, and which beliefs rest on an atom."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import Literal

from engine.explain.joins import Joins
from engine.explain.terms import Env, match, values
from engine.explain.world import Way, World, public, ways_of
from engine.history.workspace import Workspace
from engine.language import syntax as s
from engine.terms.values import Atom, read_atom, signature_of, sorted_atoms
from engine.view.evaluation import parts

Origin = Literal["rule", "choice"]


def derivable(workspace: Workspace) -> dict[str, Origin]:
    found: dict[str, Origin] = {}
    for way in (way for rule in workspace.program.written for way in ways_of(rule)):
        if not way.head or way.head.internal:
            continue
        name = way.head.signature
        if way.mode != "rule":
            found[name] = "choice"
        elif not any(isinstance(part, s.Pred) and not part.sign and part.signature == name for part in way.body):
            found.setdefault(name, "rule")
    return found


def dependants(workspace: Workspace, atoms: Sequence[str], depth: int | None) -> dict[Atom, list[Atom]]:
    """Breadth first, so the nearest come first."""
    readers = _Readers(World(workspace))
    found: dict[Atom, list[Atom]] = {}
    seen, queue = set(atoms), deque((atom, 1) for atom in atoms)
    while queue:
        atom, level = queue.popleft()
        heads = found[read_atom(atom)] = sorted_atoms(set(readers.heads(atom)))
        if fresh := [text for text in map(str, heads) if text not in seen and (depth is None or level < depth)]:
            seen.update(fresh)
            queue += ((text, level + 1) for text in fresh)
    return found


class _Readers:
    def __init__(self, world: World) -> None:
        self._world, self._joins = world, Joins(world)
        self._uses: dict[str, list[tuple[Way, s.Pred, s.Element | None]]] = defaultdict(list)
        for way in (way for ways in world.ways.values() for way in ways if way.head and not way.head.internal):
            for literal, element in self._premises(way.body):
                self._uses[literal.signature].append((way, literal, element))

    def _premises(self, body: Sequence[s.Node]) -> Iterator[tuple[s.Pred, s.Element | None]]:
        """The atoms that a body reads, also in its aggregates and in the `ensure` whose failure it reports."""
        for part in body:
            if isinstance(part, s.Pred) and part.internal:
                for premises, _ in self._world.ensured(part):
                    yield from self._premises(premises)
            elif isinstance(part, s.Pred):
                yield from [(part, None)] * (part.sign != 1)
            else:
                for element in s.find(s.Element, part):
                    yield from ((atom, element) for atom in s.find(s.Pred, element) if atom.sign != 1)

    def heads(self, atom: str) -> Iterator[str]:
        self._world.budget.seconds_left()
        for way, literal, element in self._uses[signature_of(atom)] if self._world.holds(atom) else ():
            if (env := match(literal.args, parts(atom)[1], {})) is None:
                continue
            envs = self._joins.solve(self._joins.element_body(element), way.scope, env) if element else None
            for inner in [env] if envs is None else (member.env for member in envs):
                yield from (head for head in self._derived(way, inner) if head != atom)

    def _derived(self, way: Way, env: Env) -> Iterator[str]:
        assert way.head
        names = {*way.scope.globals, *s.variables(way.head)}
        for found in self._joins.solve(way.body, way.scope, {name: env[name] for name in names & env.keys()}):
            if found.env.keys() >= set(s.variables(way.head)):
                yield from (head for head in map(public, values(way.head, found.env)) if self._world.holds(head))
