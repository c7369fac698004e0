from fractions import Fraction

import pytest

from engine import Graph, InputError

MARKS = "pupil(ann; bo; cy). mark(ann, 1, 1). mark(ann, 2, 1). mark(ann, 3, 2). mark(bo, 1, 5). mark(bo, 2, absent).\n"


@pytest.mark.parametrize(
    ("rules", "atoms"),
    [
        ("r(P, M) :- pupil(P), M = #avg { V, T : mark(P, T, V) }.", "r(ann,4r3) r(bo,5)"),
        ("r(P, M / 2) :- pupil(P), M = #avg { V, T : mark(P, T, V) }.", "r(ann,2r3) r(bo,2.5)"),
        ("r(P) :- pupil(P), 1 < #avg { V, T : mark(P, T, V) } < 2.", "r(ann)"),
        ("r(P) :- pupil(P), not 1 < #avg { V, T : mark(P, T, V) } < 2.", "r(bo) r(cy)"),
        ("r(M) :- M = #avg { 1; 2.5; 3000000000; four; #inf }.", "r(6000000007r6)"),
        ("#relation n(id: id, v: int?). n(a, 1). n(b, null). n(c, 2). r(M) :- M = #avg { V, I : n(I, V) }.", "r(1.5)"),
        ("#concept r(P) { require pupil(P). ensure #avg { V, T : mark(P, T, V) } > 2 else low. }", "r(bo)"),
        ("2 { take(1; 2; 6) } 2. :- not #avg { V : take(V) } = 3.5. r(V) :- take(V).", "r(1) r(6)"),
    ],
)
def test_an_average_is_exact_and_passes_over_what_is_no_number(rules, atoms):
    with Graph() as g:
        assert g.load_text(MARKS + rules).warnings == []
        assert " ".join(str(atom) for atom in g.atoms() if atom.name == "r") == atoms


def test_an_average_follows_changes_and_is_explained():
    with Graph() as g:
        g.load_text(MARKS + "good(P) :- pupil(P), #avg { V, T : mark(P, T, V) } >= 2.")
        assert "there is nothing to average" in str(g.why_not("good(cy)"))
        assert [str(atom) for atom in g.tell("mark(ann, 4, 4)").added] == ["good(ann)", "mark(ann,4,4)"]
        assert "the sum is 8" in str(g.why("good(ann)"))
        assert g.query("M = #avg { V, P, T : mark(P, T, V) }") == [{"M": Fraction(13, 5)}]


def test_an_average_cannot_choose():
    with Graph() as g, pytest.raises(InputError, match="cannot stand in a head"):
        g.load_text("#avg { 1 : a } 2.")
