"""The is-a lattice, from a model's reading to confirmed edges."""

import pytest

from engine import ExternalError, Graph, ScriptedModel
from engine.reasoning.learning import Claim, Lattice
from engine.reasoning.learning.lattice import read_claims

READING = "Here you are:\n- An Orca is a kind of whale.\n2. whale is a fish\nOrca is another name for “Épaulard”"


def statuses(lattice):
    return {str(edge.claim): edge.status for edge in lattice.edges()}


def test_claims_are_read_from_lines_and_other_talk_is_left():
    claims = [Claim("orca", "whale"), Claim("whale", "fish"), Claim("épaulard", "orca", alias=True)]
    assert (
        read_claims(READING + '\nA rose is a rose.\n"" is a ""\nThe passage says that the orca is a whale.') == claims
    )


def test_the_judge_and_a_second_context_confirm_and_a_replay_needs_no_model(tmp_path):
    judge = ScriptedModel(lambda prompt: "false" if "fish" in prompt else "true", name="judge")
    with Graph(tmp_path / "kinds.db", model={"default": ScriptedModel(lambda _: READING), "judge": judge}) as graph:
        lattice = Lattice(graph)
        for passage in ("Orcas are whales.", "Orcas are whales.", "The orca, a whale."):
            lattice.read("atlas", passage)
        assert statuses(lattice)["orca is a kind of whale"] == "provisional"
        assert not lattice.is_a("orca", "whale")
        lattice.read("guide", 'Whales: the "orca".')
        assert lattice.is_a("ÉPAULARD", "a whale")
        assert lattice.same("orca", "épaulard")
        assert statuses(lattice)["whale is a kind of fish"] == "unverified"
        assert len(judge.prompts) == 9
    with Graph(tmp_path / "kinds.db", replay=True) as graph, graph.at(0).fork() as again:
        Lattice(again).read("atlas", "Orcas are whales.")
        assert again.model_call_counts == (0, 4)


def test_a_failed_judge_verifies_nothing_and_is_asked_again():
    script = {}
    with Graph(model=ScriptedModel(lambda _: script.get("reply"))) as graph:
        lattice = Lattice(graph)
        with pytest.raises(ExternalError):
            lattice.add("atlas", "Orcas are whales.", [Claim("orca", "whale")])
        assert statuses(lattice) == {"orca is a kind of whale": "unverified"}
        script["reply"] = "true"
        lattice.add("atlas", "Orcas are whales.", [Claim("orca", "whale")])
        assert statuses(lattice) == {"orca is a kind of whale": "provisional"}


def test_an_edge_is_withdrawn_only_when_the_blame_is_its_alone():
    with Graph() as graph:
        lattice = Lattice(graph, oracle=lambda passage, claim: True)
        for context in ("novel", "legend"):
            lattice.add(context, f"As the {context} has it.", [Claim("orca", "whale"), Claim("whale", "fish")])
        lattice.deny(Claim("orca", "fish"))
        assert [(edge.status, edge.suspect) for edge in lattice.edges()] == [("confirmed", True)] * 2
        assert not lattice.is_a("orca", "fish")
        lattice.affirm(Claim("orca", "whale"))
        assert list(statuses(lattice).values()) == ["confirmed", "withdrawn"]
        lattice.affirm(Claim("orca", "fish"))
        assert lattice.is_a("orca", "fish")


def test_a_name_in_a_record_may_have_any_punctuation():
    reply = '{"kinds": [{"noun": "St. Bernard", "category": "dog"}, {"noun": "?", "category": "dog"}], "synonyms": []}'
    with Graph(model=ScriptedModel(lambda _: reply)) as graph:
        lattice = Lattice(graph, oracle=lambda passage, claim: True)
        assert lattice.read("guide", "The St. Bernard is a dog.") == [Claim("st. bernard", "dog")]
