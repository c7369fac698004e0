import pytest

from engine import InputError

RULES = """
#relation home(id: id, rent: number?, town: text) key(id).
#relation award(household: id, amount: number) key(household).
#const usual = 500.
home(a, 500, "Ayr"). home(b, 80.50, "Ayr"). home(c, null, "a _ b"). home(d, 900, "Oban").
award(H, R - 100) :- home(id: H, rent: R), R > 100.
wrapped(f(H, 1)) :- award(H, _).
"""


@pytest.mark.parametrize(
    ("pattern", "atom"),
    [
        ("award(a,_)", "award(a,400)"),
        ("award( a , _ ).", "award(a,400)"),
        ("award(household: a)", "award(a,400)"),
        ("award(amount: 400, household: a)", "award(a,400)"),
        ("award(_, usual - 100)", "award(a,400)"),
        ("home(rent: 80.50)", 'home(b,80.5,"Ayr")'),
        ("home(rent: null)", 'home(c,null,"a _ b")'),
        ('home(c,null,"a _ b")', 'home(c,null,"a _ b")'),
        ("wrapped(f(d,_))", "wrapped(f(d,1))"),
    ],
)
def test_one_match_gives_its_proof(graph_of, pattern, atom):
    graph = graph_of(RULES)
    assert graph.why(pattern).to_dict() == graph.why_not(pattern).to_dict() == graph.why(atom).to_dict()


def test_several_matches_are_listed(graph_of):
    root = graph_of(RULES).why("award(_,_)")
    assert (root.kind, root.details) == ("matches", {"members": 2, "omitted": 0})
    assert [(step.kind, step.text) for step in root.children] == [
        ("derived", "award(a,400)"),
        ("derived", "award(d,800)"),
    ]


@pytest.mark.parametrize("pattern", ["award(b,_)", "award(household: b)"])
def test_no_match_gives_the_premise_that_fails(graph_of, pattern):
    root = graph_of(RULES).why_not(pattern)
    assert (root.kind, root.text, root.atom) == ("missing", "award(b,_)", None)
    assert root.children[0].children[0].note == "is false: 80.5 > 100"


def test_an_empty_cell_is_named(graph_of):
    graph = graph_of(RULES)
    assert "rent is missing" in str(graph.why_not("award(c,_)"))
    assert "rent is missing" in str(graph.why_not("home(id: c, rent: 5)"))


def test_a_pattern_downstream_of_a_choice(graph_of):
    graph = graph_of("1 { s(1..3,x) } 1. :- s(3,_). #minimize{ X : s(X,_) }.")
    assert [graph.why_not(f"s({n},_)").details["possible"] for n in (2, 3)] == [True, False]


def test_the_latest_fall_of_any_match(graph_of):
    graph = graph_of(RULES)
    graph.tell("home(id: a, rent: 600)")
    graph.tell("home(id: a, rent: 50)")
    assert (graph.why_fell("award(a,_)").kind, graph.why_fell("award(a,_)").text) == ("fell", "award(a,500)")
    assert graph.why_fell("award(b,_)").note == "has never had a match"
    assert graph.why_fell("award(d,_)").kind == "derived"


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("award(H-1,_)", "cannot have the variable `H`"),
        ("award(a,_), home(a,_,_)", "not one atom"),
        ("not award(a,_)", "not one atom"),
        ("_", "not an atom"),
        ("award(a,_+1)", "a whole value"),
        ("award(_,1..2)", "not one value"),
        ("award(_,2025-01-31)", "a date is written as a string"),
        ("award(houshold: a)", "no column `houshold`"),
    ],
)
def test_what_is_no_pattern_is_refused(graph_of, pattern, message):
    with pytest.raises(InputError, match=message):
        graph_of(RULES).why(pattern)
