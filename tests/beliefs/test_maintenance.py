"""A conclusion falls when its premise does, and a change costs what it touches."""

import os
import random
import types

import psutil
import pytest

from engine import Atom, ConstraintError, Graph, Id, InputError, LimitError, Limits
from engine.beliefs import bulk, incremental
from engine.view.steps import Meter

FOREST = (
    "#relation level(node: int, value: int) key(node). valid(X) :- level(X,V), V>0. valid(X) :- parent(X,P), valid(P)."
)


def inside(graph):
    return graph._branch.workspace.beliefs


@pytest.fixture
def work(monkeypatch):
    """The heads of the strata that went to clingo, and the number of atoms that were looked at one by one."""
    done = types.SimpleNamespace(passes=[], atoms=0)
    run, spend = bulk.Pass.run, Meter.spend

    def counted_run(self, stage):
        done.passes += [head for stratum, _ in stage for head in stratum.heads]
        return run(self, stage)

    def counted_spend(self, steps):
        done.atoms += steps == incremental._ATOM
        spend(self, steps)

    monkeypatch.setattr(bulk.Pass, "run", counted_run)
    monkeypatch.setattr(Meter, "spend", counted_spend)
    return done


def worker(graph):
    return psutil.Process(graph._branch.solver.start().pid)


def test_a_rule_added_later_gives_what_a_fresh_solve_gives(g, believed):
    g.load_text("#external rain. #external hose. wet :- rain.")
    g.load_text("wet :- hose.")
    g.tell("hose")
    assert believed(g) == {"hose", "wet"}


def test_negation_follows_new_facts(g, believed):
    g.load_text("bird(a). flies(X) :- bird(X), not penguin(X).")
    g.tell(["penguin(a)", "bird(b)"])
    assert believed(g, "flies") == {"flies(b)"}


def test_a_cycle_cannot_keep_itself_alive(g, believed):
    g.load_text("e. a :- e. a :- b. b :- a.")
    assert g.retract("e").removed == [Atom("a"), Atom("b"), Atom("e")]
    g.tell("e")
    assert believed(g) == {"a", "b", "e"}


def test_an_edited_rule_takes_its_conclusions_along(g):
    g.load_text("age(bo,17). adult(P) :- age(P,A), A >= 16.", "law")
    change = g.load_text("age(bo,17). adult(P) :- age(P,A), A >= 18.", "law")
    assert str(change) == "- adult(bo)"
    assert [line.split()[-1] for line in g.diff(1, 2).rules["law"].split("\n")] == ["16.", "18."]


def test_a_new_value_supersedes_the_old_one_alone(g, believed):
    g.load_text("#relation lives(person: id, city: id) key(person). lives(ann,oslo). lives(bo,oslo).")
    change = g.tell("lives(ann,rome)")
    assert (change.told, change.retracted) == (
        [Atom("lives", Id("ann"), Id("rome"))],
        [Atom("lives", Id("ann"), Id("oslo"))],
    )
    assert g.at(1).holds("lives(ann,oslo)")
    g.retract("lives(ann,rome)")
    assert believed(g) == {"lives(bo,oslo)"}


@pytest.mark.parametrize("facts", [["age(a,1)", "age(a,2)"], ["born(a,1)", "born(a,2)"], ["born(a,1)", "age(a,2)"]])
def test_two_values_for_one_key_are_named(facts, g, believed):
    g.load_text("#relation age(who: id, years: int) key(who). age(P,Y) :- born(P,Y).")
    with pytest.raises(ConstraintError) as caught:
        g.tell(facts)
    assert "age(a,1)" in str(caught.value) and "age(a,2)" in str(caught.value)
    g.tell("age(a,3)")
    assert believed(g) == {"age(a,3)"}


def test_a_key_limits_a_choice(g):
    g.load_text("#relation seat(who: id, place: int) key(who). { seat(a,1..2) }.")
    assert sorted(g.solve(models=0).models) == [[], ["seat(a,1)"], ["seat(a,2)"]]


def test_a_derived_atom_of_the_wrong_type_is_refused(g):
    g.load_text("#relation age(who: id, years: int). age(P,Y) :- given(P,Y).")
    with pytest.raises(InputError, match="`years` is of type int"):
        g.tell("given(a,2.5)")
    assert g.atoms() == []


def test_each_source_supports_a_fact(g, tmp_path):
    (path := tmp_path / "a.lp").write_text("p. q.")
    g.load(path)
    g.tell(["p", "q"], source="phone")
    path.write_text("q.")
    assert not g.load(path).removed
    assert g.retract("q").removed == [Atom("q")]
    assert g.unload("phone").removed == [Atom("p")]


def test_a_refused_change_is_refused_whole(g, believed):
    g.load_text("age(bo,15). :- drives(P), age(P,A), A < 18. road(P) :- drives(P).")
    with pytest.raises(ConstraintError):
        g.tell(["happy(bo)", "drives(bo)"])
    with pytest.raises(ConstraintError, match="both"):
        g.tell(["p", "-p"])
    assert (believed(g), g.revision) == ({"age(bo,15)"}, 1)


def test_a_refusal_names_an_absent_atom_written_with_an_interval(g):
    with pytest.raises(ConstraintError, match=r"p\(1"):
        g.load_text(":- not p(1..1).")


def test_retracting_and_returning_ground_nothing(g, work):
    g.load_text(FOREST)
    g.tell(f"level({i},3)" if i % 10 == 0 else f"parent({i},{i - 1})" for i in range(500))
    work.passes.clear()
    assert len(g.tell("level(20,0)").removed) == 11
    assert len(g.tell("level(20,5)").added) == 11
    assert len(g.retract("parent(35,34)").removed) == 6
    assert len(g.tell("parent(35,34)").added) == 6
    g.tell("unrelated(1)")
    assert work.passes == []


def test_search_runs_only_when_its_inputs_change_and_keeps_its_choice(g, believed):
    g.load_text("{ pick(X) : item(X) } = 1. big(X) :- size(X,S), S > 3. item(5).")
    searches = inside(g).searches
    g.tell("size(a,9)")
    assert inside(g).searches == searches
    g.tell(f"item({n})" for n in range(10))
    assert (inside(g).searches, believed(g, "pick")) == (searches + 1, {"pick(5)"})
    assert len(g.query("pick(X)", mode="brave")) == 10
    assert g.query("pick(X)", mode="cautious") == []
    assert g.query("pick(_), item(3)", mode="cautious") == [{}]


def test_consequences_are_those_of_the_optimal_answer_sets(g):
    g.load_text("{ p(1..3) } = 1. :~ p(3). [1]")
    assert g.query("p(X)", mode="brave") == [{"X": 1}, {"X": 2}]
    assert g.query("not p(3)", mode="cautious") == [{}]


def test_a_tick_touches_only_what_expires(g, work):
    g.load_text("#relation now(t: int) key(). late(X) :- due(X,D), grace(G), now(T), T - D > G. grace(2). now(250).")
    g.tell(f"due({n},{n})" for n in range(300))
    work.atoms = 0
    assert str(g.tell("now(252)")) == "- now(250)\n+ late(248)\n+ late(249)\n+ now(252)"
    assert work.atoms == 2


def test_a_changing_total_touches_only_the_rows_that_it_passes(g, work):
    g.load_text("""total(S) :- S = #sum{ V,I : row(I,V) }. n(N) :- N = #count{ I : row(I,_) }.
        high(I) :- row(I,V), total(S), n(N), V*N > S.""")
    g.tell(f"row({n},{n})" for n in range(301))
    work.atoms, work.passes = 0, []
    assert [str(atom) for atom in g.tell("row(x,760)").removed] == ["high(151)", "high(152)", "n(301)", "total(45150)"]
    assert work.atoms < 30 and not work.passes


def test_corrections_in_a_join_leave_nothing_behind(g):
    g.load_text("#relation a(k: int, v: int) key(k). a(1..3,0). s(X+Y+Z) :- a(1,X), a(2,Y), a(3,Z).")
    for n in range(1, 3000):
        g.tell(f"a({n % 3 + 1},{n})")
    assert g.query("s(S)") == [{"S": 2997 + 2998 + 2999}]
    view = g._branch.workspace.view
    tables = [table for family in view.families for table in family.values()]
    assert sum(len(table.changes) + sum(map(len, table.watchers.values())) for table in tables) < 100


def test_a_worker_that_has_seen_many_symbols_is_replaced(g, monkeypatch):
    monkeypatch.setattr(bulk, "_MOST_SYMBOLS", 1000)
    g.load_text("small(1..10). twice(2*X) :- small(X).")
    first = worker(g)
    g.load_text("many(1..2000) :- small(1).")
    assert not first.is_running()


def test_a_large_change_gives_way_to_a_pass_over_the_strata_that_it_reaches(g, work):
    g.load_text(FOREST + " other(X) :- unrelated(X). unrelated(1).")
    g.tell(["level(0,0)", *(f"parent({i + 1},{i})" for i in range(5000))])
    work.passes.clear()
    assert len(g.tell("level(0,1)").added) == 5002
    assert work.passes == ["valid/1"]
    assert len(g.tell("level(0,0)").removed) == 5002


def test_a_rule_edit_derives_only_the_strata_that_differ(g, work):
    rules = "b(X) :- a(X). n(N) :- N = #count{ X : b(X) }. c(X) :- b(X), X > %d. a(1..5)."
    g.load_text(rules % 1, "rules")
    work.passes.clear()
    g.load_text("first(X) :- a(X), X < 2. " + rules % 3, "rules")
    assert sorted(work.passes) == ["c/1", "first/1"]


def test_a_new_process_and_a_fork_follow_a_small_change_without_a_pass(tmp_path, work):
    with Graph(tmp_path / "a.db") as g:
        g.load_text(FOREST + " n(N) :- N = #count{ X : valid(X) }.")
        g.tell(f"level({i},3)" if i % 10 == 0 else f"parent({i},{i - 1})" for i in range(5000))
    work.passes.clear()
    for root in (10, 20):
        with Graph(tmp_path / "a.db") as g:
            assert len(g.tell(f"level({root},0)").removed) == 12
            assert len(g.fork().tell("level(90,0)").removed) == 12
    assert work.passes == []


def test_a_term_may_grow_deep_if_it_ends(g):
    g.load_text("l(nil,0). l(c(N,L),N+1) :- l(L,N), N<900.")
    [row] = g.query("l(L,900)")
    assert str(row["L"]).count("(") == 900
    assert len(g.atoms()) == 901


def test_a_double_minus_matches_a_constant(g, believed):
    g.load_text("same(X) :- side(-(-X)). zero(X) :- side(X+0). side(left). side(2.5).")
    g.tell("side(right)")
    assert believed(g, "same", "zero") == {"same(left)", "same(right)", "same(2.5)", "zero(2.5)"}


@pytest.mark.parametrize(
    ("rules", "limits", "limit"),
    [
        ("day(0) :- go. day(N+1) :- day(N).", Limits(seconds=1), "time"),
        ("day(0) :- go. day(f(N)) :- day(N).", Limits(), "depth"),
        ("day(0) :- go. day((N,N)) :- day(N).", Limits(), "characters"),
        ("day(0) :- go. day(f(N,1..50)) :- day(N), go.", Limits(memory_mb=100), "memory"),
        ("{ day(0) } :- go. day(N+1) :- day(N).", Limits(seconds=1), "time"),
    ],
)
def test_a_runaway_rule_stops_at_a_limit(rules, limits, limit, believed):
    with Graph(limits=limits) as g:
        g.load_text(f"{rules} kept. also :- kept, new.")
        with pytest.raises(LimitError, match=f"{limit}.*day/1"):
            g.tell("go")
        g.tell("new")
        assert believed(g) == {"kept", "new", "also"}


def test_a_worker_killed_from_outside_is_replaced(g):
    g.load_text(FOREST + " level(1,1).")
    process = worker(g)
    process.kill()
    while process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1:
        pass
    g.tell("parent(2,1)")
    assert g.holds("valid(2)")


def test_closing_ends_the_worker():
    with Graph() as g:
        g.load_text(FOREST)
        process = worker(g)
    assert not process.is_running()
    with pytest.raises(InputError, match="closed"):
        g.holds("a")


@pytest.mark.parametrize("seed", range(max(1, int(os.environ.get("TENET_STEPS", "3000")) // 1000)))
def test_datalog_agrees_with_pydatalog(seed, g):
    pydatalog = pytest.importorskip("pyDatalog.pyDatalog")
    rng = random.Random(seed)
    rules = [("path(X,Y)", ["edge(X,Y)"]), ("path(X,Z)", ["path(X,Y)", "edge(Y,Z)"])]
    names = ["edge", "link", "path"]
    for name in ("one", "two", "three"):
        below, names = list(names), [*names, name]
        for pool in (below, names):
            body = [f"{rng.choice(below)}(X,Y)", f"{rng.choice(pool)}({rng.choice(['Y,Z', 'Z,Y', 'Z,X'])})"]
            rules.append((f"{name}({rng.choice(['X,Z', 'Z,X', 'Y,Z'])})", body))
    rules.append(("rest(X,Y)", ["path(X,Y)", "not link(X,Y)"]))
    g.load_text("\n".join(f"{head} :- {', '.join(body)}." for head, body in rules))
    clauses = [f"{head} <= {' & '.join(body).replace('not ', '~')}" for head, body in rules]
    facts = {"edge(0,1)", "link(0,0)"}
    g.tell(facts)
    for _ in range(25):
        fact = f"{rng.choice(['edge', 'link'])}({rng.randrange(1, 5)},{rng.randrange(5)})"
        (g.retract if fact in facts else g.tell)(fact)
        facts ^= {fact}
        pydatalog.clear()
        pydatalog.load("\n".join([*(f"+ {fact}" for fact in sorted(facts)), *clauses]))
        for name in [*names, "rest"]:
            answer = pydatalog.ask(f"{name}(X,Y)")
            assert {(row["X"], row["Y"]) for row in g.query(f"{name}(X,Y)")} == set(answer.answers if answer else ())
