from engine import ScriptedModel


def stop(explanation, rule=0):
    [failure] = explanation.children[rule].children
    return failure


def test_each_rule_gives_the_premise_at_which_it_stops(graph_of):
    graph = graph_of("age(bo,15). ban(bo).\nok(P) :- age(P,A), A >= 18.\nok(P) :- age(P,_), not ban(P).\nok(al).")
    explanation = graph.why_not("ok(bo)")
    assert [rule.location.line for rule in explanation.children] == [2, 3]
    assert explanation.children[0].bindings == {"P": "bo", "A": 15}
    assert (stop(explanation).text, stop(explanation).details) == ("A >= 18", {"values": ["15", "18"]})
    assert stop(explanation).children[0].text == "age(bo,15)"
    assert (stop(explanation, 1).text, stop(explanation, 1).children[0].kind) == ("not ban(bo)", "told")


def test_the_attempt_that_came_furthest_is_shown(graph_of):
    explanation = graph_of("e(1,2). e(1,3). n(3). p(X) :- e(X,Y), n(Y), m(Y).").why_not("p(1)")
    assert stop(explanation).text == "m(3)"


def test_an_ensure_gives_its_reason(graph_of):
    graph = graph_of('age(bo,15). #concept adult(P) { require age(P,A). ensure A >= 18 else "only {A}". }')
    assert stop(graph.why_not("adult(bo)")).details["reason"] == "only 15"


def test_a_reason_has_the_value_that_an_external_gave(graph_of):
    graph = graph_of("""
        asked(r1,"2026-01-01","2026-01-09"). approved(r2).
        #concept ok(R) {
            require asked(R,A,B).
            require &date.days_between[A,B](Days).
            ensure approved(R) else "{R} asks {Days}".
        }
    """)
    assert stop(graph.why_not("ok(r1)")).details["reason"] == "r1 asks 8"


def test_missing_premises_are_followed_a_few_levels(graph_of):
    graph = graph_of("p(N) :- p(N-1), N < 9. a :- b. b :- a.")
    assert [step.text for step in graph.why_not("p(8)").walk() if step.atom] == [f"p({n})" for n in range(8, 3, -1)]
    assert "cannot support itself" in str(graph.why_not("a"))


def test_slips_get_a_suggestion(graph_of):
    graph = graph_of("lives(annette,oslo). valid(X) :- lives(X,_).")
    assert graph.why_not("vallid(annette)").details["suggestions"] == ["valid/1"]
    assert graph.why_not("valid(annette,1)").details["suggestions"] == ["valid/1"]
    assert graph.why_not("lives(anette,oslo)").details["suggestions"] == ["lives(annette,oslo)"]


def test_a_key_held_by_another_value(graph_of):
    graph = graph_of("#relation lives(who: id, city: id) key(who). lives(ann,rome).")
    assert graph.why_not("lives(ann,oslo)").details["held_by"] == "lives(ann,rome)"


def test_a_rule_that_gives_another_value(graph_of):
    assert graph_of("q(3). p(X*X) :- q(X).").why_not("p(4)").children[0].note == "gives p(9) instead"


def test_aggregates_conditions_and_undefined_arithmetic(graph_of):
    graph = graph_of("q(0..1). r(0). a :- #count{ X : q(X) } > 2. b :- r(X) : q(X). c :- r(X), 1/X > 0.")
    assert stop(graph.why_not("a")).details["value"] == "2"
    assert [(step.kind, step.text) for step in stop(graph.why_not("b")).children] == [
        ("told", "q(1)"),
        ("missing", "r(1)"),
    ]
    assert stop(graph.why_not("c")).note.startswith("is undefined")


def test_not_chosen_or_impossible(graph_of):
    graph = graph_of("1 { s(1..3) } 1. bad(3).\n:- s(X), bad(X).\n#minimize{ X : s(X) }.")
    assert graph.why_not("s(2)").details["possible"] is True
    impossible = graph.why_not("s(3)")
    assert impossible.details["possible"] is False
    constraint, fact = impossible.children[-1].children
    assert (constraint.location.line, constraint.bindings, fact.text) == (2, {"X": 3}, "bad(3)")


def test_no_call_is_made(graph_of):
    model = ScriptedModel(lambda prompt: "bad")
    graph = graph_of(
        """firm(a). firm(b). big(a).
        #concept ok(C) { require firm(C), big(C). ask V: enum(good,bad) from "{C}?". ensure V = good else "poor". }""",
        model=model,
    )
    assert stop(graph.why_not("ok(b)")).text == "big(b)"
    answered = stop(graph.why_not("ok(a)"))
    assert (answered.details["reason"], answered.children[0].kind) == ("poor", "call")
    assert model.prompts == ["a?"]


def test_the_wrong_question_gets_the_right_answer(graph_of):
    graph = graph_of("a. b :- a. c :- d.")
    assert (graph.why("c").kind, graph.why_not("b").kind) == ("missing", "derived")
    assert (graph.why_fell("c").kind, graph.why_fell("b").kind) == ("missing", "derived")
