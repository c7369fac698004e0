import pytest

from engine import ConstraintError, Graph, InputError
from engine.explain.joins import Joins

CHAIN = "r(0). r(Y) :- r(X), e(X,Y). " + " ".join(f"e({n},{n + 1})." for n in range(300))
PAY = """
#relation income(id: id, person: id, kind: enum(wage, pension), amount: number?) key(id).
lives(ann,h1). lives(bo,h2). lives(cy,h3).
income(i1,ann,wage,5). ended(i1). income(i2,ann,wage,null). income(i3,ann,pension,7). income(i4,bo,wage,9).
paid(I,H,Kind,X) :- income(I,P,Kind,X), lives(P,H), not ended(I).
earned(H,S) :- lives(_,H), S = #sum{ X,I : paid(I,H,wage,X) }.
"""


@pytest.fixture
def joined(monkeypatch):
    """The atoms for which a rule instance was looked for."""
    atoms, instances = set(), Joins.instances
    monkeypatch.setattr(Joins, "instances", lambda self, way, atom: atoms.add(atom) or instances(self, way, atom))
    return atoms


def folded(proof):
    return [step.text for step in proof.walk() if step.details.get("folded")]


def left_out(proof):
    return {step.text: step.children[0].text for step in proof.walk() if step.kind == "excluded"}


def test_no_work_is_done_below_the_depth(graph_of, joined):
    proof = graph_of(CHAIN).why("r(300)", depth=2)
    assert [step.text for step in proof.walk()] == ["r(300)", "r(299)", "r(298)", "e(298,299)", "e(299,300)"]
    assert (folded(proof), joined) == (["r(298)"], {"r(300)", "r(299)"})
    assert "r(298)  (folded)" in str(proof)


def test_a_shared_premise_gets_its_greatest_depth(graph_of):
    graph = graph_of("a. b :- a. c :- b. d :- c. e :- d, c.")
    assert [folded(graph.why("e", depth=depth)) for depth in (1, 2, 3)] == [["d", "c"], ["b"], []]


def test_a_why_not_takes_the_depth_too(graph_of):
    graph = graph_of("p(N) :- p(N-1), N < 900. a. b :- a. c :- b. d :- not c.")
    assert [folded(graph.why_not("p(800)", depth=n)) for n in (1, None, 9, 999)] == [
        [f"p({n})"] for n in (799, 796, 791, 750)
    ]
    assert folded(graph.why_not("d", depth=2)) == ["b"]


@pytest.mark.parametrize("options", [{"depth": 0}, {"depth": "2"}, {"depth": True}, {"members": -1}])
def test_an_extent_is_a_whole_number(graph_of, options):
    with pytest.raises(InputError, match="must be a whole number"):
        graph_of("a.").why("a", **options)


def test_a_long_aggregate_is_folded_to_its_largest_members(graph_of, joined):
    graph = graph_of("n(-50). n(1..30). p(X) :- n(X). total(S) :- S = #sum{ X : p(X) }.")
    [total] = graph.why("total(_)", members=3).children
    assert (folded(total), joined) == (["p(-50)", "p(30)", "p(29)"], {"total(415)"})
    assert (total.children[-1].text, total.children[-1].note) == ("and 28 more", "with a sum of 406")
    assert folded(graph.why("total(_)", members=31)) == []
    assert folded(graph.why("p(_)", members=1)) == ["p(-50)"]


def test_a_refusal_still_blames_the_facts_below_a_long_aggregate(graph_of):
    graph = graph_of("n(1..30). p(X) :- n(X). :- #count{ X : p(X) } > 30.")
    with pytest.raises(ConstraintError, match=r"the facts to blame are n\(0\)"):
        graph.tell("n(0)")


def test_a_sum_of_nothing_says_what_it_left_out(graph_of):
    graph = graph_of(PAY)
    assert left_out(graph.why("earned(h1,0)")) == {
        "income(i1,ann,wage,5)": "not ended(i1)",
        "income(i2,ann,wage,null)": "amount is missing",
        "paid(i3,h1,pension,7)": "argument 3 is pension, not wage",
    }
    assert left_out(graph.why("earned(h2,9)")) == left_out(graph.why("earned(h3,0)")) == {}
    assert "the sum is 0: it has no member" in str(graph.why("earned(h3,0)"))
    assert graph.why("earned(h1,0)", members=1).children[1].children[-1].text == "and more are left out"


@pytest.mark.parametrize(
    "premise", ["#sum{ X : q(X), X > 5 } > 0", "#avg{ X : q(X), X > 5 } > 0", "1 { q(X) : q(X), X > 5 }"]
)
def test_so_does_one_that_stops_a_rule(graph_of, premise):
    assert left_out(graph_of(f"q(2). a :- {premise}.").why_not("a")) == {"q(2)": "X > 5"}


def test_an_empty_aggregate_that_rests_on_itself(graph_of):
    graph = graph_of("n(1). p(X) :- n(X), #count{ Y : p(Y) } > 0.")
    assert list(left_out(graph.why_not("p(1)"))) == ["n(1)"]


@pytest.mark.parametrize("past", ["rollback", "at"])
def test_a_proof_is_well_founded_where_no_ranks_are_stored(tmp_path, past):
    with Graph(tmp_path / "g.db") as graph:
        graph.load_text("r(Y) :- r(X), e(X,Y). r(X) :- s(X).")
        graph.tell([f"e({n},{m})" for n in range(9) for m in (n - 1, n + 1) if 0 <= m < 9])
        then = graph.tell("s(0)").revision
        graph.tell("s(8)")
        graph.retract("s(0)")
        graph.tell("e(8,0)")
        if past == "rollback":
            graph.rollback(then)
        proof = (graph if past == "rollback" else graph.at(then)).why("r(8)")
        assert [step.text for step in proof.walk() if step.kind == "derived"] == [f"r({n})" for n in range(8, -1, -1)]
        assert "s(0)" in [step.text for step in proof.walk()]


@pytest.mark.parametrize("past", ["rollback", "at"])
def test_a_long_search_gives_way_to_ranks(tmp_path, past, joined):
    with Graph(tmp_path / "g.db") as graph:
        graph.load_text("p(X,Y) :- e(X,Y). p(X,Z) :- p(X,Y), p(Y,Z).")
        then = graph.tell([f"e({n},{n + 1})" for n in range(60)]).revision
        graph.retract([f"e({n},{n + 1})" for n in range(0, 60, 2)])
        if past == "rollback":
            graph.rollback(then)
        proof = (graph if past == "rollback" else graph.at(then)).why("p(0,60)")
        assert sum(step.kind == "told" for step in proof.walk()) == 60
        assert len(joined) < 400  # Of 1,830.
        graph.tell("e(60,61)")
        assert graph.holds("p(0,61)") == (past == "rollback")
        graph.verify()


def test_what_was_left_out_is_found_through_a_join(graph_of):
    graph = graph_of(
        PAY + "due(I,P,K,X) :- income(I,P,K,X), not ended(I). "
        "sum(H,S) :- lives(_,H), S = #sum{ X,I : due(I,P,(wage;fee),X), lives(P,H) }."
    )
    assert left_out(graph.why("sum(h1,0)")) == {
        "income(i1,ann,wage,5)": "not ended(i1)",
        "income(i2,ann,wage,null)": "amount is missing",
        "due(i3,ann,pension,7)": "argument 3 is pension, not wage or fee",
    }
