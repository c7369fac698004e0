import pytest

from engine import ConstraintError, ExternalError, Graph, LimitError, Limits, ScriptedModel
from engine.errors import UnusableReplyError
from engine.packs import load_pack
from engine.packs.requests import forget, serve

VOTES = """
model_request(vote(N), "pick", one_of((a, b)), default, N) :- N = 0..2.
model_request(note, "explain", text, default, 0) :- model_settled(vote(0)), not model_reply(vote(1), _).
"""


def opened(rules, *path, **options):
    graph = Graph(*path, **options)
    load_pack(graph, "model-requests")
    graph.load_text(rules)
    return graph


def test_a_failed_call_is_tried_once_and_the_rest_go_on(tmp_path, believed):
    model = ScriptedModel({"pick": ["a", "neither", "b"], "explain": "One abstained."})
    with opened(VOTES, tmp_path / "a.db", model=model) as g:
        served = serve(g)
        assert (served.answered, list(served.failures)) == (3, ["vote(1)"])
        replies = {"model_reply(vote(0),a)", "model_reply(vote(2),b)", 'model_text(note,"One abstained.")'}
        assert believed(g, "model_reply", "model_text") == replies
        assert model.prompts.count("pick") == 2 + 3  # An unreadable reply gets three attempts.
    with opened(VOTES, tmp_path / "a.db", replay=True) as g:
        assert serve(g) == (0, {})
        assert believed(g, "model_reply", "model_text") == replies


def test_a_forgotten_failure_is_asked_again():
    script = {}
    with opened('model_request(q, "x", int, default, 0).', model=ScriptedModel(script)) as g:
        assert "no reply" in serve(g).failures["q"].reason
        script["x"] = "4"
        forget(g, [row["Id"] for row in g.query("model_failure(Id, _)")])
        serve(g)
        assert g.holds("model_reply(q,4)") and not g.query("model_failure(_, _)")


def test_a_changed_question_is_asked_anew_and_nothing_is_asked_on_its_old_reply():
    rules = """
    #relation topic(text: text) key().
    model_request(one, T, int, default, 0) :- topic(T).
    model_request(two, P, int, default, 0) :- topic(T), model_reply(one, N), &text.concat[T, N](P).
    """
    model = ScriptedModel({"a": "1", "b": "2", "a1": "10", "b2": "20"})
    with opened(rules, model=model) as g:
        for topic in "aba":
            g.tell(f'topic("{topic}")')
            serve(g)
        assert model.prompts == ["a", "a1", "b", "b2"]
        assert g.holds("model_reply(two,10)")


def test_with_no_model_no_request_is_blamed():
    with opened(VOTES) as g:
        with pytest.raises(ExternalError, match="no model is named"):
            serve(g)
        assert len(g.query("model_due(Id, _, _, _, _)")) == 3


def test_endless_questions_stop_at_the_budget():
    rules = 'model_request(0, "x", int, default, 0). model_request(N+1, "x", int, default, N+1) :- model_reply(N, _).'
    with opened(rules, model=ScriptedModel(lambda _: "1"), limits=Limits(calls=5)) as g:
        with pytest.raises(LimitError, match="after 5 live calls"):
            serve(g)
        assert g.model_call_counts == (5, 0)
        assert [call.inputs[-1] for call in g.calls(2)] == ["4", "3"]


def test_an_unusable_reply_replays_as_the_same_failure_and_is_asked_again_live(tmp_path):
    def served(**options):
        with opened(VOTES, record=ledger, **options) as g:
            return {id: error.reason for id, error in serve(g).failures.items()}, g.model_call_counts[0]

    model = ScriptedModel({"pick": ["a", "neither", "b"], "explain": "One abstained."})
    with Graph(tmp_path / "a.db") as ledger:
        failures, live = served(model=model)
        assert (list(failures), live, len(ledger.calls())) == (["vote(1)"], 4, 3)
        assert served(replay=True) == served(replay=True, model=model) == (failures, 0)
        with pytest.raises(ExternalError, match="no recorded answer"):
            served(replay=True, model=ScriptedModel({}, name="another"))
        assert served(model=ScriptedModel({"pick": ["a", "a", "b"]})) == ({}, 1)


def test_an_unknown_type_is_refused():
    with opened('model_request(q, "x", colour, default, 0).') as g, pytest.raises(ConstraintError, match="colour"):
        serve(g)


def test_only_the_chosen_requests_are_sent_and_a_failure_tells_whether_the_model_replied():
    with opened(VOTES, model=ScriptedModel({"pick": ["neither"]})) as g:
        failures = serve(g, only=lambda id: str(id) in ("vote(0)", "vote(1)")).failures
        replied = {id: isinstance(error.__cause__, UnusableReplyError) for id, error in failures.items()}
        assert replied == {"vote(0)": True, "vote(1)": False}
        assert {str(row["Id"]) for row in g.query("model_due(Id, _, _, _, _)")} == {"note", "vote(2)"}
