"""Chat completions in the ledger's record of calls, keyed on the whole request, the model and its settings."""

from __future__ import annotations

import json
from collections.abc import Sequence

from bridges.api import Session
from bridges.models.chat import Json, ModelError, Piece, as_delta, joined
from engine import Call, Completion, Model
from engine.externals.calls import Request
from engine.externals.record import by_model, call_of, recorded
from engine.externals.unusable import failure_note
from engine.terms.values import read_value, write_value

_NAME = "llm.chat"


def _request(body: Json) -> Request:
    # Not sorted: the order of a schema's properties steers the reply.
    return Request(_NAME, (write_value(json.dumps(body, ensure_ascii=False)),))


def as_call(model: Model, body: Json, pieces: Sequence[Piece], seconds: float, repeatable: bool) -> Call:
    message, last = joined(pieces), pieces[-1]
    reply = Completion(message.get("content", ""), last.prompt_tokens, last.reply_tokens)
    rows = ((write_value(json.dumps({"message": message, "finish_reason": last.finish})),),)
    return call_of(_request(body), model, reply, seconds, rows, kind="pure" if repeatable else "volatile")


def as_failure(model: Model, body: Json, error: ModelError, seconds: float) -> Call:
    return failure_note(call_of(_request(body), model, Completion(""), seconds), error.message)


def keep(session: Session, calls: Sequence[Call]) -> None:
    with session.ledger() as ledger:
        ledger.record_calls(calls)


def find(session: Session, model: Model, body: Json) -> list[Piece] | None:
    with session.ledger() as ledger:
        call = by_model(recorded(ledger, _request(body)), model)
    if not call:
        return None
    stored = json.loads(str(read_value(call.rows[0][0])))
    last = Piece({}, stored["finish_reason"], call.prompt_tokens, call.reply_tokens)
    return [Piece(as_delta(stored["message"])), last]
