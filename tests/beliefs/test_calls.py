"""A call is made only when its rule's body holds, once for each key, and is never read as false."""

import itertools

import pytest

from engine import Atom, ConstraintError, ExternalError, Graph, InputError, LimitError, Limits, ScriptedModel

MOOD = """
#relation score(who: id, value: int) key(who).
#concept mood(P, M) { require score(P, S). ask M: enum(up, down) from "Score {S}?". }
"""


def model(name="scripted"):
    return ScriptedModel(lambda prompt: "up" if int(prompt[6:-1]) > 20 else "down", name=name)


@pytest.fixture
def calls(g):
    made = []

    @g.external
    def f(text: str) -> int:
        made.append(text)
        if text == "bad" and made.count("bad") == 1:
            raise OSError("no luck")
        return len(text)

    return made


def test_one_call_for_two_uses_and_none_before_it_is_needed(g, calls, believed):
    g.load_text('a(@f("q")). b(@f("q")). #external need. c(@f("later")) :- need, not blocked.')
    assert calls == ["q"]
    g.tell(["need", "blocked"])
    assert calls == ["q"]
    g.retract("blocked")
    assert (calls, believed(g, "a", "b", "c")) == (["q", "later"], {"a(1)", "b(1)", "c(5)"})


def test_an_unrelated_change_and_a_value_that_changes_back_make_no_call():
    with Graph(model=(scripted := model())) as g:
        g.load_text(MOOD + "score(a,10).", "rules")
        g.tell("score(a,50)")
        g.tell("weather(fine)")
        g.tell("score(a,10)")
        g.load_text(MOOD + "score(a,10). sad(P) :- mood(P,down).", "rules")
        assert scripted.prompts == ["Score 10?", "Score 50?"]
        assert g.holds("sad(a)")


def test_a_failed_call_refuses_the_change_and_can_be_retried(g, calls, believed):
    g.load_text("long(T) :- t(T), &f[T](N), N > 2. short(T) :- t(T), not long(T).")
    with pytest.raises(ExternalError, match=r'&f\["bad"\] failed: OSError: no luck'):
        g.tell(['t("ok")', 't("bad")'])
    assert believed(g) == set()
    g.tell(['t("ok")', 't("bad")'])
    assert believed(g, "long", "short") == {'long("bad")', 'short("ok")'}
    assert calls == ["ok", "bad", "bad"]


def test_constraints_are_checked_after_the_answers(g, calls):
    g.load_text("known(T) :- t(T), &f[T](_). :- t(T), not known(T). :- t(T), &f[T](N), N > 3.")
    g.tell('t("abc")')
    with pytest.raises(ConstraintError):
        g.tell('t("abcd")')


def test_externals_in_conditions_negation_and_choices(g, calls, believed):
    g.load_text("""t("a";"bcd"). total(S) :- S = #sum{ N,T : t(T), &f[T](N) }.
        plain(T) :- t(T), not &text.contains[T,"c"]().
        { pick(T) : t(T), &f[T](3) } = 1.""")
    assert believed(g, "total", "plain", "pick") == {"total(4)", 'plain("a")', 'pick("bcd")'}


def test_recursion_through_an_external_runs_within_the_budget():
    with Graph(limits=Limits(calls=10)) as g:

        @g.external(kind="volatile")
        def halve(n: int) -> int | None:
            return n // 2 if n else None

        g.load_text("n(M) :- n(N), &halve[N](M).")
        g.tell("n(8)")
        assert [row["N"] for row in g.query("n(N)")] == [0, 1, 2, 4, 8]
        with pytest.raises(LimitError, match="10 live calls"):
            g.tell("n(1000000)")
        assert len(g.retract("n(8)").removed) == 5


def test_endless_recursion_through_a_pure_function_stops_at_the_time_limit():
    with Graph(limits=Limits(seconds=0.5, calls=0)) as g:

        @g.external
        def after(n: int) -> int:
            return n + 1

        with pytest.raises(LimitError, match="time limit"):
            g.load_text("n(0). n(M) :- n(N), &after[N](M).")
        assert g.atoms() == []


def test_a_volatile_call_belongs_to_its_request(g):
    counter = itertools.count(1)
    g.external(name="roll", kind="volatile")(Roll(counter).roll)
    g.load_text("a(X) :- go, &roll[](X). b(X) :- go, &roll[](X).", "rules")
    g.tell("go")
    first = g.atoms()
    assert {atom.args for atom in first} == {(1,), (2,), ()}
    g.load_text("% edited\na(X) :- go, &roll[](X). b(X) :- go, &roll[](X), X > 0.", "rules")
    assert g.atoms() == first
    g.retract("go")
    g.tell("go")
    assert {atom.args for atom in g.atoms()} == {(3,), (4,), ()}
    g.rollback(2)
    assert (g.atoms(), next(counter)) == (first, 5)


class Roll:
    def __init__(self, counter):
        self.counter = counter

    def roll(self) -> int:
        return next(self.counter)


def test_an_answer_can_be_overridden_and_asked_again():
    with Graph(model=(scripted := model())) as g:
        g.load_text(MOOD + "score(a,10).")
        [call] = g.answers()
        child = g.fork()
        assert str(g.override(call, [("up",)])) == "- mood(a,down)\n+ mood(a,up)"
        g.tell("score(a,5)")
        g.tell("score(a,10)")
        assert g.holds("mood(a,up)") and child.holds("mood(a,down)")
        g.ask_again(str(call.request))
        assert g.holds("mood(a,down)")
        assert scripted.prompts == ["Score 10?", "Score 5?", "Score 10?"]
        with pytest.raises(InputError):
            g.override(call, [("sideways",)])


def test_reopening_and_replaying_make_no_call(tmp_path):
    with Graph(tmp_path / "a.db", model=model()) as g:
        g.load_text(MOOD + "score(a,50).")
        g.tell("score(a,10)")
    with Graph(tmp_path / "a.db", model=(idle := model()), replay=True) as g:
        assert g.holds("mood(a,down)")
        g.tell("score(b,50)")
        assert g.holds("mood(b,up)")
        with pytest.raises(ExternalError, match="no recorded answer"):
            g.tell("score(b,60)")
    assert idle.prompts == []


def test_stored_rules_open_without_their_functions(tmp_path):
    with Graph(tmp_path / "a.db") as g:

        @g.external
        def double(n: int) -> int:
            return 2 * n

        g.load_text("d(Y) :- n(X), &double[X](Y). n(2).")
    with Graph(tmp_path / "a.db") as g:
        assert (g.holds("d(4)"), g.verify()) == (True, 1)
        with pytest.raises(InputError, match="no external atom &double"):
            g.tell("n(3)")


def test_solve_asks_another_model_anew(tmp_path):
    (rules := tmp_path / "mood.lp").write_text(MOOD + "score(a,10).")
    counts = []
    for scripted in (model("one"), model("one"), None, model("two")):
        with Graph(tmp_path / "a.db", model=scripted) as g:
            solution = g.solve(rules)
            counts.append((solution.live_calls, solution.recorded_calls, g.revision))
    assert counts == [(1, 0, 1), (0, 1, 1), (0, 1, 1), (1, 0, 2)]


def test_a_preview_has_no_effect(g):
    sent = []

    @g.external(kind="effectful")
    def send(text: str) -> None:
        sent.append(text)

    g.load_text("sent(T) :- alarm(T), &send[T]().")
    with pytest.raises(ExternalError, match="has an effect"):
        g.what_if('alarm("fire")')
    g.tell('alarm("fire")')
    assert sent == ["fire"]


def test_a_recorded_answer_of_another_shape_is_refused(g, calls):
    call = '{"name": "f", "inputs": ["\\"a\\""], "rows": [[]]}'
    with pytest.raises(ExternalError, match="does not have 1 outputs"):
        g.load_text(f'r(R) :- &f["a"](R).\n%@call 1 {call}')


def test_an_external_cannot_use_its_own_graph(g):
    @g.external
    def meddle(n: int) -> int:
        g.tell(Atom("p", n))
        return n

    with pytest.raises(ExternalError, match="cannot use the graph"):
        g.load_text("q(@meddle(1)).")
    assert g.atoms() == []


def test_a_built_in_is_computed_and_neither_stored_nor_recorded(g):
    g.load_text("root(R) :- n(X), &math.sqrt[X](R). n(4).")
    g.tell("n(9)")
    assert g.query("root(R)") == [{"R": 2}, {"R": 3}]
    assert (g.answers(), g.calls(), g.call_counts) == ([], [], (0, 0))
    assert g.query("n(X), &math.sqrt[X](R), R > 2, not &math.abs[X](4)") == [{"X": 9, "R": 3}]


@pytest.mark.parametrize("together", [True, False])
def test_a_built_in_fails_only_on_the_values_that_reach_it(g, together):
    rules = "root(R) :- n(X), X != -1, &math.sqrt[X](R), wanted(R). n(-1)."
    with pytest.raises(ExternalError, match=r"&math.sqrt\[-4\] failed: a negative number"):
        g.load_text(rules + " n(-4)." * together)
        g.tell("n(-4)")
    assert g.revision == 1 - together


def test_a_built_in_can_be_overridden(tmp_path):
    with Graph(tmp_path / "a.db") as g:
        g.load_text("root(R) :- n(X), &math.sqrt[X](R). n(4).")
        assert str(g.override("&math.sqrt[4]", [(-2,)])) == "- root(2)\n+ root(-2)"
    with Graph(tmp_path / "a.db") as g:
        g.retract("n(4)")
        g.tell(["n(4)", "n(9)"])
        assert g.query("root(R)") == [{"R": -2}, {"R": 3}]
        assert [call.overridden for call in g.answers()] == [True]
        assert g.verify() == 4


def test_a_program_keeps_a_name_that_a_later_built_in_has(tmp_path):
    for fact in ('t("a")', 't("b")'):
        with Graph(tmp_path / "a.db") as g:

            @g.external(name="regex.matches")
            def length(text: str) -> int:
                return len(text)

            g.load_text("n(T,N) :- t(T), &regex.matches[T](N).")
            g.tell(fact)
    with Graph(tmp_path / "a.db") as g:
        assert (g.query("n(T,1)"), g.verify()) == ([{"T": "a"}, {"T": "b"}], 3)
