"""Think mode on rule sets of several kinds."""

import random

import pytest

from engine import Atom, ExternalError, Graph, InputError, ScriptedModel
from engine.reasoning.agent.thinking import hint, propose, think, untrusted

ROTA = """
#relation shift(slot: enum(day, night), person: id) key(slot).
#relation trained(person: id) open.
#relation hours(person: id, amount: number) key(person).
person(ann; bo; cy; di). trained(ann; cy; di). away(di). shift(day, cy).

:- shift(_, P), not person(P).
:- shift(_, P), away(P).
:- shift(day, P), shift(night, P).
:- hours(_, H), H < 0.
#concept covered(S) { require shift(S, P). ensure trained(P) else "{P} is not trained". }
#concept rested(P) { require hours(P, H). ensure H <= 37.5 else overtime. }
open_for_business :- covered(day), covered(night).
"""


@pytest.fixture(scope="module")
def shared():
    with Graph() as graph:
        graph.load_text(ROTA, "rota.lp")
        yield graph


@pytest.fixture
def rota(shared):
    yield shared
    shared.rollback(1)


def graph_of(text, **options):
    graph = Graph(**options)
    graph.load_text(text, "rules.lp")
    return graph


def texts(items):
    return list(map(str, items))


def test_hint_lists_what_passes_and_writes_nothing(rota):
    revision, found = rota.revision, hint(rota, "shift(night, Who)")
    assert texts(found.options) == ["shift(night,ann)"] and found.complete and rota.revision == revision
    assert [failure.kind for failure in found.refused.values()] == ["ensure", "constraint", "constraint"]
    assert texts(hint(rota, "shift(Slot, ann)").options) == ["shift(day,ann)", "shift(night,ann)"]
    assert texts(hint(rota, "shift(Slot, ann)", goal="open_for_business").options) == ["shift(night,ann)"]
    assert not hint(rota, "shift(S, P)", limit=1).complete
    assert texts(hint(rota, "covered(S)").options) == ["covered(day)"]


@pytest.mark.parametrize(
    ("fact", "kind", "premise", "option"),
    [
        ("shift(night, di)", "constraint", ":- shift(_, P), away(P).", "shift(night,ann)"),
        ("shift(night, bo)", "ensure", "ensure trained(P)", "shift(night,bo); trained(bo)"),
        ("shift(evening, ann)", "type", "#relation shift", "shift(night,ann)"),
        ("hours(ann, 60)", "ensure", "ensure H <= 37.5", "hours(ann,37.5)"),
        ("covered(night)", "underived", "shift(night,P)", "covered(day)"),
        ("hours(ann, 1). hours(ann, 2)", "key", "#relation hours", None),
    ],
)
def test_a_refusal_names_the_premise_and_each_option_passes(rota, fact, kind, premise, option):
    revision, verdict = rota.revision, propose(rota, fact)
    assert verdict.status == "refused" and rota.revision == revision
    assert verdict.failures[0].kind == kind and verdict.failures[0].premise.startswith(premise)
    assert option is None or option in texts(verdict.options)
    for each in verdict.options:
        assert propose(rota, each.facts, retract=each.retract).admitted
        rota.rollback(1)


def test_an_option_does_not_overwrite_another_key(rota):
    assert "shift(day,ann)" not in texts(propose(rota, "shift(evening, ann)").options)


def test_an_admitted_conclusion_is_not_told_and_can_fall(rota):
    assert propose(rota, ["shift(night, ann)", "covered(night)"], goal="open_for_business").admitted
    rota.retract("trained(ann)")
    assert not rota.holds("covered(night)")


def test_a_goal_must_hold(rota):
    [failure] = propose(rota, "shift(day, ann)", goal="open_for_business").failures
    assert (failure.kind, failure.premise) == ("goal", "shift(night,P)")


def test_an_ensure_that_failed_before_blames_only_what_takes_part(rota):
    rota.tell("hours(ann, 60)")
    assert propose(rota, "hours(bo, 10)").admitted
    assert not propose(rota, "hours(ann, 50)").admitted
    assert propose(rota, "hours(ann, 50)", ignore=["rested"]).admitted


@pytest.mark.parametrize(
    "steps",
    [
        "ensure #count { P : on(P) } >= 3 else short.",
        "require need(N). ensure #count { P : on(P) } >= N else short.",
        'require N = #count { P : on(P) }. ensure N >= 3 else "only {N}".',
    ],
)
def test_a_total_may_come_nearer_to_its_bound_but_not_go_further(steps):
    with graph_of(f"need(3). on(a). #concept staffed {{ {steps} }}") as graph:
        assert propose(graph, "on(b)").admitted
    with graph_of(f"need(3). on(a; b; c; d). #concept few {{ {steps.replace('>=', '<')} }}") as graph:
        assert not propose(graph, "on(e)").admitted


def test_a_forced_write_is_visible_and_meets_no_premise(rota):
    verdict = propose(rota, "shift(night, bo)", force=True)
    assert verdict.status == "untrusted" and not verdict.admitted
    assert "bo is not trained" in untrusted(rota)[rota.parse("shift(night, bo)")[0]]
    assert not rota.holds("shift(night, bo)") and not rota.holds("covered(night)")
    propose(rota, "covered(night)", force=True)
    assert not propose(rota, "open_for_business").admitted and len(untrusted(rota)) == 2
    assert propose(rota, ["trained(bo)", "shift(night, bo)"]).admitted
    assert not untrusted(rota) and len(rota.query("untrusted_fact(F, _)")) == 1


def test_a_choice_is_pinned_only_where_its_rule_permits():
    rules = "node(a; b). hue(red; blue). 1 { paint(N, C) : hue(C) } 1 :- node(N). :- paint(a, C), paint(b, C)."
    with graph_of(rules) as graph:
        assert texts(hint(graph, "paint(a, C)").options) == ["paint(a,blue)", "paint(a,red)"]
        assert propose(graph, "paint(a, green)").failures[0].premise == "hue(green)"
        assert propose(graph, "paint(a, red)").admitted
        assert texts(hint(graph, "paint(b, C)").options) == ["paint(b,blue)"]
        assert texts(propose(graph, "paint(b, red)").options) == ["paint(b,blue)", "paint(a,red)"]


def test_plain_clingo_with_a_closure_and_a_sum():
    rules = "link(X, Y) :- link(Y, X). spend(a, 70). :- #sum { A, I : spend(I, A) } > 100."
    with graph_of(rules) as graph:
        assert propose(graph, "link(a, b)").admitted
        assert str(propose(graph, "spend(b, 50)").options[0]) == "spend(b,30)"


def test_hints_are_exactly_the_proposals_that_pass(rota):
    chance, people = random.Random(5), ["ann", "bo", "cy", "di"]
    everything = [f"shift({slot},{person})" for slot in ("day", "night") for person in people]
    for _ in range(4):
        rota.retract([f"trained({person})" for person in people])
        rota.tell([f"trained({person})" for person in chance.sample(people, 2)])
        start, passing = rota.revision, []
        for fact in everything:
            passing += [fact] * propose(rota, fact, limit=0).admitted
            rota.rollback(start)
        assert texts(hint(rota, "shift(S, P)").options) == passing


def test_a_writer_that_comes_between_the_check_and_the_write_is_seen(tmp_path, monkeypatch):
    with graph_of(ROTA, path=tmp_path / "a.db") as graph, Graph(tmp_path / "a.db") as other:
        transaction = graph.transaction

        def late(*args, **options):
            other.retract("trained(ann)")
            return transaction(*args, **options)

        monkeypatch.setattr(graph, "transaction", late)
        assert not propose(graph, "shift(night, ann)", limit=0).admitted and not graph.holds("shift(night, ann)")


@pytest.mark.parametrize("pattern", ["a(X), b(X)", "not a(X)", "X > 1", "a(", ""])
def test_a_pattern_is_one_atom(rota, pattern):
    with pytest.raises(InputError):
        hint(rota, pattern)


def test_a_model_revises_and_the_run_replays(tmp_path):
    def reply(prompt):
        if "refused" in prompt:
            return "Not shift(night, bo), then. I choose `shift(night, ann)`."
        return "shift(night, bo)" if "no fact" in prompt else "trained(bo). shift(day, ann). shift(night, 1..9)"

    model = ScriptedModel(lambda question: reply(getattr(question, "prompt", question)))
    with graph_of(ROTA, path=tmp_path / "a.db", model=model) as graph:
        thought = think(graph, "Staff the night.", "shift(night, Who)", hints=False)
        assert [one.verdict and one.verdict.status for one in thought.attempts] == [None, "refused", "admitted"]
        assert graph.holds("open_for_business") and not graph.holds("trained(bo)")
        assert "bo is not trained" in model.prompts[2] and graph.model_call_counts[0] == 3
        graph.rollback(1)
    with Graph(tmp_path / "a.db", replay=True) as graph:
        again = think(graph, "Staff the night.", "shift(night, Who)", hints=False)
        assert again.fact == thought.fact and graph.model_call_counts[0] == 0


def test_the_loop_is_bounded():
    model = ScriptedModel(lambda _: "shift(night, di)")
    with graph_of(ROTA, model=model) as graph:
        thought = think(graph, "Staff the night.", "shift(night, _)", rounds=2)
        assert thought.fact is None and thought.reason == "every round was refused" and len(model.prompts) == 2
        assert "shift(night,ann)" in model.prompts[0] and not graph.query("shift(night, _)")


def test_a_reply_that_lists_facts_has_chosen_none():
    with graph_of(ROTA, model=ScriptedModel(lambda _: "- shift(night, cy)\n- shift(night, ann)")) as graph:
        assert think(graph, "Staff the night.", "shift(night, _)", rounds=1).attempts[0].verdict is None


def test_without_a_model_no_request_stays_open(rota):
    with pytest.raises(ExternalError):
        think(rota, "Staff the night.", "shift(night, Who)")
    assert not rota.query("model_due(_, _, _, _, _)") and Atom("open_for_business") not in rota.atoms()
