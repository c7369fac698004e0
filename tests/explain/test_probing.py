"""Looking around a change before it is made."""

import pytest

from engine import Graph, InputError, LedgerError

RULES = """
#relation cost(item: id, amount: number) key(item).
#const cap = 10.
cost(pen, 3). cost(ink, 4). wanted(pen). near(a, b).
near(X, Y) :- near(Y, X).
total(T) :- T = #sum { A, I : cost(I, A), wanted(I) }.
cheap :- total(T), T <= cap.
{ buy(I) } :- wanted(I).
#concept known(I) { require wanted(I). ensure cost(I, A), A > 5 else low. }
"""


@pytest.fixture(scope="module")
def graph():
    with Graph() as graph:
        graph.load_text(RULES)
        yield graph


def test_a_supposed_change_can_be_read_and_leaves_nothing(graph):
    before = graph.revision, graph.atoms()
    with graph.supposing("cost(pen, 20)") as change:
        assert not graph.holds("cheap") and graph.query("total(T)") == [{"T": 20}]
        assert "cost(pen,20)  told" in str(graph.why_not("cheap")) and "cheap" in map(str, change.removed)
        with pytest.raises(InputError, match="supposed"):
            graph.tell("wanted(ink)")
    assert (graph.revision, graph.atoms()) == before


def test_dependants_go_through_aggregates_and_failed_ensures(graph):
    found = {str(atom): list(map(str, heads)) for atom, heads in graph.dependants("cost(pen, 3)").items()}
    assert found["cost(pen,3)"] == ["total(3)", "unmet(known(pen),low)"] and found["total(3)"] == ["cheap"]
    assert list(graph.dependants("cost(ink, 4)").values()) == [[]]
    assert len(graph.dependants("cost(pen, 3)", depth=1)) == 1


def test_what_the_rules_give(graph):
    assert graph.derivable == {"total/1": "rule", "cheap/0": "rule", "buy/1": "choice"} | dict.fromkeys(
        ["known/1", "unmet/2"], "rule"
    )
    assert list(map(str, graph.parse("day(1..2). most(cap)."))) == ["day(1)", "day(2)", "most(10)"]
    assert list(map(str, graph.candidates("wanted(I)"))) == ["wanted(ink)", "wanted(pen)"]
    assert [atom.args[1] for atom in graph.candidates("cost(pen, A)", near="cost(pen, 99)")][:2] == [99, 11]


def test_a_transaction_can_insist_on_its_revision(tmp_path):
    with Graph(tmp_path / "a.db") as one, Graph(tmp_path / "a.db") as other:
        seen = one.revision
        other.tell("a")
        with pytest.raises(LedgerError, match="another change"), one.transaction(on=seen):
            one.tell("b")
        with one.transaction(on=one.revision):
            one.tell("c")
        assert list(map(str, other.atoms())) == ["a", "c"]
