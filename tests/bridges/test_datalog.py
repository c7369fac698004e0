import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import pytest
from pyDatalog import pyDatalog, pyEngine

from bridges.datalog import Datalog
from engine import Atom, EngineError, Graph, InputError

FAMILY = """
parent(ann, bob). parent(bob, cy). parent(bob, di).
grandparent(X, Z) :- parent(X, Y), parent(Y, Z).
orphan(X) :- child(X), not parent(_, X).
price(tea, 0.1). price(cake, 0.2).
"""


@pytest.fixture
def graph() -> Iterator[Graph]:
    with Graph() as graph:
        graph.load_text(FAMILY)
        yield graph


def test_told_and_derived_beliefs_are_facts(graph: Graph) -> None:
    datalog = Datalog(graph)
    assert datalog.ask("grandparent(X, Y)") == [("ann", "cy"), ("ann", "di")]
    assert datalog.ask("parent(X, Y) & ~parent(Y, cy) & (Y != 'di')") == [("bob", "cy")]
    assert datalog.ask("parent(ann, bob)") == [()]
    assert datalog.ask("parent(bob, ann)") == []
    assert datalog.ask("orphan(X)") == []


def test_clauses_follow_changes_and_rollbacks(graph: Graph) -> None:
    datalog, start = Datalog(graph), graph.revision
    datalog.load("""
        ancestor(X, Y) <= parent(X, Y)
        ancestor(X, Z) <= parent(X, Y) & ancestor(Y, Z)
        (children[X] == len_(Y)) <= parent(X, Y)
    """)
    assert datalog.ask("ancestor(ann, X)") == [("bob",), ("cy",), ("di",)]
    graph.retract("parent(bob, cy)")
    graph.load_text("parent(di, eve). young(X) :- parent(di, X).")
    assert datalog.ask("ancestor(ann, X)") == [("bob",), ("di",), ("eve",)]
    assert datalog.ask("young(X) & (children[bob] == N)") == [("eve", 1)]
    graph.rollback(start)
    assert datalog.ask("ancestor(ann, X)") == [("bob",), ("cy",), ("di",)]


def test_it_follows_another_writer(tmp_path: Path) -> None:
    with Graph(tmp_path / "b.db") as reader, Graph(tmp_path / "b.db") as writer:
        datalog = Datalog(reader)
        for number in (1, 2):
            writer.tell(f"p({number})")
            assert datalog.ask("p(X)")[-1] == (number,)


def test_numbers_are_exact(graph: Graph) -> None:
    datalog = Datalog(graph)
    graph.tell([f"big({10**30 + 1})", "tiny(0.10000000000000000001)"])
    datalog.load("(total[None] == sum_(P, for_each=X)) <= price(X, P)")
    assert datalog.ask("total[None] == T") == [(Fraction(3, 10),)]
    assert datalog.ask("price(X, 0.1)") == datalog.ask("price(X, wanted)", wanted=0.1) == [("tea",)]
    assert datalog.ask("tiny(0.10000000000000000001)") == [()]
    assert datalog.ask("big(X) & (Y == X / 3) & (Z == 1 / X)")[0][1:] == (
        Fraction(10**30 + 1, 3),
        Fraction(1, 10**30 + 1),
    )
    assert repr(datalog.ask("price(tea, P) & (Y == P * 10)")[0][1]) == "1"


@pytest.mark.parametrize("text", ["') + open('{path}', 'w') + ('", "X", "True", "a.b", "", "two\nlines"])
def test_text_stays_text(graph: Graph, tmp_path: Path, text: str) -> None:
    text = text.format(path=(tmp_path / "made").as_posix())
    graph.tell([Atom("said", 1, text), Atom("said", 2, "other")])
    datalog = Datalog(graph)
    assert datalog.ask("said(1, T)") == [(text,)]
    assert datalog.ask("said(N, words)", words=text) == [(1,)]
    assert not list(tmp_path.iterdir())


def test_every_kind_of_atom_has_a_form(graph: Graph) -> None:
    graph.tell(["at(box(1, red), (2, 3))", "-flies(tux)", "open(door)", "type(id)", "max(1)", "sunny"])
    datalog = Datalog(graph)
    assert datalog.ask("at((box, N, C), P)") == [(1, "red", (2, 3))]
    assert datalog.ask("neg_flies(X) & open(Y) & type(id) & max(1) & sunny()") == [("tux", "door")]


def test_a_lambda_is_plain_python(graph: Graph) -> None:
    assert Datalog(graph).ask("parent(X, bob) & (N == (lambda X: len(X) / 2))") == [("ann", Fraction(3, 2))]


def test_facts_that_look_alike_come_and_go_separately(graph: Graph) -> None:
    datalog = Datalog(graph)
    graph.tell(["p(a)", 'p("a")', "p(b)"])
    datalog.load("+ p(b)\n+ p(c)")
    graph.retract(["p(a)", "p(b)"])
    assert datalog.ask("p(X)") == [("a",), ("b",), ("c",)]
    assert not graph.holds("p(c)")


def test_bridges_share_nothing(graph: Graph) -> None:
    with Graph() as other:
        other.tell("parent(x, y)")
        one, two = Datalog(graph), Datalog(other)
        one.load("mine(X) <= parent(X, bob)")
        assert two.ask("parent(X, Y)") == [("x", "y")]
        assert one.ask("mine(X)") == [("ann",)]
        with pytest.raises(InputError, match=r"without definition.* mine/1"):
            two.ask("mine(X)")


def test_the_users_own_pydatalog_is_left_alone(graph: Graph, monkeypatch: pytest.MonkeyPatch) -> None:
    pyDatalog.clear()
    pyDatalog.assert_fact("parent", "me", "you")
    monkeypatch.setitem(pyEngine.Python_resolvers, "price/2", lambda *_: [("air", 0)])
    datalog = Datalog(graph)
    assert datalog.ask("parent(me, X)") == []
    assert datalog.ask("price(X, 0.2)") == [("cake",)]
    with pytest.raises(InputError):
        datalog.ask("nothing(X)")
    assert pyDatalog.ask("parent(X, Y)") == {("me", "you")}
    pyDatalog.clear()
    assert datalog.ask("parent(X, bob)") == [("ann",)]


def test_threads_may_share_a_bridge(graph: Graph) -> None:
    datalog = Datalog(graph)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(datalog.ask, ["grandparent(X, cy)"] * 20)) == [[("ann",)]] * 20


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("parent(X,", "never closed"),
        ("", "not one query"),
        ("1 + 1", "not a query"),
        ("X > 1", "must be bound"),
        ("price(X, P) & (Y == P / 0)", "division by zero"),
    ],
)
def test_a_bad_query_is_an_input_error(graph: Graph, query: str, message: str) -> None:
    datalog = Datalog(graph)
    with pytest.raises(InputError, match=message):
        datalog.ask(query)
    assert datalog.ask("parent(X, bob)") == [("ann",)]


def test_a_bad_clause_is_located(graph: Graph) -> None:
    with pytest.raises(InputError, match=r"<datalog>:2:1: error: Cannot assert a fact containing Variables"):
        Datalog(graph).load("+ p(1)\n+ p(X)")


def test_a_missing_extra_gives_the_install_command(graph: Graph, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setitem(sys.modules, "pyDatalog", None)
    with pytest.raises(EngineError, match=r'pip install -e "\.\[datalog\]"'):
        Datalog(graph)
