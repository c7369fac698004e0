import pytest

from engine import ConstraintError, Limits


def refusal(action, *args, **options):
    with pytest.raises(ConstraintError) as caught:
        action(*args, **options)
    return caught.value


def told(error):
    return sorted(step.text for step in error.explanation.walk() if step.kind == "told")


def test_a_violation_shows_its_line_bindings_and_facts(graph_of):
    graph = graph_of("age(bo,15). age(al,40). drives(al).\n:- drives(P), age(P,A), A < 18.")
    error = refusal(graph.tell, "drives(bo)")
    assert str(error).splitlines() == [
        "rules.lp:2:1: error: this constraint is violated with P = bo, A = 15",
        "    :- drives(P), age(P,A), A < 18.",
        "    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^",
        "  hint: the facts to blame are drives(bo), age(bo,15)",
    ]
    assert told(error) == ["age(bo,15)", "drives(bo)"]
    assert not graph.holds("drives(bo)")


def test_a_required_atom_that_is_missing(graph_of):
    error = refusal(graph_of, ":- not b.")
    assert str(error).startswith("rules.lp:1:1: ")
    assert error.hint == "nothing gives b"
    assert told(refusal(graph_of, "b :- not c. c. d. :- not b.")) == ["c"]


def test_a_rule_change_is_blamed_in_the_new_rules(graph_of):
    graph = graph_of("p(1). q(X) :- p(X).")
    error = refusal(graph.load_text, "\n:- q(X).", "more.lp")
    assert (str(error.location), told(error)) == ("more.lp:2:1", ["p(1)"])
    assert graph.why("q(1)").kind == "derived"


def test_many_violations_are_counted(graph_of):
    error = refusal(graph_of, "p(1..100). :- p(X).")
    assert len(error.diagnostics) == 6
    assert "and 95 more" in str(error)


def test_a_call_made_for_the_refused_change_is_shown(graph_of):
    error = refusal(graph_of(":- p(X), &math.round[X](3).").tell, "p(2.6)")
    assert [step.kind for step in error.explanation.children] == ["told", "call"]


def test_bounds_and_constraints_of_the_searched_part(graph_of):
    graph = graph_of(
        "bird(1..2). other(1). hole(1..2). needs(P) :- bird(P). { u }. :- u.\n"
        "1 { in(P,H) : hole(H) } 1 :- needs(P).\n"
        ":- in(P,H), in(Q,H), P < Q."
    )
    error = refusal(graph.tell, "bird(3)")
    assert [diagnostic.location.line for diagnostic in error.diagnostics] == [2, 3]
    assert told(error) == ["bird(1)", "bird(2)", "bird(3)"]
    assert error.explanation.details["minimal"]


def test_an_odd_loop(graph_of):
    error = refusal(graph_of, "c(2.5). d.\na(X) :- c(X), not a(X).")
    assert (error.location.line, told(error)) == (2, ["c(2.5)"])
    assert "X = 2.5" in error.message


def test_a_key_and_classical_negation_under_a_choice(graph_of):
    keyed = refusal(graph_of, "#relation v(n: int) key(). { v(1..2) } = 2.")
    assert "the key of this relation" in str(keyed)
    opposed = refusal(graph_of, "{ b }. a :- b. a :- not b. -a.")
    assert "classical negation" in opposed.message
    assert opposed.location and told(opposed) == ["-a"]


def test_a_set_that_could_not_be_minimised_says_so(graph_of):
    # With the facts fixed the sum has one value. With each free to be absent it has 2**28.
    text = "w(2**(0..27)). { a }. :- a.\n:- not a, S = #sum{ X : w(X) }, S > 0."
    error = refusal(graph_of, text, limits=Limits(seconds=2))
    assert "could not be minimised" in error.message
    assert error.explanation.details == {"minimal": False}
    assert len(error.diagnostics) == 2


def test_the_search_for_blame_has_its_own_limit(graph_of):
    puzzle = "{ a; b }. :- a. :- b. :- not a, not b."
    error = refusal(graph_of, puzzle, limits=Limits(blame_seconds=0))
    assert "no answer set" in error.message and "--blame-timeout" in error.hint and not error.explanation.children
    error = refusal(graph_of, puzzle, limits=Limits(blame_seconds=60))
    assert error.explanation.details["minimal"] and len(error.explanation.children) == 3


def test_why_not_still_searches_where_blame_is_turned_off(graph_of):
    assert graph_of("{ a }. :- a.", limits=Limits(blame_seconds=0)).why_not("a").details["possible"] is False
