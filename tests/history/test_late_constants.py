"""A fact keeps a symbol that later becomes a constant's name. That is said, and a dump keeps it too."""

import pytest

from engine import Atom, Graph, Id


def reloaded(graph):
    with Graph() as copy:
        copy.load_text(graph.dump())
        return copy.atoms()


def test_a_new_constant_warns_of_the_facts_that_cannot_follow_it():
    with Graph() as g:
        g.load_text('limit(n). word("f(n)"). ok :- limit(n).', "first")
        (warning,) = g.load_text("#const n=2.", "second").warnings
        assert warning.message == "limit(n), from first, keeps the symbol `n`, which is now a constant in the rules"
        assert reloaded(g) == g.atoms() == [Atom("limit", Id("n")), Atom("word", "f(n)")]
        assert not g.load_text('limit(n). word("f(n)"). ok :- limit(n).', "first").warnings
        assert g.holds("ok") and reloaded(g) == g.atoms()


@pytest.mark.parametrize("given", [{}, {"n": 3}, {"m": "f(n,n(1))"}])
def test_a_dump_keeps_a_symbol_apart_from_the_constant_of_its_name(given):
    with Graph() as g:
        g.tell(["p(n)", "p(f(-n))", "p(n')", "p((n,1))", "n"])
        g.load_text("""
            #const n = 2.  #const m = g(n,"n",n(1)).
            q(n). r(1..n, -n, m, n(n), "n") :- n.  s(X) :- p(X), X != n.  t :- #count { X : q(X) } < n.
            #concept c(X) { require q(X). ensure X < n else "n is {X}". }
        """)
        g.load(constants=given)
        assert g.holds(Atom("s", Id("n"))) and reloaded(g) == g.atoms()
