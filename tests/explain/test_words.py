import re
from pathlib import Path

import pytest

from engine import Graph, InputError
from engine.errors import Source
from engine.language.formatting import format_source
from engine.language.roles import read_tokens

RULES = """
#relation person(id: id, age: int?) key(id).
person(ann,34). person(bo,15). person(cy,null). person(di,50). banned(di).
#concept adult(P) { require person(id: P, age: A). ensure A >= 18 else "{P} is only {A}". }
helper(P) :- adult(P), not banned(P).
pay(P,A * 100.125) :- helper(P), person(P,A).

#sentence pay(P, X) "{P} gets {X:,.2f} {{net}}" else "{P} gets nothing".
#sentence adult(P) "{P} is an adult".
#sentence banned(P) "{P} is banned" else "{P} is not banned".
#sentence person(id: P, age: A) "{P} is {A}".
#sentence person(id: P) "{P} gave no age".
"""


def test_steps_without_a_sentence_give_way(graph_of):
    assert str(graph_of(RULES).why("pay(ann,_)", words=True)).split("\n") == [
        "ann gets 3,404.25 {net}",
        "├─ ann is an adult",
        "├─ ann is not banned",
        "└─ ann is 34  (rules.lp)",
    ]


@pytest.mark.parametrize(
    ("who", "texts"),
    [
        ("bo", ["bo gets nothing", "bo is only 15", "bo is 15"]),
        ("cy", ["cy gets nothing", "age is missing", "cy gave no age"]),
        ("di", ["di gets nothing", "di is banned"]),
    ],
)
def test_a_why_not_in_words(graph_of, who, texts):
    assert [step.text for step in graph_of(RULES).why_not(f"pay({who},_)", words=True).walk()] == texts


def test_a_denial_that_would_be_false_is_not_said(graph_of):
    graph = graph_of(RULES)
    assert "gets nothing" not in str(graph.why_not("pay(ann,5)", words=True))
    assert graph.why_not("pay(bo,5)", words=True).text == "bo gets nothing"


def test_the_first_sentence_that_fits_is_used(graph_of):
    graph = graph_of(
        '#const k = 2. p(1..2,"{X}"). -p(3,x). #sentence p(k,_) "two".'
        '#sentence p(X,T) "{X} {T:.1f}". #sentence -p(X,_) "no {X}".'
    )
    texts = [graph.why(atom, words=True).text for atom in ("p(1,_)", "p(2,_)", "-p(3,_)")]
    assert texts == ["1 {X}", "two", "no 3"]


def test_sentences_are_stored_and_change_no_belief(tmp_path):
    with Graph(tmp_path / "g.db", author="kim") as graph:
        graph.load_text("b(X) :- a(X).", "rules.lp")
        day = graph.tell("a(1)").time[:10]
        change = graph.load_text('#sentence b(X) "{X} is a b".', "words.lp")
        assert (change.added, change.removed, change.warnings) == ([], [], [])
    with Graph(tmp_path / "g.db") as graph:
        assert str(graph.why("b(1)", words=True)) == f"1 is a b\n└─ a(1)  (kim, {day})"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('#sentence p(X) "{Y}".', "`Y` is not in this sentence's atom"),
        ('#sentence p(X) "a" else "{X:>9}".', "unknown format"),
        ('#sentence p(X+1) "a".', "cannot compute"),
        ('#sentence p(1;2) "a".', "one atom"),
        ('#sentence 3 "a".', "not an atom"),
        ('#relation p(a: int). #sentence p(b: X) "a".', "no column `b`"),
        ('#sentense p "a".', "#sentence"),
    ],
)
def test_a_faulty_sentence_is_refused(graph_of, text, message):
    with pytest.raises(InputError, match=message):
        graph_of(text)


def test_a_sentence_for_a_misspelt_predicate_gets_a_warning(graph_of):
    [warning] = graph_of("award(a,1).").load_text('#sentence award(H) "{H}".', "words.lp").warnings
    assert "award/2" in warning.hint


def test_the_editors_know_a_sentence():
    text = '#sentence   age(id:P,years:A)"{P}  is {A}"else"no" .\n'
    assert format_source(Source("a.lp", text)) == '#sentence age(id: P, years: A) "{P}  is {A}" else "no".\n'
    roles = {token.text: (token.kind, token.defines) for token in read_tokens(text)}
    assert [roles[word] for word in ("age", "years", "else")] == [
        ("predicate", False),
        ("column", False),
        ("keyword", False),
    ]


@pytest.mark.parametrize(
    ("value", "test", "words"),
    [
        ("-2.5", "X > 0", "-2.5 is not over 0"),
        ("15", "X + 1 >= 18", "16 is under 18"),
        ('"2027-01-01"', 'X <= "2026 < 2027"', "2027-01-01 is after 2026 < 2027"),
        ('"5"', "X = 5", "X = 5"),
        ("1", "not X > 0", "1 is over 0"),
    ],
)
def test_a_failed_comparison_gives_its_values(graph_of, value, test, words):
    assert graph_of(f"q({value}). a :- q(X), {test}.").why_not("a", words=True).children[0].text == words


def test_the_caseload_answers_a_caseworker():
    folder = Path(__file__).parents[2] / "rules/examples/caseload"
    with Graph() as graph:
        graph.load(folder / "benefit.lp", *sorted(folder.glob("*.csv")))
        assert [step.text for step in graph.why_not('award("H-03",_)', words=True).walk()] == [
            "Household H-03 gets no award",
            "Household H-03 is not eligible",
            "no date of birth for P-07",
            "dob is missing",
            "P-07 is Gus (head), with no date of birth on file",
        ]
        for step in graph.why("award(_,_)", words=True).walk():
            assert step.kind == "matches" or not re.search(r"\w\(", step.text)
