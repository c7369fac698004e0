"""Warnings of values that reach a place which they do not suit. None changes an answer."""

import pytest

from engine import Graph
from engine.graph.checking import check_files
from engine.limits import Limits

PAY = "#relation pay(who: id, amount: number, note: text). "
SUM = "tot(T) :- T = #sum { A, P : amt(P, A) }. "


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (SUM + 'amt(a, "500").', 'this sum passes over the text "500" of amt(a,"500")'),
        (SUM + PAY + "amt(P, N) :- pay(P, _, N).", "passes over a `text` from the column `note` of `pay`"),
        (PAY + "tot(T) :- T = #sum { N, P : pay(P, _, N) }.", "passes over a `text`"),
        (SUM + 'amt(P, @text.trim(T)) :- raw(P, T). raw(a, "1").', "a `text` from `&text.trim`"),
        ('big(P) :- b(P, A), A > 1000. b(P, X) :- a(P, Y), X = Y. a(p, "500").', "any text is above any number"),
        ('big(P) :- a(P, A), cap(L), A > L. a(p, "500"). cap(1000).', 'compares the text "500" of a(p,"500") as text'),
        (PAY + "c(A) :- pay(_, A, _). n(N) :- pay(_, _, N). big :- n(N), c(A), N > A.", "compares a number with"),
        (PAY + "c(A + 1) :- pay(_, A, _). half(X / 2) :- c(X).", "`X / 2` drops the remainder"),
        (PAY + "t(T) :- T = #sum { A, P : pay(P, A, _) }. half(X / 2) :- t(X).", "drops the remainder"),
        ('north(P) :- lives(P, "oslo"). lives(ann, oslo).', '"oslo" does not match the constant in lives(ann,oslo)'),
        ('north(P) :- lives(P, C), C = "oslo". lives(ann, oslo).', "does not match the constant"),
        ("adult(Person) :- person(Person), age(Persn, A), A > 17. person(a). age(a, 1).", "did you mean `Person`?"),
        ("phone(ann, 555-1234).", 'if it is text, write "555-1234"'),
        ("due(2025-12-25).", "is read as a subtraction"),
        (SUM + "amt(a, 5).", None),
        (PAY + "n(1..A) :- pay(_, A, _). half(X / 2) :- n(X).", None),
        ('old(X) :- attr(X, age, A), A > 3. attr(X, K, V) :- raw(X, K, V). raw(a, name, "A"). raw(a, age, 5).', None),
        ('pair(X, Y) :- code(X), code(Y), X < Y. code("10"). code("9").', None),
        ('big(V) :- v(V), V < "", V > 3. v("x"). v(5).', None),
        (PAY + "c(A) :- pay(_, A, _). half(X / 2.0) :- c(X). n(N / 2) :- N = #count { X : c(X) }.", None),
        ('north(P) :- lives(P, "oslo"). lives(ann, oslo). lives(bo, "oslo").', None),
        ("p(X) :- q(X, _Y). q(10-1, 100-20). two :- 2 { q(X, Y) }.", None),
        ("#relation age(who: id, years: int?). known(P) :- age(P, A).", None),
        ('#concept ok(P) { require q(P, Why). ensure P > 0 else "{Why}". } q(1, a).', None),
    ],
)
def test_loading_and_checking_warn_alike(tmp_path, text, words):
    (file := tmp_path / "r.lp").write_text(text)
    with Graph() as g:
        loaded = g.load(file).warnings
    for warnings in (loaded, check_files([file], {}, Limits(), {})):
        assert [words in str(warning) for warning in warnings] == [True] * bool(words), warnings


@pytest.mark.parametrize(
    ("fact", "words"),
    [
        ('amt(b, "7")', "this sum passes over"),
        ("tot(3)", "holds whatever the rules for `tot/1` say"),
        ("phone(ann, 555-1234)", "is read as a subtraction"),
        ("amt(b, 7)", None),
        ("bird(polly)", None),
        ("reach(a)", None),
    ],
)
def test_telling_warns(fact, words):
    with Graph() as g:
        g.load_text(SUM + "bird(tweety). bird(X) :- penguin(X). reach(Y) :- reach(X), edge(X, Y).")
        assert [words in str(warning) for warning in g.tell(fact).warnings] == [True] * bool(words)


def test_rules_that_come_after_their_facts_warn():
    with Graph() as g:
        g.tell('amt(b, "7")')
        assert ["passes over" in warning.message for warning in g.load_text(SUM).warnings] == [True]


def test_a_string_is_asked_for_where_a_constant_is_believed():
    with Graph() as g:
        g.tell("lives(ann, oslo)")
        assert [warning.hint for warning in g.query('lives("ann", C)').warnings] == ["write `lives(ann,C)`"]
        assert g.query('lives("bo", C)').warnings == []
        assert g.retract('lives(ann, "oslo")').warnings[0].hint.endswith("write lives(ann,oslo)")
