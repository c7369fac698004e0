"""After every random edit, the beliefs are an optimal answer set of a fresh plain clingo solve.

The edits go over rule edits, reopening, forks and rollbacks, and a change gives way to a bulk pass at random moments.

TENET_STEPS sets the number of steps, and TENET_SEED the first seed.
"""

import contextlib
import os
import random

import pytest
from random_programs import Generator, best_cost, grounded, is_optimal_answer_set, is_valid, optimal_answer_sets
from shaking import believed, shrink_storage, switch_at_random

from engine import ConstraintError, Graph, Limits
from engine.beliefs.direct import solve_directly

STEPS_A_PROGRAM = 100
FIRST = int(os.environ.get("TENET_SEED", "0"))
SEEDS = range(FIRST, FIRST + int(os.environ.get("TENET_STEPS", "3000")) // STEPS_A_PROGRAM)


def valid_rule(generator):
    while not is_valid(rule := generator.rule()):
        pass
    return rule


def as_program(rules, facts):
    return "\n".join([*rules.values(), *(f"{fact}." for fact in sorted(facts))])


def edit(graph, rng, generator, step, rules, facts):
    roll = rng.random()
    if step < 3 or roll < 0.03:
        name = f"rules{step if step < 3 else rng.randrange(4)}"
        rules[name] = "\n".join(valid_rule(generator) for _ in range(rng.randint(1, 4)))
        graph.load_text(rules[name], name)
    elif roll < 0.04 and rules:
        graph.unload(name := rng.choice(sorted(rules)))
        del rules[name]
    for _ in range(rng.choice([1, 1, 1, 2, 6])):
        if facts and rng.random() < len(facts) / 40:
            facts.remove(fact := rng.choice(sorted(facts)))
            graph.retract(fact)
        else:
            facts.add(fact := generator.fact())
            graph.tell(fact)


@pytest.mark.parametrize("seed", SEEDS)
def test_beliefs_follow_random_edits(seed, monkeypatch, tmp_path):
    rng = random.Random(seed)
    switch_at_random(monkeypatch, random.Random(seed))
    if seed % 4 < 2:
        shrink_storage(monkeypatch)
    path = tmp_path / "a.db" if seed % 2 else None
    generator = Generator(rng, search=seed % 3 == 0, dense=seed % 5 == 0)
    rules, facts, past = {}, set(), {}
    root = graph = Graph(path, sync="normal")
    try:
        for step in range(STEPS_A_PROGRAM):
            past[graph.revision] = rules, facts, (before := believed(graph))
            roll = rng.random()
            if roll < 0.02 and path:
                root.close()
                root = graph = Graph(path, branch=graph.branch, sync="normal")
            elif roll < 0.03:
                graph = graph.fork()
            elif roll < 0.05:
                rules, facts, before = past[revision := rng.choice(sorted(past))]
                assert believed(graph.at(revision)) == before
                graph.rollback(revision)
            elif roll < 0.08:
                with contextlib.suppress(ConstraintError):
                    graph.what_if(generator.fact(), sorted(facts)[:2])
            assert believed(graph) == before
            new_rules, new_facts = dict(rules), set(facts)
            try:
                with graph.transaction() as change:
                    edit(graph, rng, generator, step, new_rules, new_facts)
            except ConstraintError:
                assert best_cost(grounded(new_rules.values(), new_facts)) is None, as_program(new_rules, new_facts)
                assert believed(graph) == before
                continue
            rules, facts, after = new_rules, new_facts, believed(graph)
            assert is_optimal_answer_set(grounded(rules.values(), facts), after), as_program(rules, facts)
            assert set(map(str, change.added)) == after - before
            assert set(map(str, change.removed)) == before - after
        if seed % 4 == 1:
            assert graph.verify() == max(graph.branches().values())
    finally:
        root.close()


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
def test_solve_lists_the_answer_sets_of_plain_clingo(seed, tmp_path):
    rng = random.Random(seed)
    generator = Generator(rng, search=True)
    rules = [valid_rule(generator) for _ in range(rng.randint(2, 7))]
    rules += rng.sample(["#show p/1.", "#show e/2.", "#show t(X) : q(X).", "#show."], rng.choice([0, 0, 1, 2]))
    facts = {generator.fact() for _ in range(12)}
    (path := tmp_path / "program.lp").write_text("\n".join(rules) + "".join(f"\n{fact}." for fact in sorted(facts)))
    expected = optimal_answer_sets(grounded(rules, facts), 0)

    with Graph() as graph:
        solutions = [graph.solve(path, models=0), solve_directly([path], {}, 0, Limits())]
    for solution in filter(None, solutions):
        assert set(map(frozenset, solution.models)) == expected, path.read_text()
