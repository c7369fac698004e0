import pytest

from engine import Atom, Id, InputError, Limits, Repair, ScriptedModel

AGES = "#relation age(person: id, years: int) key(person) open. age(bo,15). age(al,40).\n"


def found(graph, *args, **options):
    revision, atoms = graph.revision, graph.atoms()
    repairs = [str(repair) for repair in graph.repairs(*args, **options)]
    assert (graph.revision, graph.atoms()) == (revision, atoms)
    return repairs


def test_a_number_moves_to_the_nearest_value_that_works(graph_of):
    graph = graph_of(AGES + "adult(P) :- age(P,A), A > 17.")
    assert graph.repairs("adult(bo)") == [Repair([Atom("age", Id("bo"), 18)], [])]
    assert found(graph, "adult(cy)") == ["tell age(cy,18)"]


def test_a_refused_change_is_let_through_and_not_undone(graph_of):
    graph = graph_of(AGES + "#relation drives(person: id) open. :- drives(P), age(P,A), A < 18.")
    assert found(graph, tell="drives(bo)") == ["retract age(bo,15)", "tell age(bo,18)"]
    graph.tell("drives(al)")
    assert found(graph, tell="age(al,12)") == ["retract drives(al)"]


def test_exact_thresholds_through_a_ratio(graph_of):
    graph = graph_of(
        """#relation income(p: id, amount: number) key(p) open.  #relation debt(p: id, amount: number) key(p) open.
        income(a,3000000000.5). debt(a,2000000000).
        #concept ok(P) { require income(P,I), debt(P,D). let R = D/I. ensure R <= 0.4. }"""
    )
    assert found(graph, "ok(a)") == ["tell debt(a,1200000000.2)", "tell income(a,5000000000)"]


def test_a_sum_is_brought_to_its_limit(graph_of):
    graph = graph_of(
        """#relation spend(item: id, amount: int) key(item) open. spend(a,60). spend(b,70).
        total(S) :- S = #sum{ A,I : spend(I,A) }. ok :- total(S), S <= 100, spend(a,_), spend(b,_)."""
    )
    assert sorted(found(graph, "ok")) == ["tell spend(a,30)", "tell spend(b,40)"]


def test_fewest_changes_come_first_and_no_repair_contains_another(graph_of):
    graph = graph_of(
        """#relation plan(kind: enum(free,pro)) key() open. #relation flag(name: enum(x,y), on: bool) key(name) open.
        plan(free). ok :- plan(pro). ok :- flag(x,true), flag(y,false)."""
    )
    assert found(graph, "ok", limit=9) == ["tell plan(pro)", "tell flag(x,true); tell flag(y,false)"]
    assert found(graph, "ok", limit=1) == ["tell plan(pro)"]


def test_the_searched_part_can_be_repaired(graph_of):
    graph = graph_of(
        """#relation open(room: enum(a,b)) open. open(a). guest(1).
        { in(G,R) : open(R) } = 1 :- guest(G). :- in(G,R), in(H,R), G < H."""
    )
    assert found(graph, tell="guest(2)") == ["tell open(b)"]


def test_a_proposal_that_fails_its_trial_is_not_offered(graph_of):
    graph = graph_of(
        """#relation has(x: enum(a,b)) open. #relation rank(n: int) key().
        rank(1) :- #true. rank(2) :- has(a). ok :- has(_)."""
    )
    assert found(graph, "ok") == ["tell has(b)"]


def test_built_ins_run_but_a_model_is_not_asked_about_candidates(graph_of):
    rounding = graph_of("#relation x(a: number) key() open. x(2). ok :- x(A), A > 6, &math.round[A/2](4).")
    assert found(rounding, "ok") == ["tell x(7)"]
    model = ScriptedModel({"red?": "true", "blue?": "false"})
    graph = graph_of(
        """#relation paint(c: enum(red,green,blue)) key() open. paint(red).
        #concept nice { require paint(C). ask V: bool from "{C}?". ensure V = true. }""",
        model=model,
    )
    graph.tell("paint(blue)")
    assert found(graph, "nice") == ["tell paint(red)"]
    assert model.prompts == ["red?", "blue?"]


def test_nothing_to_do_and_nothing_to_be_done(graph_of):
    graph = graph_of(AGES + "ok :- closed.")
    assert found(graph, "age(bo,15)") == ["change nothing"]
    assert found(graph, "ok") == []


def test_bad_requests(graph_of):
    with pytest.raises(InputError, match="no relation is open") as caught:
        graph_of("a :- b.").repairs("a")
    assert "open." in caught.value.hint
    with pytest.raises(InputError, match="limit"):
        graph_of(AGES).repairs("a", limit=0)


TOTAL = """#relation v(k:id,x:number) key(k) open. v(0,10). v(1,11.25). v(2,15). v(3,21.25). v(4,30). v(5,41.25).
t(S) :- S = #sum{ X,K : v(K,X) }.
"""


def test_a_total_with_a_predicate_of_its_own(graph_of):
    graph = graph_of(TOTAL + "ok :- t(S), S <= 100.")
    assert found(graph, "ok") == ["retract v(4,30)", "retract v(5,41.25)", "tell v(0,-18.75)"]
    assert not graph.repairs("ok").warnings


def test_a_refused_change_is_let_through_a_total(graph_of):
    graph = graph_of(TOTAL + ":- t(S), S > 130.")
    assert found(graph, tell="v(6,30)", limit=2) == ["retract v(4,30)", "retract v(5,41.25)"]


def test_a_search_that_is_cut_short_gives_what_it_has(graph_of):
    graph = graph_of(TOTAL + "ok :- t(S), S <= 100, not v(4,_), not v(5,_).", limits=Limits(seconds=10))
    repairs = graph.repairs("ok", limit=1)
    assert list(map(str, repairs)) == ["retract v(4,30); retract v(5,41.25)"]
    assert "cut short" in repairs.warnings[0].message
    graph.retract(repairs[0].retract)
    assert graph.holds("ok")


def test_a_scan_of_single_changes_calls_no_function(graph_of):
    graph, asked = graph_of(""), []

    @graph.external
    def taxed(amount: int) -> int:
        asked.append(amount)
        return amount

    graph.load_text(
        """#relation w(k:id,x:int) key(k) open. w(a,60). w(b,70).
        t(S) :- S = #sum{ Y,K : w(K,X), &taxed[X](Y) }. ok :- t(S), S <= 100."""
    )
    assert found(graph, "ok", limit=9)[:2] == ["retract w(a,60)", "retract w(b,70)"]
    assert sorted(asked) == [60, 70]


def test_a_row_of_a_wide_relation_is_changed_in_one_cell(g):
    g.load_text("""
        #relation claim(id: id, who: text, kind: id, day: int, amount: number, receipt: bool, by: text) key(id) open.
        valid(C) :- claim(C, _, _, _, Amount, _, _), Amount <= 25.
        valid(C) :- claim(C, _, _, _, _, true, _).
    """)
    g.tell(f'claim(c{n}, "who {n}", kind{n}, {n}, {30 + n}, false, "by {n}")' for n in range(8))
    assert list(map(str, g.repairs("valid(c7)"))) == [
        'tell claim(c7,"who 7",kind7,7,37,true,"by 7")',
        'tell claim(c7,"who 7",kind7,7,25,false,"by 7")',
    ]
