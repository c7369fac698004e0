"""The model `tenet/consensus`. A request brings its whole conversation, and is held on a branch of its own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from bridges.api import Session
from bridges.models.chat import Json, text_of
from bridges.server.chat.turn import Outcome, ServedModel, Turn, from_run
from engine import InputError, Model
from engine.reasoning.consensus import Chat, grades
from engine.reasoning.consensus.turns import MAX_TEXT, Exchange
from engine.reasoning.consensus.voices import read_settings

_MOST_TURNS = 1000


def _exchanges(messages: Sequence[Json]) -> list[Exchange]:
    spoken = [message for message in messages if message["role"] in ("user", "assistant")]
    if not spoken or spoken[-1]["role"] != "user":
        raise InputError("tenet/consensus answers a user's message", hint="end `messages` with one")
    held: list[Exchange] = []
    for message in spoken:
        text = text_of(message).strip()
        if message["role"] == "user":
            held.append(Exchange(text, ""))
        elif held:
            held[-1] = held[-1]._replace(replied=f"{held[-1].replied}\n{text}".strip()[:MAX_TEXT])
    if len(held) > _MOST_TURNS or any(len(each.said) > MAX_TEXT for each in held):
        limits = f"{_MOST_TURNS:,} turns, and a message {MAX_TEXT:,} characters"
        raise InputError(f"a conversation may have at most {limits}", hint="leave out the oldest, or shorten it")
    return held


def consensus(session: Session) -> ServedModel:
    panel, window = read_settings()

    def run(turn: Turn, models: dict[str, Model]) -> Outcome:
        messages, request = turn.body["messages"], turn.request
        *earlier, last = _exchanges(messages)
        with session.reading() as graph:
            records = grades.reputations(graph)
        branch = session.new_branch("chat")
        options: dict[str, Any] = {"branch": branch, "limits": session.limits, "replay": session.replay}
        options["sync"] = "normal" if session.temporary else "full"
        with Chat(session.path, models=models, conversation=branch, panel=panel, window=window, **options) as chat:
            instructions = "\n\n".join(text_of(each) for each in messages if each["role"] in ("system", "developer"))
            ceiling = request.max_completion_tokens or request.max_tokens
            chat.setting = chat.setting._replace(instructions=instructions, max_tokens=ceiling)
            chat.draw_afresh(request.seed or 0)
            chat.recall(earlier)
            reply = chat.say(last.said, records=records)
        details = {name: value for name, value in reply.to_dict().items() if name != "calls"}
        return Outcome(text=details.pop("answer"), revision=reply.revision, details={**details, "branch": branch})

    return from_run("consensus", run)
