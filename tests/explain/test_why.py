import json

import pytest

from engine import ScriptedModel


def outline(step):
    return [(child.kind, child.text) for child in step.children]


def test_a_proof_names_the_rule_its_bindings_and_every_source(graph_of):
    graph = graph_of("level(7,3).\nvalid(X) :- level(X,V), V > 0, not banned(X).")
    graph.tell("level(7,3)", source="sensor")
    proof = graph.why("valid(7)")
    assert (proof.kind, proof.location.line, proof.bindings) == ("derived", 2, {"X": 7, "V": 3})
    assert outline(proof) == [("told", "level(7,3)"), ("test", "V > 0"), ("absent", "not banned(7)")]
    assert proof.children[0].details["sources"] == [
        {"source": source, "revision": change.revision, "author": "ann", "time": change.time}
        for source, change in zip(["rules.lp", "sensor"], reversed(graph.log()), strict=True)
    ]


def test_an_anonymous_variable_is_explained(graph_of):
    proof = graph_of("owns(ann,car). owner(P) :- owns(P,_), not owes(P,_).").why("owner(ann)")
    assert proof.bindings == {"P": "ann"}
    assert outline(proof) == [("told", "owns(ann,car)"), ("absent", "not owes(ann,_)")]


@pytest.mark.parametrize("prefix", ["", "{ on }. :- not on. "])
def test_a_cycle_is_not_its_own_proof(graph_of, prefix):
    graph = graph_of(f"{prefix}a :- b. b :- a. a :- e{', on' * bool(prefix)}. b :- f. e. f.")
    graph.retract("f")
    assert [step.text for step in graph.why("b").walk()][:3] == ["b", "a", "e"]


def test_a_recursive_aggregate_rests_on_founded_members(graph_of):
    graph = graph_of("p(1). p(X) :- X = 2..4, #count{ Y : p(Y) } >= X-1.")
    for atom, below in (("p(2)", {"p(1)"}), ("p(4)", {"p(1)", "p(2)", "p(3)"})):
        cited = {step.text for step in graph.why(atom).walk() if step.kind in ("told", "derived")}
        assert cited == {atom, *below}


def test_an_aggregate_shows_its_value_and_some_members(graph_of):
    graph = graph_of("p(1..50). total(S) :- S = #sum{ X : p(X) }. top(M) :- M = #max{ X : p(X) }.")
    [total], [top] = graph.why("total(1275)").children, graph.why("top(50)").children
    assert total.details == {"value": "1275", "members": 50, "omitted": 30}
    assert [child.kind for child in total.children] == ["told"] * 20 + ["note"]
    assert top.children[0].text == "p(50)"


def test_a_deadline_cites_the_clock(graph_of):
    graph = graph_of("#relation now(t: int) key(). now(1). due(a,5). late(X) :- due(X,D), now(T), T - D > 2.")
    graph.tell("now(8)")
    graph.tell("now(9)")
    proof = graph.why("late(a)")
    assert outline(proof) == [("told", "due(a,5)"), ("told", "now(9)"), ("test", "T - D > 2")]
    assert proof.children[2].details == {"values": ["4", "2"]}


def test_a_call_shows_its_prompt_model_and_override(graph_of):
    model = ScriptedModel({"How is acme?": "good"})
    text = 'firm(acme). #concept view(C,V) { require firm(C). ask V: enum(good,bad) from "How is {C}?". }'
    graph = graph_of(text, model=model)
    call = graph.why("view(acme,good)").children[1]
    assert call.kind == "call"
    assert call.details.items() >= {"prompt": "How is acme?", "model": "scripted", "overridden": False}.items()
    assert call.details["rows"] == [["good"]]
    graph.override(graph.answers()[0], [("bad",)])
    assert graph.why("view(acme,bad)").children[1].details["overridden"]
    assert len(model.prompts) == 1


def test_unmet_shows_the_ensure_that_failed(graph_of):
    graph = graph_of(
        """firm(a). size(a,2).
        #concept big(C) { require firm(C). ensure size(C,S), S > 3 else "small". }
        flagged(C) :- unmet(big(C),_)."""
    )
    [unmet] = graph.why("flagged(a)").children
    assert unmet.text == 'unmet(big(a),"small")'
    assert outline(unmet) == [("told", "firm(a)"), ("failed", "S > 3")]


def test_a_choice_says_chosen(graph_of):
    proof = graph_of("n(1..2). 1 { s(X) : n(X) } 1. :- s(1). done :- s(_).").why("done")
    assert outline(proof) == [("chosen", "s(2)")]
    assert outline(proof.children[0]) == [("told", "n(2)")]


def test_a_stratified_proof_needs_no_worker_and_reads_no_table(graph_of, monkeypatch):
    graph = graph_of("p(1..50,a). r(X,Y) :- p(X,_), Y = X*X, not q(X,_), 0 < #count{ Z : p(X,Z) }.")
    monkeypatch.setattr("engine.solver.client.Solver.start", None)
    monkeypatch.setattr("engine.view.table.Table.atoms", None)
    assert graph.why("r(7,49)").bindings == {"X": 7, "Y": 49}


FORMS = [
    "q(1..3). p(X) :- q(X+1). r(X) :- q(2*X). s(-X) :- q(X). t(X*X,X) :- q(X).",
    "q(1;2). p(1..2,X) :- q(X). r :- q(0..1). s :- not q(2..3). t((X;X+5)) :- q(X).",
    "q(a). -p(X) :- q(X). r(-X) :- -p(X). s(X) :- r(-X). t((X,),()) :- q(X). u(X) :- t((X,),_).",
    'q("a,(b"). q(f(g(1),"x")). p(X) :- q(X). r(A) :- q(f(g(A),_)). s(Y) :- q(X), (Y,_) = (X,1).',
    "q(1). r(1,1). a :- not #count{ X : q(X) } = 1..2. b :- not r(1..2,_). c :- q(Y), #sum{ X : q(X) } >= Y.",
    "q(2,9). r(3,4). p(X,Y) :- q(X,Y*Y), r(Y,X*X).",
    "q(2.5). q(3000000000). p(Y) :- q(X), Y = X*3. h(X) :- q(2*X). s(S) :- S = #sum{ X : q(X) }.",
    "p(X) :- 1 <= X < 4. q(X,Y) :- 0 < X, 0 < Y, X+Y < 4. r :- not 3 < 2 < 5. s :- #true, not #false.",
    "q(1). a :- q(X) : r(X). b :- X > 0 : q(X). c :- not r(X) : q(X). d :- q(1;2) : q(1). e :- q(X+1) : q(X), X>5.",
    "m(M) :- M = #min{ X : q(X) }. n(N) :- N = { q(_); not r }. s :- not #sum+{ -1; 2 } > 3. t :- #count{ : } = 1.",
    "q(1..2). { p(X) : q(X) } = 2 :- #count{ X : q(X) } = 2. 3 = #sum{ X : r(X) : q(X) }.",
    "a; b. a :- b. b :- a. q(1..2). c(X) : q(X) :- a. d(1;2); e :- a.",
    "a :- not b. b :- not a. c :- not not c. :- not c.",
    "#external a. [true] #external b(1..2). [free] :- not b(1). c :- a, b(_).",
    "#const k = 2. q(1..k). p(@math.round(X/2.0)) :- q(X). s(S) :- S = #sum{ @math.round(X/4.0),X : q(X) }.",
    "q(1). p(X) :- q(X), not &math.round[X](5). { r(Y) } = 1 :- q(X), &math.round[X](Y).",
    "q(1..2). { on }. :- not on. #concept c(X) { require q(X), on. ensure r(X,Y), Y > 1. } bad(X) :- unmet(c(X),_).",
    "q(1). #concept c(X) { require q(X). ensure #count{ Y : q(Y) } > 1. ensure not q(X). ensure r(1;2). }",
    "q(1). { on }. :- not on. #concept c(X) { require q(X). ensure X > 1. } #concept d { require on, unmet(c(_),_). "
    "ensure off. }",
    "#theory t { x { }; &a/0 : x, body }. { p }. q :- &a { }, p. :- not q.",
    "{ a; b }. :- not a. #minimize{ 1 : b }. #show c : a. #edge (1,2) : a. #heuristic b. [1,true]",
]


@pytest.mark.parametrize("text", FORMS)
def test_whatever_solves_can_be_explained(graph_of, text):
    graph = graph_of(text)
    assert graph.atoms()
    for atom in graph.atoms():
        proof = graph.why(atom)
        assert proof.kind == "told" or proof.location
        assert "__" not in json.dumps(proof.to_dict())
        other = f"{atom.name}({','.join(['77'] * len(atom.args))})" if atom.args else "zz"
        assert graph.why_not(other).kind == "missing"
        assert "__" not in json.dumps(graph.why_not(other).to_dict())
