"""What is asked of an external atom, and what it answered."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

NOTE = "#"
"""Starts the name of an entry in the record that is a note by Tenet. No rule, fact or recording can make one."""


_SHOWN_INPUT = 120


def shorten(text: str) -> str:
    return text if len(text) <= _SHOWN_INPUT else f"{text[: _SHOWN_INPUT - 40]} ... {text[-35:]}"


class Request(NamedTuple):
    """A ground external atom without its outputs. Inputs are canonical texts."""

    name: str
    inputs: tuple[str, ...]

    def __str__(self) -> str:
        return f"&{self.name}[{','.join(self.inputs)}]"

    def brief(self) -> str:
        """For a message, in which a whole prompt has no place."""
        return str(Request(self.name, tuple(map(shorten, self.inputs))))


@dataclass(frozen=True, kw_only=True)
class Call:
    """One finished call. It holds no secret: never a key, nor the credentials of a URL."""

    name: str
    inputs: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    """The output tuples, as canonical texts. No row means that the atom is false."""
    kind: str = "pure"
    version: str = "1"
    model: str = ""
    """The model that answered; empty for a function."""
    settings: str = ""
    """The sampling settings, as JSON with sorted keys; empty for a function."""
    reply: str = ""
    """The model's own words, before they were read as a type."""
    seconds: float = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    overridden: bool = False
    """Whether a user gave the answer in place of the external."""

    @property
    def request(self) -> Request:
        return Request(self.name, self.inputs)

    def to_json(self) -> str:
        return json.dumps(vars(self), ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> Call:
        fields = json.loads(text)
        return cls(**{**fields, "inputs": tuple(fields["inputs"]), "rows": tuple(map(tuple, fields["rows"]))})


class CallRecord(Protocol):
    """Where finished calls are kept."""

    def find_calls(self, request: Request) -> list[Call]:
        """Every recorded call of a request, oldest first."""

    def record_calls(self, calls: Sequence[Call]) -> None:
        """Keep calls. They are durable when this returns, even if the change that needed them is refused."""


class UnwrittenRecord:
    """Reads another record, and keeps new calls in memory."""

    def __init__(self, record: CallRecord) -> None:
        self._record = record
        self._new: dict[Request, list[Call]] = {}

    def find_calls(self, request: Request) -> list[Call]:
        return self._record.find_calls(request) + self._new.get(request, [])

    def record_calls(self, calls: Sequence[Call]) -> None:
        for call in calls:
            self._new.setdefault(call.request, []).append(call)
