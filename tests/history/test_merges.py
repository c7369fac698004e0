"""Merges on tangled histories, against an oracle that knows nothing of common ancestors."""

import random

import pytest

from engine import Graph, MergeError


def held(graph):
    return set(map(str, graph.atoms()))


@pytest.fixture
def main():
    with Graph() as graph:
        yield graph


def test_a_retracted_fact_stays_away_when_there_are_two_best_ancestors(main):
    staging, x, y = map(main.fork, ("staging", "x", "y"))
    x.tell("a"), y.tell("b")
    for graph in (main, staging):
        graph.merge(x), graph.merge(y)
    main.retract(["a", "b"]), staging.tell("c")
    main.merge(staging)
    assert held(main) == {"c"}


def test_rules_from_either_best_ancestor_can_be_edited_without_a_conflict(main):
    staging, x, y = map(main.fork, ("staging", "x", "y"))
    x.load_text("a :- not z.", "x"), y.load_text("b :- not z.", "y")
    for graph in (main, staging):
        graph.merge(x), graph.merge(y)
    main.load_text("a2 :- not z.", "x"), main.load_text("b2 :- not z.", "y"), staging.tell("c")
    main.merge(staging)
    assert held(main) == {"a2", "b2", "c"}


def test_a_conflict_that_two_branches_settled_differently_is_still_one(main):
    x, y = main.fork("x"), main.fork("y")
    first = [graph.load_text(f"{graph.branch} :- not z.", "t").revision for graph in (x, y)]
    x.load_text("y :- not z.", "t"), x.merge(first[1])
    y.load_text("x :- not z.", "t"), y.merge(first[0])
    with pytest.raises(MergeError, match="both branches changed the rules in t"):
        x.merge(y)


def test_a_fact_that_the_other_side_took_alone_does_not_come_back(main):
    side = main.fork("side")
    main.tell(["p(1)", "q(1)"])
    side.merge(main, only=["p"])
    main.retract("p(1)")
    main.merge(side)
    assert held(main) == {"q(1)"}


def test_a_retraction_follows_a_relation_that_came_through_another_branch(main):
    x, staging = main.fork("x"), main.fork("staging")
    x.tell("p(1)"), staging.merge(x, only=["p"]), main.merge(staging)
    x.retract("p(1)")
    main.merge(x)
    assert held(main) == set()


@pytest.mark.parametrize("partial", [False, True])
def test_a_branch_holds_what_it_has_seen_told_and_has_not_seen_retracted(main, partial):
    """Each fact is told once and retracted on one branch, so what a branch has heard settles its beliefs."""
    rng = random.Random(partial)
    graphs = [main, *map(main.fork, "bcd")]
    heard = {graph: set() for graph in graphs}
    for step in range(250):
        graph, other = rng.sample(graphs, 2)
        retracted = {fact for events in heard.values() for fact, told in events if not told}
        if (dice := rng.random()) < 0.25:
            graph.tell(fact := f"{rng.choice('pq')}({step})")
            heard[graph].add((fact, True))
        elif dice < 0.45 and (facts := sorted(held(graph) - retracted)):
            graph.retract(fact := rng.choice(facts))
            heard[graph].add((fact, False))
        else:
            known = {fact[0] for fact in held(graph) | held(other)}
            only = rng.choice([None, *sorted(known)]) if partial else None
            graph.merge(other, only=only and [only])
            heard[graph] |= {event for event in heard[other] if only in (None, event[0][0])}
        assert held(graph) == {fact for fact, _ in heard[graph] if (fact, False) not in heard[graph]}, step
