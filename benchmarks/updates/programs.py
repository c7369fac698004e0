"""Ordinary programs at real size. `make("closure")` gives one that takes `python -m clingo` a little over a second."""

from __future__ import annotations

import functools
import itertools
import random
from collections.abc import Callable

from benchmarks.updates import workloads
from benchmarks.updates.caseload import caseload
from benchmarks.updates.facts import Fact, fact
from benchmarks.updates.program import BATCH, CHANGES, Program, evolve
from benchmarks.updates.workloads import Rules

_SMALLEST = 24
_LONGEST_CHAIN = 1000


def closure(size: int, seed: int) -> Program:
    """All paths in a uniform random graph with two edges a node."""
    rules = Rules(
        asp="path(X,Y) :- edge(X,Y).\npath(X,Z) :- path(X,Y), edge(Y,Z).\n",
        derived={"path": 2},
        nemo="path(?X,?Y) :- edge(?X,?Y) .\npath(?X,?Z) :- path(?X,?Y), edge(?Y,?Z) .\n",
    )
    rng, nodes = random.Random(seed), size // 2
    facts, changes, batch = evolve(rng, size, lambda _: fact("edge", rng.randrange(nodes), rng.randrange(nodes)))
    return Program(rules, facts, changes, batch, fact("path", facts[0].args[0]))


def generation(size: int, seed: int) -> Program:
    """The pairs of nodes of the same generation in a random tree."""
    rules = Rules(
        asp="same(X,Y) :- parent(X,P), parent(Y,P).\nsame(X,Y) :- parent(X,P), same(P,Q), parent(Y,Q).\n",
        derived={"same": 2},
        nemo="""
            same(?X,?Y) :- parent(?X,?P), parent(?Y,?P) .
            same(?X,?Y) :- parent(?X,?P), same(?P,?Q), parent(?Y,?Q) .
        """,
    )
    rng = random.Random(seed)
    return Program(rules, *evolve(rng, size, lambda n: fact("parent", n + 1, rng.randint(0, n))), fact("same", size))


def points_to(size: int, seed: int) -> Program:
    """Andersen's analysis of random statements `p = &x`, `p = q`, `p = *q` and `*p = q`, two for each variable."""
    rules = Rules(
        asp=(
            "points(P,X) :- address(P,X).\n"
            "points(P,X) :- assign(P,Q), points(Q,X).\n"
            "points(P,X) :- load(P,Q), points(Q,R), points(R,X).\n"
            "points(R,X) :- store(P,Q), points(P,R), points(Q,X).\n"
        ),
        derived={"points": 2},
        nemo="""
            points(?P,?X) :- address(?P,?X) .
            points(?P,?X) :- assign(?P,?Q), points(?Q,?X) .
            points(?P,?X) :- load(?P,?Q), points(?Q,?R), points(?R,?X) .
            points(?R,?X) :- store(?P,?Q), points(?P,?R), points(?Q,?X) .
        """,
    )
    rng, variables = random.Random(seed), size // 2
    kinds = ("address", "assign", "load", "assign", "address", "assign", "store", "assign")
    facts, changes, batch = evolve(
        rng, size, lambda n: fact(kinds[n % len(kinds)], rng.randrange(variables), rng.randrange(variables))
    )
    return Program(rules, facts, changes, batch, fact("points", facts[0].args[0]))


def groups(size: int, seed: int) -> Program:
    """A sum and a count for each shop, which has about twenty sales."""
    rules = Rules(
        asp=(
            "shop(S) :- sale(_,S,_).\n"
            "takings(S,T) :- shop(S), T = #sum { A,I : sale(I,S,A) }.\n"
            "sales(S,N) :- shop(S), N = #count { I : sale(I,S,_) }.\n"
        ),
        derived={"shop": 1, "takings": 2, "sales": 2},
        nemo="""
            shop(?S) :- sale(_,?S,_) .
            takings(?S,#sum(?A,?I)) :- sale(?I,?S,?A) .
            sales(?S,#count(?I)) :- sale(?I,?S,_) .
        """,
    )
    rng, shops = random.Random(seed), size // 20
    facts, changes, batch = evolve(rng, size, lambda n: fact("sale", n, rng.randrange(shops), rng.randint(1, 500)))
    return Program(rules, facts, changes, batch, fact("takings", facts[0].args[1]))


def negation(size: int, seed: int) -> Program:
    """Three strata of negation over items, about ten from each maker."""
    rules = Rules(
        asp=(
            "blocked(I) :- item(I,M), banned(M), not waived(I).\n"
            "sold(I,M) :- item(I,M), not blocked(I).\n"
            "active(M) :- sold(_,M).\n"
            "idle(M) :- item(_,M), not active(M).\n"
        ),
        derived={"blocked": 1, "sold": 2, "active": 1, "idle": 1},
        nemo="""
            blocked(?I) :- item(?I,?M), banned(?M), ~waived(?I) .
            sold(?I,?M) :- item(?I,?M), ~blocked(?I) .
            active(?M) :- sold(_,?M) .
            idle(?M) :- item(_,?M), ~active(?M) .
        """,
    )
    rng = random.Random(seed)

    def row(n: int) -> Fact:
        if n % 40 == 2:
            return fact("banned", rng.randrange(size // 10 + 2))
        return fact("waived", rng.randrange(size)) if n % 10 == 1 else fact("item", n, rng.randrange(size // 10))

    facts, changes, batch = evolve(rng, size, row)
    banned = {each.args[0] for each in facts if each.name == "banned"}
    allowed = (each.args[0] for each in facts if each.name == "item" and each.args[1] not in banned)
    return Program(rules, facts, changes, batch, fact("sold", next(allowed, 0)))


def totals(size: int, seed: int) -> Program:
    """Every row is joined with the total, the count and the maximum of all rows, which nearly every change moves."""
    rules = Rules(
        asp=(
            "total(T) :- T = #sum { V,I : row(I,V) }.\n"
            "count(N) :- N = #count { I : row(I,_) }.\n"
            "most(M) :- M = #max { V : row(_,V) }.\n"
            "share(I,V*1000000/T) :- row(I,V), total(T).\n"
            "above(I) :- row(I,V), total(T), count(N), V > T/N.\n"
            "gap(I,M-V) :- row(I,V), most(M).\n"
        ),
        derived={"total": 1, "count": 1, "most": 1, "share": 2, "above": 1, "gap": 2},
        nemo="""
            total(#sum(?V,?I)) :- row(?I,?V) .
            count(#count(?I)) :- row(?I,_) .
            most(#max(?V)) :- row(_,?V) .
            share(?I,(?V*1000000)/?T) :- row(?I,?V), total(?T) .
            above(?I) :- row(?I,?V), total(?T), count(?N), ?V > ?T/?N .
            gap(?I,?M - ?V) :- row(?I,?V), most(?M) .
        """,
    )
    rng = random.Random(seed)
    # Later rows may be larger, so some inserts bring a new maximum.
    rows = evolve(rng, size, lambda n: fact("row", n, rng.randint(1, 500 + 5 * max(0, n - size))))
    return Program(rules, *rows, fact("share", 0))


def rank(size: int, seed: int) -> Program:
    """Each row's place, by counting the rows above it."""
    rules = Rules(
        asp="rank(I,N+1) :- score(I,S), N = #count { J : score(J,T), T > S }.\n",
        derived={"rank": 2},
        nemo="""
            higher(?I,#count(?J)) :- score(?I,?S), score(?J,?T), ?T > ?S .
            beaten(?I) :- higher(?I,_) .
            rank(?I,?N + 1) :- higher(?I,?N) .
            rank(?I,1) :- score(?I,_), ~beaten(?I) .
        """,
    )
    rng = random.Random(seed)
    return Program(rules, *evolve(rng, size, lambda n: fact("score", n, rng.randrange(10 * size))), fact("rank", 0))


def near(size: int, seed: int) -> Program:
    """A self-join on arithmetic, which no index helps and few pairs pass."""
    rules = Rules(
        asp="near(I,J) :- x(I,A), x(J,B), I<J, |A-B|<3.\n",
        derived={"near": 2},
        nemo="near(?I,?J) :- x(?I,?A), x(?J,?B), ?I < ?J, ABS(?A - ?B) < 3 .\n",
    )
    rng = random.Random(seed)
    return Program(rules, *evolve(rng, size, lambda n: fact("x", n, rng.randrange(size))), fact("near", 0))


def chain(size: int, seed: int) -> Program:
    """A thousand rules, each of which reads the one before. With few facts there are fewer."""
    last = min(_LONGEST_CHAIN, 4 * size)
    steps = range(1, last)
    rules = Rules(
        asp="p1(X) :- d(X).\n" + "".join(f"p{n + 1}(X) :- p{n}(X), d(X), not off({n},X).\n" for n in steps),
        derived={f"p{n}": 1 for n in range(1, last + 1)},
        nemo="p1(?X) :- d(?X) .\n" + "".join(f"p{n + 1}(?X) :- p{n}(?X), d(?X), ~off({n},?X) .\n" for n in steps),
    )
    rng = random.Random(seed)

    def row(n: int) -> Fact:
        return fact("off", rng.choice(steps), rng.randrange(1, size)) if n % 4 == 3 else fact("d", n)

    return Program(rules, *evolve(rng, size, row), fact(f"p{last}", 0))


def _from_workload(name: str, asked: str, size: int, seed: int) -> Program:
    """The kinds of update take turns. Those that undo others are left out."""
    workload = workloads.WORKLOADS[name](size, seed)
    kinds = [updates for kind, updates in reversed(workload.updates.items()) if kind != workloads.BACK]
    updates = list(itertools.chain.from_iterable(zip(*kinds, strict=True)))
    single = min(CHANGES, len(updates) // 2)
    return Program(workload.rules, workload.facts, updates[:single], updates[single : single + BATCH], fact(asked, 0))


PROGRAMS: dict[str, tuple[Callable[[int, int], Program], int]] = {
    "closure": (closure, 1300),
    "generation": (generation, 2000),
    "points-to": (points_to, 960),
    "groups": (groups, 100_000),
    "negation": (negation, 100_000),
    "totals": (totals, 60_000),
    "rank": (rank, 2300),
    "near": (near, 4800),
    "chain": (chain, 500),
    "caseload": (caseload, 24_000),
    "forest": (functools.partial(_from_workload, "forest", "valid"), 110_000),
    "reach": (functools.partial(_from_workload, "reach", "reach"), 140_000),
    "orders": (functools.partial(_from_workload, "orders", "due"), 80_000),
}
"""What makes each program, and its usual number of facts."""


def size_of(name: str, scale: float) -> int:
    return max(workloads.SMALLEST if name in workloads.WORKLOADS else _SMALLEST, round(PROGRAMS[name][1] * scale))


def of_size(name: str, size: int, seed: int) -> Program:
    return PROGRAMS[name][0](size, seed)


def make(name: str, scale: float = 1, seed: int = 1) -> Program:
    """`scale` multiplies the number of facts."""
    return of_size(name, size_of(name, scale), seed)
