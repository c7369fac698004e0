"""A plain clingo program keeps its answer sets, on the direct path and through a Graph."""

import pytest
from random_programs import grounded, optimal_answer_sets

from engine import Graph, Limits
from engine.beliefs.direct import solve_directly

PROGRAMS = {
    "queens": "#const n=5. {q(R,1..n)}=1 :- R=1..n. :- q(R,C), q(S,C), R<S. :- q(R,C), q(S,D), R<S, |R-S|=|C-D|.",
    "arithmetic": r"p(-7/2, -7\2, 2**(-1), 0**0, 7/(-2), ~5, -2**2, 2**3**2, |-3;4|, 0x1F, 0b11, 0o7, 1^2?4&5).",
    "arithmetic on variables": r"n(-7;2;0;3). p(X/Y, X\Y, X**Y, X&Y, X?Y, X^Y, ~X, |X|) :- n(X), n(Y), Y != 0.",
    "inversion": "q(1..4;a;-b;f(1)). p(X) :- q(2*X+1). r(X) :- q(-X). s(X) :- q(Y), X+1=Y. t(X) :- q(f(X-1)).",
    "inversion in a set": "q(1..3). n(N) :- N = { q(X+1) }. m(N) :- N+1 = #count{ X : q(X) }.",
    "inversion of anonymous": "q(1,f(2)). r :- q(_+1,_). p :- not q(_,f(_)). s :- {q(_,_)}=1.",
    "ranges from comparisons": "a(X) :- 1<X<4. b :- not 1<2<1. c(X,Y) :- 0<X, 0<Y, X+Y=4. d(N) :- N=#count{X: 0<X<5}.",
    "tuples": "g(f(),(),(1,),(1;2,3)). h(). m(-(1,2), -(-a), -f(x)). t(X) :- g(_,_,(X,),_). u(X) :- m(-X,_,_).",
    "order of terms": 's(-a;b;"a";();-();f(1);(1,2);-f(0);#inf;#sup;3;g(1,2);-b;a). lt(X,Y) :- s(X), s(Y), X<Y.'
    "lo(X) :- X=#min{Y: s(Y), Y>3}. hi(X) :- X=#max{Y: s(Y), Y<#sup}.",
    "empty aggregates": "c(X):-X=#min{}. d(X) :- X=#sum{a;1;2;3,b}. e(X) :- X=#count{ : c(_)}. l(X) :- X=#sum+{-1;2}.",
    "disjunction": "a:b;c. b. d,e|f. p(1;2) | q. x(X) : n(X). n(1..2).",
    "head aggregates": "{g} = 1. 1 #sum{1,a:h:g; 2:i} 2. #count{X : p(X) : X=1..3} = 2. 2 #max{X : m(X) : X=1..3}.",
    "heads that derive nothing": "{a;b;c}. not a :- b. not not c :- a. 1 < X :- X = 1..2, c, b. #false :- a, b. #true.",
    "conditional literals": "q(1..3). {p(X)} :- q(X). all :- p(X) : q(X). one :- p(1;2) : q(1). two :- p(1..2) : q(1).",
    "local to a conditional": "q(1,2). u :- q(X,Y) : q(1,2). least(X) :- n(X), X <= Y : n(Y). n(3;1;2).",
    "classical negation": "bird(a;b). -flies(b). flies(X) :- bird(X), not -flies(X). {-ok; ok}.",
    "recursive aggregate": "owns(a,b,60;a,c,30;b,c,30). ctl(X,Y) :- owns(X,_,_), owns(_,Y,_), "
    "#sum{S,Z: ctl(X,Z), owns(Z,Y,S); S: owns(X,Y,S)} > 50.",
    "aggregate in recursion": "e(1,2;2,3;3,4). f(2,1..2;3,1..3). r(1). r(Y) :- r(X), e(X,Y), #count{Z: f(Y,Z)} > 1.",
    "optimisation": "{p(1..4)}=2. #minimize{X@1: p(X)}. #maximise{1@2,X: p(X), X>2}. :~ p(3). [5@1]",
    "large sums": "w(a,900000;b,700000;c,500000). {t(X)} :- w(X,_). :- #sum{W,X: t(X), w(X,W)} > 1400000. "
    "s(S) :- S = #sum{W,X: t(X), w(X,W)}.",
    "show": "p(1..2). q(3). {r}. #show p/1. #show (X,r) : q(X), r. #show 7. #show -s/0. -s.",
    "show nothing": "p. {q}. #show. #show a : q.",
    "show a division": "p. #show (6/2). #show p/0.",
    "const": '#const n=m+1. #const m=2. #const k=1. #const k=f(n). [override] p(1..n). n. q(k,-n,n(1)). r(m, "m").',
    "external": "#external a. #external b. [true] #external c. [free] #external d(X) : n(X). n(1). x :- not a, b.",
    "external that is derived": "#external a. [true] a :- b. {b}.",
    "program parts": "a. #program step(t). b(t). c. #program base. d :- a, not c.",
    "comments": 'a. %* b. %* nested *% c. % *%\n *% d. % e.\nf("%* no *%").',
    "names": "p(_a,a',_'b). q(X') :- p(X',_,_). note. key. require :- not let. ask(from). nota :- note.",
    "edges": "{l(X,Y)} :- X=1..2, Y=1..2. #edge (X,Y) : l(X,Y). #heuristic l(1,2). [1,sign] #project l/2.",
    "theory": "#theory t { a { - : 1, binary, left }; &d/0 : a, {<=}, a, any }. p(1). &d{ X-y : p(X) } <= 3 :- a. {a}.",
    "double negation": "a :- not not a. b :- not not c. c. d :- not not not_d.",
    "odd loop": "p :- not p, q. {q}.",
    "strings": r'p("a\"b\\c\nd", "x.y, z)", "ü"). q(X) :- p(_,X,_). r("1.50", "3000000000").',
    "inversion beside a sum": "{r(-1000;2000;-999)}. q(X) :- r(-X), #sum{ V : r(V) } = X.",
    "two sums, one variable": "{r(1000;2000)}. q(S) :- S = #sum{ X : r(X) }, S = #sum{ 1000,X : r(X) }.",
    "long body": "p(1). q :- " + ", ".join(f"p(X{i})" for i in range(70)) + ".",
    "long chain": "n(0). n(X+1) :- n(X), X < 700. top(X) :- n(X), not n(X+1).",
    "nothing": "",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_same_answer_sets(name, tmp_path):
    (path := tmp_path / "program.lp").write_text(PROGRAMS[name], encoding="utf-8")
    expected = optimal_answer_sets(grounded([PROGRAMS[name] + "\n"], []), 0)
    assert expected

    with Graph() as graph:
        solutions = [graph.solve(path, models=0), solve_directly([path], {}, 0, Limits())]
    for solution in filter(None, solutions):
        assert solution.error is None
        assert set(map(frozenset, solution.models)) == expected
