"""`tenet/consensus`, through the real server and the OpenAI client."""

import openai
import pytest

MODEL = "tenet/consensus"


@pytest.fixture(scope="module")
def served(serving, upstream_server):
    with serving("--llm", f"{upstream_server.url}#calm", "--llm", f"{upstream_server.url}#wary") as server:
        yield server


@pytest.fixture(autouse=True)
def models(upstream):
    def reply(handler):
        typed, wary = "response_format" in handler.body, handler.body["model"] == "wary"
        handler.reply('{"answer": "silent"}' if typed else f"The bridge is {'not ' * wary}safe.")

    upstream.script = [reply] * 100


def turns(*texts):
    return [{"role": ("user", "assistant")[place % 2], "content": text} for place, text in enumerate(texts)]


def test_a_conflict_is_reported_and_a_grade_changes_the_choice(served, upstream):
    messages = turns("Is the bridge safe?")
    raw = served.client.chat.completions.with_raw_response.create(model=MODEL, messages=messages, max_tokens=50)
    first = raw.parse()
    assert (raw.headers["x-tenet-integrity"], first.choices[0].message.content) == ("low", "The bridge is safe.")
    assert first.tenet["disputed"][0]["values"] == {"default": "yes", "model2": "no"}
    assert {(body["max_tokens"], body["temperature"]) for body in upstream.bodies[:2]} == {(50, 0.2)}

    grade = {"conversation": first.tenet["conversation"], "outcome": "incorrect"}
    assert served.http.post("/api/chat_grade", json=grade).json()["reputation"] == 0.3333
    chunks = list(served.client.chat.completions.create(model=MODEL, messages=messages, max_tokens=50, stream=True))
    assert "".join(each.choices[0].delta.content or "" for each in chunks) == "The bridge is not safe."
    assert (chunks[-1].tenet["chosen_by"], chunks[-1].tenet["calls"]) == ("record", 0)


def test_a_request_sees_its_own_conversation_alone(served, upstream):
    messages = turns("/creative", "The mode is creative.", "Tell me about the bridge.", "A long one.", "Is it safe?")
    found = served.client.chat.completions.create(model=MODEL, messages=messages).tenet
    assert (found["mode"], found["reference"]["readings"]) == ("creative", ["the bridge"])
    assert "A long one." in upstream.bodies[0]["messages"][0]["content"]

    alone = served.client.chat.completions.create(model=MODEL, messages=turns("Is it safe?")).tenet
    assert (alone["integrity"], alone["mode"], alone["calls"]) == ("clarification_needed", "analytical", 0)
    with pytest.raises(openai.BadRequestError, match="user's message"):
        served.client.chat.completions.create(model=MODEL, messages=turns("Hello", "Hello"))
