"""A lattice is grown from extractions of which a share is wrong, with a verifier that errs too."""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from engine import Graph
from engine.reasoning.learning import Claim, Lattice

_A_CONTEXT = 10
_PERSISTENT = 0.5
"""The share of wrong extractions that repeat a misconception, and of verdicts that depend on the claim alone."""


class Taxonomy:
    """A random tree of kinds, a fifth of which have a second name."""

    def __init__(self, draw: random.Random, size: int) -> None:
        self._parent = {f"kind {n}": f"kind {draw.randrange((n + 1) // 2)}" for n in range(1, size)}
        self._meaning = {f"name {n}": f"kind {n}" for n in draw.sample(range(size), size // 5)}
        self.names = ["kind 0", *self._parent, *self._meaning]
        self.edges = [Claim(*pair) for pair in self._parent.items()]
        self.edges += [Claim(*pair, alias=True) for pair in self._meaning.items()]

    def holds(self, claim: Claim) -> bool:
        kind, other = (self._meaning.get(name, name) for name in (claim.name, claim.other))
        while not claim.alias and kind in self._parent:
            if (kind := self._parent[kind]) == other:
                return True
        return claim.alias and kind == other

    def mistake(self, draw: random.Random) -> Claim:
        """An edge turned round, a wrong parent, or a wrong alias."""
        while True:
            edge, (name, other) = draw.choice(self.edges), draw.sample(self.names, 2)
            claim = draw.choice([Claim(edge.other, edge.name), Claim(name, other), Claim(name, other, alias=True)])
            if not self.holds(claim):
                return claim


@dataclass(frozen=True)
class Extractions:
    extractions: int
    kinds: int
    wrong: float
    false_accepts: float
    false_rejects: float
    audits: int

    def run(self, seed: int) -> dict[str, Counter[str]]:
        """For each way to admit an edge, how many true and false ones it admits."""
        draw = random.Random(f"extractions {seed}")
        taxonomy = Taxonomy(draw, self.kinds)
        misconceptions = [taxonomy.mistake(draw) for _ in range(self.kinds // 5)]
        claims = [
            draw.choice(misconceptions) if draw.random() < _PERSISTENT else taxonomy.mistake(draw)
            for _ in range(round(self.extractions * self.wrong))
        ]
        claims += draw.choices(taxonomy.edges, k=self.extractions - len(claims))
        draw.shuffle(claims)

        def verify(passage: str, claim: Claim) -> bool:
            """On half of the claims it gives one verdict in every passage, so a second look does not help."""
            fixed = random.Random(f"{seed} {claim}")
            luck = fixed if fixed.random() < _PERSISTENT else random.Random(f"{seed} {claim} {passage}")
            return luck.random() >= self.false_rejects if taxonomy.holds(claim) else luck.random() < self.false_accepts

        seen = defaultdict(set)
        with Graph() as graph:
            lattice = Lattice(graph, verify)
            for start in range(0, len(claims), _A_CONTEXT):
                lattice.add(f"context {start}", f"passage {start}", claims[start : start + _A_CONTEXT])
                for claim in claims[start : start + _A_CONTEXT]:
                    seen[claim].add(start)
            admitted: dict[str, Collection[Claim]] = {
                "admit everything": seen,
                "two contexts, unverified": [claim for claim, contexts in seen.items() if len(contexts) > 1],
                "verified once": _with_status(lattice, "provisional", "confirmed"),
                "lattice: confirmed": _with_status(lattice, "confirmed"),
            }
            self._audit(lattice, taxonomy, draw)
            admitted[f"lattice: confirmed, after {self.audits} audits"] = _with_status(lattice, "confirmed")
        return {
            name: Counter(true=(true := sum(map(taxonomy.holds, edges))), false=len(edges) - true)
            for name, edges in admitted.items()
        }

    def _audit(self, lattice: Lattice, taxonomy: Taxonomy, draw: random.Random) -> None:
        """Each audit gets the truth on one claim: a confirmed edge that shares blame, or else a random conclusion."""
        for _ in range(self.audits):
            suspects = [edge.claim for edge in lattice.edges() if edge.suspect and edge.status == "confirmed"]
            pool = suspects or [Claim(row["A"], row["B"]) for row in lattice.graph.query("lattice_is_a(A, B)")]
            if pool:
                claim = draw.choice(pool)
                (lattice.affirm if taxonomy.holds(claim) else lattice.deny)(claim)


def _with_status(lattice: Lattice, *statuses: str) -> list[Claim]:
    return [edge.claim for edge in lattice.edges() if edge.status in statuses]
