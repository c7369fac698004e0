"""What plain clingo cannot check: after random edits of decimals, text and calls, a graph equals a fresh one."""

import os
import random
from unittest import mock

import pytest
from shaking import believed, shrink_storage, switch_at_random

from engine import EngineError, Graph, LedgerError
from engine.beliefs import update
from engine.solver.client import Solver
from engine.view.storage import Storage

FIRST = int(os.environ.get("TENET_SEED", "0"))
NUMBERS = ["0", "1", "2", "3", "-4", "0.5", "1.5", "-2.25", "46341", "2147483647", "-2147483648", "3000000000"]
TEXTS = ['"a"', '"a,b"', r'"say \"x\","', r'"\\"', '"f(1,2)"', r'"1.5)\nt("', '""']
RULES = [
    "square(K,V*V) :- n(K,V). quartic(S*S) :- square(_,S).",
    "share(K,V*1.0/S) :- n(K,V), S = #sum{ W,J : n(J,W) }.",
    "ends(L,H) :- L = #min{ V : n(_,V) }, H = #max{ V*2 : m(V) }.",
    "late(K) :- n(K,V), T = #max{ W : m(W) }, V*2 < T.",
    "halves(X,C) :- m(X), C = #count{ K : n(K,2*X) }.",
    "before(X) :- m(X+1), not n(_,X). even(X) :- n(_,2*X).",
    "grown(V) :- m(V). grown(V*30) :- grown(V), 0 < V, V < 5000000000.",
    "rest(V\\2) :- m(V). inverse(1.0/V) :- m(V).",
    "whole(V/2) :- n(a,V).",
    "rounded(K,R) :- n(K,V), &math.round[V,0](R). kinds(C) :- C = #count{ R : m(V), &math.abs[V](R) }.",
    'plain(T) :- t(_,T), not &text.contains[T,","](). same(K,J) :- t(K,T), t(J,T), K < J.',
    "chain(V) :- m(V). chain(W) :- chain(V), &shrink[V](W).",
    "odd(K) :- n(K,V), not &shrink[V](_). sizes(S) :- S = #sum{ N,T : t(_,T), &size[T](N) }.",
    "long(K,N) :- t(K,T), &size[T](N), N > 1. short(K) :- t(K,_), not long(K,_).",
    "reach(a). reach(J) :- reach(K), t(K,T), t(J,_), &size[T](N), #sum{ V : n(K,V) } < N.",
    '#concept ratio(K,R) { require n(K,V), m(W). ensure W > 0 else "no base {W}". let R = V / W. }',
    "-big(K) :- n(K,V), V < 0. big(K) :- n(K,V), V > 50000.",
    "#relation top(k: id, v: number) key(k). top(K,V) :- n(K,V), V > 2.",
    "#relation count(v: int). count(V) :- n(b,V).",
    "many :- #count{ V : m(V) } > 1, #count{ K : t(K,_) } > 1. some(K) :- n(K,_), #count{ V : m(V) } > 1.",
]


def with_externals(graph):
    @graph.external
    def shrink(n: float) -> int | None:
        return int(n) // 1000 if n >= 1 else None

    @graph.external(kind="volatile")
    def size(text: str) -> int:
        return len(text)

    return graph


def state(graph):
    return believed(graph), {(str(call.request), call.rows) for call in graph.answers()}


@pytest.fixture(scope="module")
def fresh():
    """The state of a new graph, or None if it is refused. They share a running worker, so clingo does what it can."""
    solver = Solver()

    def load(rules, facts):
        solver.start()
        text = "\n".join([*(RULES[n] for n in sorted(rules)), *(f"{fact}." for fact in sorted(facts))])
        with with_externals(Graph()) as graph, mock.patch.object(graph._branch.workspace, "solver", solver):
            try:
                graph.load_text(text)
            except EngineError:
                return None
            return state(graph)

    yield load
    solver.stop()


def random_fact(rng):
    key, number = rng.choice("abc"), rng.choice(NUMBERS[: rng.choice([5, 12])])
    return rng.choice([f"n({key},{number})", f"m({number})", f"t({key},{rng.choice(TEXTS)})"])


@pytest.mark.parametrize("seed", range(FIRST, FIRST + int(os.environ.get("TENET_STEPS", "120")) // 30))
def test_a_graph_equals_a_fresh_one(seed, fresh, monkeypatch, tmp_path):
    rng, past = random.Random(seed), {}
    if seed % 2:
        shrink_storage(monkeypatch)
    rules, facts = set(), set()
    with with_externals(Graph(tmp_path / "a.db", sync="normal")) as one, with_externals(Graph(one.path)) as other:
        for step in range(30):
            graph = rng.choice([one, one, other])
            past[graph.revision] = rules, facts
            if rng.random() < 0.1:
                rules, facts = past[revision := rng.choice(sorted(past))]
                graph.rollback(revision)
            new_rules = rules ^ set(rng.sample(range(len(RULES)), 3 if step < 2 else rng.random() < 0.2))
            new_facts = facts ^ {random_fact(rng), random_fact(rng), *rng.sample(sorted(facts), len(facts) > 6)}
            if (expected := fresh(new_rules, new_facts)) is None:
                with pytest.raises(EngineError):
                    edit(graph, rules, new_rules, facts, new_facts)
                expected = fresh(rules, facts)
            else:
                with monkeypatch.context() as patch:
                    switch_at_random(patch, rng)
                    edit(graph, rules, new_rules, facts, new_facts)
                rules, facts = new_rules, new_facts
            assert state(graph) == expected, ([RULES[n] for n in rules], facts)
        assert one.verify() == other.revision


def edit(graph, rules, new_rules, facts, new_facts):
    with graph.transaction():
        for number in sorted(new_rules - rules):
            graph.load_text(RULES[number], f"rules{number}")
        for number in sorted(rules - new_rules):
            graph.unload(f"rules{number}")
        graph.retract(sorted(facts - new_facts))
        graph.tell(sorted(new_facts - facts))


@pytest.mark.parametrize("at_once", [False, True])
@pytest.mark.parametrize(
    ("rules", "fact", "result", "warnings"),
    [
        ("r(X) :- q(X), not p(X,_+1). p(1,a). p(3,5). q(3).", "q(1)", "r(1)", 0),
        ("r(C) :- m(X), C = #count{ K : q(K,2*X) }. m(1.5). q(b,3).", "q(a,3)", "r(2)", 0),
        ("r(S) :- S = #sum{ X+1 : q(X) }. q(1).", "q(a)", "r(2)", 1),
        ("c(X) :- q(X). c(X-1) :- c(X), X > 0. r(X) :- c(X), X < 0.", "q(1.5)", "r(-0.5)", 0),
        ("r(A,B) :- q(X,Y), A = X/Y, B = X\\Y. q(7,2).", "q(1,0)", "r(3,1)", 1),
        ("r(X) :- q(X), ok(X), 1 < X/2, X/2 < 7. q(4). ok(4).", "q(4.5)", "r(4)", 0),
    ],
)
def test_a_fact_gives_the_same_with_the_rules_or_after_them(g, rules, fact, result, warnings, at_once):
    g._branch.solver.start()
    change = g.load_text(f"{rules} {fact}." if at_once else rules)
    change = change if at_once else g.tell(fact)
    assert [atom for atom in believed(g) if atom.startswith("r(")] == [result]
    assert min(len(change.warnings), 1) == warnings


@pytest.mark.parametrize("body", ["1 < X/2, X/2 < 7", "A = X/2, B = X/3, A > B", "X/2 > 0, X&1 = 0, X/3 > 0"])
@pytest.mark.parametrize("rule", ["r(X) :- %s.", "{ r(X) } :- %s.", "{ r(X) : %s }.", "r :- #count{ X : %s } > 0."])
def test_operations_that_fail_together_do_not_hide_each_other(g, rule, body):
    g.load_text(rule % f"q(X), {body}" + " q(8).")
    with pytest.raises(EngineError, match=r"4\.5 reached it"):
        g.tell("q(4.5)")


@pytest.mark.parametrize("copy", ["a", "z"])
def test_a_pass_leaves_alone_what_lacks_its_helpers_after_a_rollback(g, copy, monkeypatch):
    g.load_text(f"""{copy}(K) :- e(K). m(1..2). t(1..2).
        some(K) :- n(K), #count{{ V : m(V) }} > 1. many :- #count{{ V : m(V) }} > 1, #count{{ K : t(K) }} > 1.""")
    g.tell("other")
    g.rollback(1)
    g.tell("e(1)")

    def give_way(allowance, steps):
        raise update.TooCostly

    monkeypatch.setattr(update.Allowance, "foresee", give_way)
    assert set(map(str, g.tell(["e(2)", "n(2)"]).removed)) == set()
    assert {"many", "some(2)"} <= believed(g)


def test_a_commit_that_fails_while_it_stores_a_large_table_leaves_no_trace(tmp_path):
    write, facts = Storage.write, [f"n({number}.5)" for number in range(600)]

    def write_and_fail(*args):
        write(*args)
        raise LedgerError("the disk is full")

    with Graph(tmp_path / "a.db", sync="normal") as graph:
        graph.load_text("total(S) :- S = #sum{ V : n(V) }.")
        graph.tell(facts[:300])
        with mock.patch.object(Storage, "write", write_and_fail), pytest.raises(LedgerError, match="full"):
            graph.tell(facts[300:])
        assert graph.query("total(S)") == [{"S": 45000}]
        graph.tell(facts[300:])
    with Graph(tmp_path / "a.db") as graph:
        assert (graph.query("total(S)"), graph.verify()) == ([{"S": 180000}], 3)


@pytest.mark.parametrize("term", ["_+X", "|_|", "_/2", "_..3"])
def test_a_blank_that_cannot_be_matched_is_unsafe(g, term):
    with pytest.raises(EngineError, match="unsafe"):
        g.load_text(f"q(1). r(X) :- q(X), not p({term}).")
