"""Chat completions in the ledger's record of calls, keyed on the whole request, the model and its settings."""

from __future__ import annotations

import json
from collections.abc import Sequence

from bridges.api import Session
from bridges.models.chat import Json, Piece, as_delta, joined
from engine import Call, Model
from engine.externals.calls import Request
from engine.externals.jobs import write_settings
from engine.terms.values import read_value, write_value

_NAME = "llm.chat"
_VERSION = "1"


def _request(body: Json) -> Request:
    # Not sorted: the order of a schema's properties steers the reply.
    return Request(_NAME, (write_value(json.dumps(body, ensure_ascii=False)),))


def as_call(model: Model, body: Json, pieces: Sequence[Piece], seconds: float, repeatable: bool) -> Call:
    message, last = joined(pieces), pieces[-1]
    return Call(
        name=_NAME,
        inputs=_request(body).inputs,
        rows=((write_value(json.dumps({"message": message, "finish_reason": last.finish})),),),
        kind="pure" if repeatable else "volatile",
        version=_VERSION,
        model=model.name,
        settings=write_settings(model),
        reply=message.get("content", "").encode(errors="replace").decode(),
        seconds=round(seconds, 6),
        prompt_tokens=last.prompt_tokens,
        reply_tokens=last.reply_tokens,
    )


def keep(session: Session, calls: Sequence[Call]) -> None:
    with session.ledger() as ledger:
        ledger.record_calls(calls)


def find(session: Session, model: Model, body: Json) -> list[Piece] | None:
    key = (_VERSION, model.name, write_settings(model))
    with session.ledger() as ledger:
        calls = [call for call in ledger.find_calls(_request(body)) if (call.version, call.model, call.settings) == key]
    if not calls:
        return None
    call = calls[0 if calls[0].kind == "pure" else -1]
    stored = json.loads(str(read_value(call.rows[0][0])))
    last = Piece({}, stored["finish_reason"], call.prompt_tokens, call.reply_tokens)
    return [Piece(as_delta(stored["message"])), last]
