"""How calls go into the record and come out of it: for rules, for the chat server and for the accuracy harness."""

from __future__ import annotations

import json
from collections.abc import Iterable

from engine.externals.calls import Call, CallRecord, Request
from engine.externals.model import Completion, Model


def write_settings(model: Model) -> str:
    return json.dumps(dict(model.settings), sort_keys=True, separators=(",", ":"))


def call_of(
    request: Request,
    model: Model,
    reply: Completion,
    seconds: float,
    rows: tuple[tuple[str, ...], ...] = (),
    *,
    kind: str = "pure",
    version: str = "1",
) -> Call:
    """A model's reply as the record keeps it. `rows` is what the caller has read from it."""
    return Call(
        name=request.name,
        inputs=request.inputs,
        rows=rows,
        kind=kind,
        version=version,
        model=model.name,
        settings=write_settings(model),
        # A JSON escape can carry half a surrogate pair, which no record can store.
        reply=reply.text.encode(errors="replace").decode(),
        seconds=round(seconds, 6),
        prompt_tokens=reply.prompt_tokens,
        reply_tokens=reply.reply_tokens,
    )


def recorded(record: CallRecord, request: Request, version: str = "1") -> list[Call]:
    """The calls that may answer a request, oldest first."""
    return [call for call in record.find_calls(request) if call.version == version and not call.overridden]


def by_model(calls: Iterable[Call], model: Model | None) -> Call | None:
    """The call that serves for this model with its settings, or for any if none is named.

    A pure call's first answer stands. Of any other, a replay gives the last.
    """
    own = list(calls)
    if model is not None and own:
        # Version 0.1's accuracy harness wrote the settings with spaces.
        spellings = write_settings(model), json.dumps(dict(model.settings), sort_keys=True)
        own = [call for call in own if call.model == model.name and call.settings in spellings]
    return own[0 if own[0].kind == "pure" else -1] if own else None
