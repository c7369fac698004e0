"""clingo does the arithmetic while the numbers allow it, and the result is exact either way."""

import pytest

from engine import Graph
from engine.beliefs import bulk


@pytest.fixture
def grounded(monkeypatch):
    """The predicates that clingo has derived."""
    heads, run = set(), bulk.Pass.run

    def noting(self, stage):
        changed = run(self, stage)
        heads.update(changed)
        return changed

    monkeypatch.setattr(bulk.Pass, "run", noting)
    return heads


@pytest.mark.parametrize(
    ("text", "value", "in_clingo"),
    [
        ("r(A*B) :- n(_,A,B). n(123456789,46000,46000).", 46000**2, True),
        ("r(A*B) :- n(_,A,B). n(1,47000,47000).", 47000**2, False),
        ("m(A*A) :- n(A). r(M*M) :- m(M). n(215).", 215**4, True),
        ("m(A*A) :- n(A). r(M*M) :- m(M). n(216).", 216**4, False),
        ("r(B) :- n(A), B = A..A. n(2147483647).", 2147483647, False),
        ("r(A+1) :- n(A), A < 2. n(1.5). n(3000000000).", 2.5, False),
        ("c(0). c(N+1) :- c(N), N < 500. r(N) :- c(N), not c(N+1).", 500, True),
        ("c(1). c(N*3) :- c(N), N < 2000000000. r(N) :- c(N), N > 2000000000.", 3**20, False),
        ("r(S) :- S = #sum{ A,I : n(I,A) }. n(1..3,2000000000).", 6 * 10**9, True),
        ("r(S) :- S = #sum{ A,I : n(I,A); 1 }. n(1..3,0.5).", 2.5, True),
        ("r(M) :- M = #max{ A : n(A) }. n(9.5). n(10.5). n(11). n(-12.5).", 11, True),
        ("r(S) :- S = #sum{ A,J : n(A), m(J) }. n(1000000000). m(1..3).", 3 * 10**9, True),
    ],
)
def test_a_load(text, value, in_clingo, grounded):
    with Graph() as g:
        g.load_text(text)
        assert g.query("r(V)") == [{"V": value}]
    assert ("r/1" in grounded) == in_clingo


def test_a_fraction_that_arrives_later_is_exact(g):
    g.load_text("r(A*B) :- n(A,B). total(S) :- S = #sum{ V : r(V) }. n(2,3).")
    assert str(g.tell("n(0.1,3000000001)")).split("\n")[-1] == "+ total(300000006.1)"
