"""Seeded programs and updates. The rules are written once for each language."""

from __future__ import annotations

import random
from collections.abc import Callable
from dataclasses import dataclass, field

from benchmarks.updates.facts import Fact, Update, fact

CORRECTION = "correction"
BACK = "correction back"
FIRST_TIME = "first-time correction"
NEW_FACT = "never-seen fact"

CHAIN = 10
SMALLEST = 200
_MOST_UPDATES = 200


@dataclass(frozen=True, kw_only=True)
class Rules:
    asp: str
    derived: dict[str, int]
    """The relations that the systems must agree on, with their arities."""
    keys: str = ""
    """Declarations that only Tenet reads."""
    clips: str = ""
    datalog: str = ""
    nemo: str = ""
    cyclic: bool = False


@dataclass(frozen=True)
class Workload:
    name: str
    rules: Rules
    facts: list[Fact]
    updates: dict[str, list[Update]]
    """By kind, in the order in which they are made."""
    switches: list[Fact] = field(default_factory=list)
    """Every fact that a correction could tell or retract: what multi-shot solving must declare beforehand."""


def _count(candidates: int) -> int:
    return min(_MOST_UPDATES, candidates // 4)


def _half_undone(updates: list[Update]) -> list[Update]:
    # Were all undone, a system that ignored both kinds would pass the check.
    return [update.undone() for update in updates[::2]]


FOREST = Rules(
    asp="valid(X) :- level(X,V), V > 0.\nvalid(X) :- parent(X,P), valid(P).\n",
    derived={"valid": 1},
    keys="#relation level(node: int, value: int) key(node).\n",
    clips="""
        (defrule root (logical (level ?x ?v&:(> ?v 0))) => (assert (valid ?x)))
        (defrule child (logical (valid ?p) (parent ?x ?p)) => (assert (valid ?x)))
    """,
    datalog="valid(X) <= level(X,V) & (V > 0)\nvalid(X) <= valid(P) & parent(X,P)",
    nemo="valid(?X) :- level(?X,?V), ?V > 0 .\nvalid(?X) :- parent(?X,?P), valid(?P) .\n",
)


def forest(size: int, seed: int) -> Workload:
    """Chains of ten nodes, each valid while the level of its root is above zero."""
    roots = range(0, size - size % CHAIN, CHAIN)
    count = _count(len(roots))
    chosen = random.Random(seed).sample(roots, 3 * count)
    falling, dormant, growing = chosen[:count], chosen[count : 2 * count], chosen[2 * count :]
    off, facts = set(dormant), []
    for root in roots:
        facts.append(fact("level", root, 0 if root in off else 3))
        facts += [fact("parent", node + 1, node) for node in range(root, root + CHAIN - 1)]
    corrections = [Update(fact("level", root, 3), fact("level", root, 0)) for root in falling]
    updates = {
        CORRECTION: corrections,
        BACK: _half_undone(corrections),
        FIRST_TIME: [Update(fact("level", root, 0), fact("level", root, 3)) for root in dormant],
        NEW_FACT: [Update(None, fact("parent", size + n, root + CHAIN - 1)) for n, root in enumerate(growing)],
    }
    return Workload("forest", FOREST, facts, updates, [fact("level", root, v) for root in roots for v in (0, 3)])


REACH = Rules(
    asp="reach(X) :- source(X).\nreach(Y) :- reach(X), edge(X,Y).\n",
    derived={"reach": 1},
    clips="""
        (defrule start (logical (source ?x)) => (assert (reach ?x)))
        (defrule step (logical (reach ?x) (edge ?x ?y)) => (assert (reach ?y)))
    """,
    datalog="reach(X) <= source(X)\nreach(Y) <= reach(X) & edge(X,Y)",
    nemo="reach(?X) :- source(?X) .\nreach(?Y) :- reach(?X), edge(?X,?Y) .\n",
    cyclic=True,
)


def reach(size: int, seed: int) -> Workload:
    """A uniform random graph with two edges a node. About two thirds of the nodes lie in one cyclic component."""
    rng, nodes, count = random.Random(seed), size // 2, _count(size // CHAIN)
    sources = [fact("source", node) for node in range(10)]
    drawn: dict[Fact, None] = {}
    while len(drawn) < size - len(sources) + count:
        drawn[fact("edge", rng.randrange(nodes), rng.randrange(nodes))] = None
    unseen, edges = list(drawn)[:count], list(drawn)[count:]
    cuts = [Update(edge, None) for edge in rng.sample(edges, count)]
    updates = {CORRECTION: cuts, BACK: _half_undone(cuts), NEW_FACT: [Update(None, edge) for edge in unseen]}
    return Workload("reach", REACH, sources + edges, updates, edges)


ORDERS = Rules(
    asp=(
        "due(C,O,A) :- order(O,C,P,Q), price(P,U), not paid(O), A = Q*U.\n"
        "over(C) :- credit(C,L), #sum { A,O : due(C,O,A) } > L.\n"
        "ship(O) :- order(O,C,_,_), not over(C).\n"
    ),
    derived={"due": 3, "over": 1, "ship": 1},
    # CLIPS has no aggregates, so three rules keep a running total.
    clips="""
        (defrule due (logical (order ?o ?c ?p ?q) (price ?p ?u) (not (paid ?o))) => (assert (due ?c ?o (* ?q ?u))))
        (deftemplate total (slot customer) (slot amount))
        (defrule open (declare (salience 2)) (credit ?c ?) => (assert (total (customer ?c) (amount 0))))
        (defrule add (declare (salience 1))
            (due ?c ?o ?a) (not (counted ?c ?o ?a)) ?t <- (total (customer ?c) (amount ?s))
            => (assert (counted ?c ?o ?a)) (modify ?t (amount (+ ?s ?a))))
        (defrule subtract (declare (salience 1))
            ?f <- (counted ?c ?o ?a) (not (due ?c ?o ?a)) ?t <- (total (customer ?c) (amount ?s))
            => (retract ?f) (modify ?t (amount (- ?s ?a))))
        (defrule over (declare (salience -1))
            (logical (credit ?c ?l) (total (customer ?c) (amount ?s&:(> ?s ?l)))) => (assert (over ?c)))
        (defrule ship (declare (salience -2)) (logical (order ?o ?c ? ?) (not (over ?c))) => (assert (ship ?o)))
    """,
    datalog=(
        "due(C,O,A) <= order(O,C,P,Q) & price(P,U) & ~paid(O) & (A == Q*U)\n"
        "(total[C] == sum_(A, for_each=O)) <= due(C,O,A)\n"
        "over(C) <= credit(C,L) & (total[C] == S) & (S > L)\n"
        "ship(O) <= order(O,C,P,Q) & ~over(C)"
    ),
    nemo="""
        due(?C,?O,?Q*?U) :- order(?O,?C,?P,?Q), price(?P,?U), ~paid(?O) .
        total(?C,#sum(?A,?O)) :- due(?C,?O,?A) .
        over(?C) :- credit(?C,?L), total(?C,?S), ?S > ?L .
        ship(?O) :- order(?O,?C,_,_), ~over(?C) .
    """,
)


def orders(size: int, seed: int) -> Workload:
    """An order ships unless its customer's unpaid orders sum to more than their credit. Six orders a customer."""
    rng, customers, products, placed = random.Random(seed), size // 10, size // 20, size * 6 // 10

    def order(number: int) -> Fact:
        return fact("order", number, rng.randrange(customers), rng.randrange(products), rng.randint(1, 9))

    facts = [fact("credit", customer, rng.randint(500, 2000)) for customer in range(customers)]
    facts += [fact("price", product, rng.randint(1, 100)) for product in range(products)]
    facts += map(order, range(placed))
    payments, count = [fact("paid", number) for number in range(placed)], _count(customers)
    shuffled, settled = rng.sample(payments, placed), size - len(facts)
    paying = [Update(None, payment) for payment in shuffled[settled : settled + count]]
    updates = {
        CORRECTION: paying,
        BACK: _half_undone(paying),
        NEW_FACT: [Update(None, order(placed + n)) for n in range(count)],
    }
    return Workload("orders", ORDERS, facts + shuffled[:settled], updates, payments)


WORKLOADS: dict[str, Callable[[int, int], Workload]] = {"forest": forest, "reach": reach, "orders": orders}


def _corrections(facts: list[Fact], count: int, seed: int, value: Callable[[int, int], int]) -> list[Update]:
    """Corrections of random facts of the form `name(key, value)`. `value` takes the step and the old value."""
    rng, current, updates = random.Random(seed), list(facts), []
    for step in range(count):
        old = current[at := rng.randrange(len(current))]
        current[at] = fact(old.name, old.args[0], value(step, int(old.args[1])))
        updates.append(Update(old, current[at]))
    return updates


def long_history(workload: Workload, revisions: int, seed: int) -> list[Update]:
    """Corrections of a forest's levels to ever new values, each of which moves a chain."""
    levels = [each for each in workload.facts if each.name == "level"]
    return _corrections(levels, revisions, seed, lambda step, old: -step - 4 if old > 0 else step + 4)


def join(corrections: int, seed: int) -> Workload:
    """Three keyed values an item, each corrected about 33 times and never to an earlier value."""
    parts = ("price", "freight", "duty")
    rules = Rules(
        asp="cost(I,P+F+D) :- price(I,P), freight(I,F), duty(I,D).\n",
        derived={"cost": 2},
        keys="".join(f"#relation {part}(item: int, amount: int) key(item).\n" for part in parts),
    )
    facts = [fact(part, item, 0) for item in range(max(corrections // 100, 1)) for part in parts]
    return Workload("join", rules, facts, {CORRECTION: _corrections(facts, corrections, seed, lambda n, _: n + 1)})


def clock(ticks: int, seed: int) -> Workload:
    """Ten deadlines for each tick. A tenth lie beyond the last tick, so that the check sees both outcomes."""
    rules = Rules(
        asp="expired(T) :- deadline(T,D), clock(N), N > D.\nopen(T) :- deadline(T,_), not expired(T).\n",
        derived={"expired": 1, "open": 1},
        keys="#relation clock(time: int) key().\n",
    )
    rng = random.Random(seed)
    facts = [fact("deadline", task, rng.randrange(ticks * 10 // 9)) for task in range(10 * ticks)]
    updates = [Update(fact("clock", now), fact("clock", now + 1)) for now in range(ticks)]
    return Workload("clock", rules, [fact("clock", 0), *facts], {CORRECTION: updates})
