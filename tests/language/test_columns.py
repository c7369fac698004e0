"""Optional and named columns."""

import random

import pytest

from engine import ConstraintError, Graph, InputError
from engine.errors import Source
from engine.language.parser import parse
from engine.language.renaming import places_to_rename, with_prefix

PEOPLE = """
#relation person(id: id, age: int?, town: text) key(id).
person(ann, 34, "Ayr").  person(id: bo, town: "Ayr").  person(town: "Oban", age: 7, id: cy).
"""


@pytest.fixture
def g():
    with Graph() as graph:
        graph.load_text(PEOPLE)
        yield graph


def derived(g, rules):
    change = g.load_text(rules)
    assert change.warnings == []
    return " ".join(map(str, change.added))


@pytest.mark.parametrize(
    ("rules", "atoms"),
    [
        ("adult(P) :- person(id: P, age: A), A >= 18.", "adult(ann)"),
        ("adult(P) :- person(P, A, _), A >= 18.", "adult(ann)"),
        ("known(P) :- person(id: P, age: A).", "known(ann) known(cy)"),
        ("all(P) :- person(id: P).", "all(ann) all(bo) all(cy)"),
        ("blank(P) :- person(id: P, age: null).", "blank(bo)"),
        ("next(A + 1) :- person(age: A).", "next(8) next(35)"),
        ("n(35). next(A) :- person(age: A), n(A + 1).", "n(35) next(34)"),
        ("prior(A) :- person(age: A + 1).", "prior(6) prior(33)"),
        ("root(@math.max(A, 10)) :- person(age: A).", "root(10) root(34)"),
        ("oldest(M) :- M = #max { A : person(age: A) }.", "oldest(34)"),
        ("n(N) :- N = #count { P, A : person(id: P, age: A) }.", "n(2)"),
        ("two :- 2 = { person(P, A, T) }.", "two"),
        ("young :- A < 40 : person(age: A).", "young"),
        ("copy(P, _A) :- person(id: P, age: _A).", "copy(ann,34) copy(bo,null) copy(cy,7)"),
        ("adult(P) :- person(id: P, age: _A), _A >= 18.", "adult(ann)"),
        ("either(P) :- person(id: P, age: (7; null)).", "either(bo) either(cy)"),
        ('empty(T) :- T = ("Ayr"; "Wick"), not person(town: T).', 'empty("Wick")'),
        ("unused(A) :- A = (7; 8; null), not person(age: A).", "unused(8) unused(null)"),
        ("n(N) :- N = #count { A : A = (7; 8; null), not person(age: A) }.", "n(2)"),
        ("used :- person(age: A) : A = (7; 34). no :- person(age: A) : n(A). n(null).", "n(null) used"),
        ("#relation card(who: id, age: int?). card(who: P) :- person(id: P, age: 7).", "card(cy,null)"),
        ("#relation pick(who: id, why: text?). 1 { pick(who: P) : person(id: P, age: A), A > 9 } 1.", "pick(ann,null)"),
        ('-person(id: dee, town: ""). gone(P) :- -person(id: P).', '-person(dee,null,"") gone(dee)'),
        ("plain(null). seen(X) :- plain(X).", "plain(null) seen(null)"),
        (
            '#concept aged(P) { require person(id: P). ensure person(id: P, age: A) else "no age". ensure A > 9. }',
            'aged(ann) unmet(aged(bo),"no age") unmet(aged(cy),"A > 9")',
        ),
    ],
)
def test_rules(g, rules, atoms):
    assert derived(g, rules) == atoms


def test_joins_and_negation_agree_with_a_plain_reading():
    rng, values = random.Random(3), ["1", "2", "null"]
    with Graph() as g:
        g.load_text("""
            #relation a(x: int?, y: int?).
            join(X, Y) :- b(X, Y), a(x: X), not a(x: Y, y: X).
            both(X) :- a(x: X), a(y: X).
        """)
        told = set()
        for _ in range(40):
            fact = rng.choice("ab"), rng.choice(values), rng.choice(values)
            (g.retract if fact in told else g.tell)("{}({},{})".format(*fact))
            told ^= {fact}
            a, b = ({(x, y) for name, x, y in told if name == wanted} for wanted in "ab")
            xs, ys = ({row[place] for row in a} - {"null"} for place in (0, 1))
            expected = {f"join({x},{y})" for x, y in b if x in xs and (y == "null" or (y, x) not in a)}
            expected |= {f"both({x})" for x in xs & ys}
            assert {str(atom) for atom in g.atoms() if atom.name in ("join", "both")} == expected


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("person(P, A, _)", [("ann", 34), ("cy", 7)]),
        ("person(id: P, age: A)", [("ann", 34), ("cy", 7)]),
        ("person(id: P, age: _A)", [("ann", 34), ("bo", None), ("cy", 7)]),
        ("person(P, null, _)", [("bo",)]),
        ("person(id: P, age: A), A > 10", [("ann", 34)]),
        ("person(id: P), not person(id: P, age: null)", [("ann",), ("cy",)]),
    ],
)
def test_queries(g, query, rows):
    assert [tuple(row.values()) for row in g.query(query)] == rows


def test_a_question_may_leave_columns_out(g):
    assert [g.holds(f"person({cells})") for cells in ("age: 34", "id: bo", "id: zed")] == [True, True, False]
    assert g.why("person(id: ann)").text == 'person(ann,34,"Ayr")'


@pytest.mark.parametrize(("pattern", "rows"), [("person", 3), ("person(id: P)", 3), ("person(age: A)", 2)])
def test_an_export_keeps_the_rows_that_a_query_gives(g, tmp_path, pattern, rows):
    g.export(file := tmp_path / "out.csv", pattern)
    expected = ["ann,34,Ayr", "bo,,Ayr", "cy,7,Oban"]
    assert file.read_text("utf-8-sig").splitlines()[1:] == (expected if rows == 3 else expected[::2])


def test_a_pack_hides_a_named_atom_with_its_relation():
    text = "#relation own(a: int, b: int). p(A) :- own(a: A), shared(x: A)."
    places = places_to_rename(parse(Source("pack", text)), {"p/1", "shared/3"}, (), ())
    assert with_prefix(text, places, "k_") == text.replace("own", "k_own")


def test_explanations_speak_of_the_column(g):
    g.load_text("adult(P) :- person(id: P, age: A), A >= 18.")
    assert "null" not in str(g.why("adult(ann)"))
    why_not = str(g.why_not("adult(bo)"))
    assert "age is missing" in why_not
    assert 'person(bo,null,"Ayr")' in why_not
    assert "!=" not in why_not
    g.load_text("seven(P) :- person(id: P, age: 7).")
    assert ["age is missing" in str(g.why_not(f"seven({name})")) for name in ("bo", "ann")] == [True, False]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("p(P) :- person(id: P, ages: 3).", "did you mean `age`?"),
        ("p(P) :- persn(id: P).", "did you mean `person`?"),
        ("p(P) :- visit(id: P).", "the columns of `visit` have no names"),
        ("p(P) :- person(P, age: 3).", "name all of the columns or none"),
        ("p(P) :- person(id: P, id: P).", "two columns are named `id`"),
        ("p(f(id: 1)).", "only an atom can name its columns"),
        ("person(id: dee).", "this gives no value for `town`"),
        ("person(id: P) :- p(P).", "this gives no value for `town`"),
        ("p(P) :- person(id: P, age: A), A = null.", "write `null` in place of `A`"),
        ('p(P) :- person(id: P, age: "old").', "is not of type int?"),
        ("p(P) :- person(id: P, town: null).", "declare the column `text?`"),
        ("#const null = 0.", "rename this constant"),
        ("#relation person(id: id). p(P) :- person(id: P).", "has these columns in two ways"),
    ],
)
def test_mistakes(g, text, words):
    with pytest.raises(InputError) as caught:
        g.load_text(text)
    assert words in str(caught.value)


def people(g):
    return " ".join(map(str, g.atoms()))


def test_one_cell_is_corrected(g):
    assert str(g.tell("person(id: bo, age: 35)")) == '- person(bo,null,"Ayr")\n+ person(bo,35,"Ayr")'
    g.tell(["person(id: ann, age: null)", 'person(id: ann, town: "Wick")', 'person(id: dee, town: "Ayr")'])
    with g.transaction():
        g.tell("person(id: cy, age: 8)")
        g.tell('person(id: cy, town: "Ayr")')
    assert people(g) == 'person(ann,null,"Wick") person(bo,35,"Ayr") person(cy,8,"Ayr") person(dee,null,"Ayr")'


def test_a_cell_is_corrected_in_the_change_that_loads_its_row():
    with Graph() as g:
        with g.transaction():
            g.load_text(PEOPLE)
            g.tell("person(id: bo, age: 35)")
            g.retract("person(id: (ann; cy))")
        assert people(g) == 'person(bo,35,"Ayr")'


def test_a_row_is_retracted_by_its_key(g):
    assert str(g.what_if(retract="person(id: ann)")) == '- person(ann,34,"Ayr")'
    for absent in ("person(id: ann, age: 1)", "person(id: zed)"):
        change = g.retract(absent)
        assert not change
        assert "was not told" in change.warnings[0].message
    assert str(g.retract("person(id: ann, age: 34)")) == '- person(ann,34,"Ayr")'


@pytest.mark.parametrize(
    ("facts", "words"),
    [
        (["person(id: zed, age: 1)"], "no row has this key yet"),
        (["person(id: bo, age: 1)", "person(id: bo, age: 2)"], "two values for `age` of one row"),
        (['person(id: bo, age: "x")'], "is of type int?"),
        (["person(id: bo, age: 1)", 'person(bo, 2, "Ayr")'], "two values for one key"),
    ],
)
def test_a_correction_that_is_refused_changes_nothing(g, facts, words):
    before = people(g)
    with pytest.raises((InputError, ConstraintError)) as caught:
        g.tell(facts)
    assert words in str(caught.value)
    assert people(g) == before
