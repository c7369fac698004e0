"""Notes of model calls that failed. One of a reply that was cut off or unreadable makes a replay fail there too."""

from __future__ import annotations

import dataclasses

from engine.errors import UnusableReplyError
from engine.externals.calls import NOTE, Call, CallRecord, Request
from engine.terms.values import read_value, write_value

_PREFIX = f"{NOTE}unusable."
_FAILED = f"{NOTE}failed."
_FORMAT = "1"


def note(call: Call, error: UnusableReplyError) -> Call:
    """`call` has the model, its last reply and the cost."""
    row = (write_value(error.message), write_value(error.hint or ""))
    return dataclasses.replace(call, name=_PREFIX + call.name, version=_FORMAT, rows=(row,))


def failure_note(call: Call, reason: str) -> Call:
    """For a call that got no reply."""
    return dataclasses.replace(call, name=_FAILED + call.name, version=_FORMAT, rows=((write_value(reason), '""'),))


def failure_in(call: Call) -> tuple[Call, str] | None:
    """The call that an entry of the record says has failed, and why."""
    if not call.name.startswith((_PREFIX, _FAILED)) or call.version != _FORMAT:
        return None
    return dataclasses.replace(call, name=call.name.partition(".")[2], rows=()), error_of(call).message


def notes(record: CallRecord, request: Request) -> list[Call]:
    return [
        note for note in record.find_calls(Request(_PREFIX + request.name, request.inputs)) if note.version == _FORMAT
    ]


def error_of(note: Call) -> UnusableReplyError:
    message, hint = (str(read_value(text)) for text in note.rows[0])
    return UnusableReplyError(message, hint=hint or None)
