"""Notes of replies that were cut off or unreadable, so that a replay fails where the run did."""

from __future__ import annotations

import dataclasses

from engine.errors import UnusableReplyError
from engine.externals.calls import NOTE, Call, CallRecord, Request
from engine.terms.values import read_value, write_value

_PREFIX = f"{NOTE}unusable."
_FORMAT = "1"


def note(call: Call, error: UnusableReplyError) -> Call:
    """`call` has the model, its last reply and the cost."""
    row = (write_value(error.message), write_value(error.hint or ""))
    return dataclasses.replace(call, name=_PREFIX + call.name, version=_FORMAT, rows=(row,))


def notes(record: CallRecord, request: Request) -> list[Call]:
    return [
        note for note in record.find_calls(Request(_PREFIX + request.name, request.inputs)) if note.version == _FORMAT
    ]


def error_of(note: Call) -> UnusableReplyError:
    message, hint = (str(read_value(text)) for text in note.rows[0])
    return UnusableReplyError(message, hint=hint or None)
