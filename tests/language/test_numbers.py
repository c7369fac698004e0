"""Exact numbers mean the same on the direct path, in the network and under search."""

import random
from fractions import Fraction

import pytest

from engine import Graph, InputError, Limits
from engine.beliefs.direct import solve_directly
from engine.terms.numbers import read_number, round_half_away, write_number

SEARCHED = "{ on } = 1. "

CASES = [
    ("revenue(3000000000). cost(50000*50000). r(loss) :- revenue(R), R < 0. r(C) :- cost(C).", ["r(2500000000)"]),
    ("price(2.50). r(big) :- price(X), X > 100. r(X) :- price(X).", ["r(2.5)"]),
    ("p(2.0). q(2). r(X) :- p(X), q(X).", ["r(2)"]),
    ("p(0.1). r(X+0.2) :- p(X). r(no) :- p(X), X+0.2 != 0.3.", ["r(0.3)"]),
    ("p(1r3). r(X*3, X+X, -X, |X-1|) :- p(X).", ["r(1,2r3,-1r3,2r3)"]),
    ("p(2147483647). r(X+1, X*X, -X-2) :- p(X).", ["r(2147483648,4611686014132420609,-2147483649)"]),
    ("p(-2147483647-1). d(-1). r(N/D, N\\D) :- p(N), d(D).", ["r(2147483648,0)"]),
    ("p(7). r(X/2, X/2.0, -X/2) :- p(X).", ["r(3,3.5,-3)"]),
    ("#const two=2.0. p(7). r(X/two) :- p(X).", ["r(3.5)"]),
    ("#relation m(v: number). m(7). r(X/2) :- m(X). r(D/4) :- m(X), D = X-1.", ["r(3.5)", "r(1.5)"]),
    ("#relation m(v: number). m(7). r(S/2) :- S = #sum{X: m(X)}.", ["r(3.5)"]),
    ("p(2). r(X**40, 0.5**X, 2.0**(-X)) :- p(X).", ["r(1099511627776,0.25,0.25)"]),
    ("p(2.5;3000000001). r(X) :- p(X+1).", ["r(1.5)", "r(3000000000)"]),
    ("p(3;4;0.5). r(X) :- p(2*X).", ["r(2)", "r(0.25)"]),
    ("#relation m(v: number). m(1). r(X) :- m(2*X).", ["r(0.5)"]),
    ("p(1). #concept r(X) { require p(4*X). }", ["r(0.25)"]),
    ("p(3). q(1.5). r(X) :- q(X), p(2*X).", ["r(1.5)"]),
    ("p(-0.5;1;2.5;a). r(X) :- p(X), 0 < X <= 2.5.", ["r(1)", "r(2.5)"]),
    ("p(1.5;2). r(X) :- p(X), (X,0) < (2,0).", ["r(1.5)"]),
    ("p(0.1;0.2;7). r(S) :- S = #sum{X: p(X)}.", ["r(7.3)"]),
    ("p(2000000000;2000000002). r(S) :- S = #sum{X: p(X)}.", None),
    ("p(2.5;3;-0.5). r(L,H) :- L = #min{X: p(X)}, H = #max{X: p(X)}.", ["r(-0.5,3)"]),
    ("p(1..3). r(yes) :- #count{X: p(X)} > 2.5. r(no) :- #count{X: p(X)} = 2.5.", ["r(yes)"]),
    ("f(0,1). f(N+1,F*(N+1)) :- f(N,F), N < 20. r(F) :- f(20,F).", ["r(2432902008176640000)"]),
    ("p(2.5;4). int(4). r(X/2) :- p(X), int(X).", ["r(2)"]),
]


def results(models):
    return [sorted(atom for atom in model if atom.startswith("r(")) for model in models]


def solutions(text, tmp_path, models=0):
    (path := tmp_path / "numbers.lp").write_text(text)
    with Graph() as graph:
        return list(filter(None, [graph.solve(path, models=models), solve_directly([path], {}, models, Limits())]))


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_stratified(text, expected, tmp_path):
    for solution in solutions(text, tmp_path):
        assert results(solution.models) == [sorted(expected or ["r(4000000002)"])]
        assert not solution.warnings


@pytest.mark.parametrize(("text", "expected"), [case for case in CASES if case[1] and ":-" in case[0]])
def test_downstream_of_a_choice(text, expected, tmp_path):
    for solution in solutions(SEARCHED + text.replace(":-", ":- on,"), tmp_path):
        assert results(solution.models) == [sorted(expected)]


def test_a_number_told_later_is_exact_too(g, believed):
    g.load_text("double(2*X) :- p(X), X > 1.")
    g.tell(["p(2)", "p(1.25)", "p(0.5)", "p(2000000000)"])
    assert believed(g, "double") == {"double(4)", "double(2.5)", "double(4000000000)"}
    assert g.query("double(X), X < 3") == [{"X": Fraction(5, 2)}]


def test_a_query_sums_exactly(g):
    g.tell(["v(a,30000000.01)", "v(b,5.02)"])
    assert g.query("N = #sum{ X,K : v(K,X) }") == [{"N": Fraction("30000005.03")}]


def test_decimal_weights_under_search(tmp_path):
    text = """price(a,2.5; b,0.75; c,1r3). 1 { r(I) : price(I,_) }.
              :- #sum{ P,I : r(I), price(I,P) } > 3.25.
              #maximize{ P,I : r(I), price(I,P) }."""
    for solution in solutions(text, tmp_path):
        assert (results(solution.models), solution.costs) == ([["r(a)", "r(b)"]], [Fraction(-13, 4)])


def test_large_weights_with_a_common_divisor(tmp_path):
    text = """v(a,3000000000; b,5000000000). { t(I) } :- v(I,_). :- not t(_).
              r(S) :- S = #sum{ V,I : t(I), v(I,V) }."""
    for solution in solutions(text, tmp_path):
        assert sorted(results(solution.models)) == [["r(3000000000)"], ["r(5000000000)"], ["r(8000000000)"]]


@pytest.mark.parametrize(
    ("text", "marked", "message"),
    [
        ("p(2.5). r(X/2) :- p(X).", "X/2", "for integers, but 2.5"),
        ("{on}. p(2.5). r(X/2) :- p(X), on.", "X/2", "for integers, but 2.5"),
        ("p(2.5). r(1..X) :- p(X).", "1..X", "for integers"),
        ("p(3000000000). r(X..X) :- p(X).", "X..X", "cannot reach"),
        ("p(2.5). r(X&1) :- p(X).", "X&1", "for integers"),
        ("p(99999). r(9**X) :- p(X).", "9**X", "more than 4000 digits"),
        ("r(2). r(X*X) :- r(X).", "X*X", "more than 4000 digits"),
        ("{t(3000000000;3000000001)}. :- #sum{X: t(X)} > 5.", "#sum{X: t(X)} > 5", "do not fit"),
        ("{t(2000000000;2000000001)}. s(S) :- S = #sum{X: t(X)}.", "S = #sum{X: t(X)}", "do not fit"),
        ("{t(0.0000000001;1)}. :~ t(X). [X]", ":~ t(X). [X]", "do not fit"),
    ],
)
def test_what_cannot_be_exact_is_a_located_error(text, marked, message, tmp_path, g):
    (path := tmp_path / "bad.lp").write_text(text)
    with pytest.raises(InputError, match=message) as caught:
        solve_directly([path], {}, 1, Limits()) or g.load(path)
    assert caught.value.location.text == marked
    with pytest.raises(InputError, match=message):
        g.load(path)


def test_a_fraction_told_into_integer_division_is_refused(g, believed):
    g.load_text("half(X/2) :- p(X).")
    g.tell("p(5)")
    with pytest.raises(InputError, match="for integers"):
        g.tell("p(2.5)")
    assert believed(g) == {"p(5)", "half(2)"}


@pytest.mark.parametrize("text", ["rate(5/0).", "p(0). rate(5/X) :- p(X).", "p(a). rate(X+1) :- p(X)."])
def test_an_undefined_operation_is_a_located_warning(text, tmp_path):
    for solution in solutions(text, tmp_path):
        [warning] = solution.warnings
        assert warning.location.text in ("5/0", "5/X", "X+1")
        assert not any(atom.startswith("rate") for atom in solution.models[0])


def test_a_guarded_division_gives_no_warning(g):
    assert not g.load_text("p(0;2.5). r(Y) :- p(X), Y = 5.0/X, X != 0.").warnings


def test_numbers_read_back():
    rng = random.Random(0)
    for _ in range(2000):
        number = Fraction(rng.randint(-(10**12), 10**12), rng.choice([1, 2, 3, 8, 10, 125, 10**9, 2**40, 7]))
        assert read_number(write_number(number)) == number
    assert [write_number(Fraction(n, d)) for n, d in [(5, 2), (1, 3), (-1, 20), (4, 2)]] == ["2.5", "1r3", "-0.05", "2"]


def test_rounding_is_half_away_from_zero():
    assert [round_half_away(Fraction(n, 2)) for n in (5, -5, 1, 3)] == [3, -3, 1, 2]
