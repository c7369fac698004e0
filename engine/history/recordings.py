"""Answers and a choice, kept in a rule file as comments, so that the file replays without a ledger or a model.

    %@call 1 {...}             a call for the record
    %@answer 1 ["name",{...}]  the answer that a request has now; `%@pinned` if it outlasts the request
    %@choice 1 ["atom",...]    the answer set to prefer
    %@unproved 1 ["atom",...]  the same, and it needs no proof that it is optimal

The number is the version of the format.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine.beliefs.search import Unproved
from engine.errors import InputError, Location, Source
from engine.externals.calls import NOTE, Call
from engine.externals.registry import Registry
from engine.terms.values import read_value, write_value

VERSION = 1

_LINE = re.compile(r"^%@(call|answer|pinned|choice|unproved) (\d{1,9}) (.*)", re.MULTILINE)


@dataclass
class Recordings:
    calls: list[Call] = field(default_factory=list)
    answers: dict[str, Call] = field(default_factory=dict)
    pinned: dict[str, Call] = field(default_factory=dict)
    choice: list[str] | None = None


def write(kind: str, value: object) -> str:
    return f"%@{kind} {VERSION} {json.dumps(value, default=vars)}\n"


def write_calls(calls: Iterable[Call]) -> str:
    """A rule file that holds the calls of models and user functions. Built-ins are simply run again."""
    registry, lines = Registry(), dict[str, set[str]]()
    for call in calls:
        if call.overridden:
            lines.setdefault("a user", set()).add(write("pinned", [str(call.request), call]))
        elif call.model or not getattr(registry.get(call.name), "builtin", False):
            lines.setdefault(call.model or f"&{call.name}", set()).add(write("call", call))
    parts = (f"% Answers of {' '.join(name.split())}\n{''.join(sorted(lines[name]))}" for name in sorted(lines))
    return "\n".join(parts)


def holds_only_calls(path: Path) -> bool:
    """Whether a file has nothing but comments, as one from `write_calls` does."""
    try:
        with path.open(encoding="utf-8-sig") as stream:
            return all(line.startswith("%") or not line.strip() for line in stream)
    except (OSError, UnicodeError):
        return False


def without_recordings(text: str) -> str:
    return _LINE.sub("", text)


def _term(text: str) -> str:
    """The text goes to the grounder as it is, so it must be exactly one term."""
    if write_value(read_value(text)) != text:
        raise ValueError(text)
    return text


def _call(fields: Any) -> Call:
    call = Call.from_json(json.dumps(fields))
    for text in (*call.inputs, *(text for row in call.rows for text in row)):
        _term(text)
    if not all(isinstance(text, str) for text in (call.name, call.kind, call.version, call.model, call.settings)):
        raise ValueError(fields)
    if call.name.startswith(NOTE):
        raise ValueError(fields)
    return call


def read(source: Source) -> Recordings:
    found = Recordings()
    for line in _LINE.finditer(source.text) if "%@" in source.text else ():
        at = Location(source, *line.span())
        if int(line[2]) > VERSION:
            raise InputError(f"this recording has format {line[2]}, which is newer", at, "upgrade Tenet")
        try:
            value = json.loads(line[3])
            if line[1] == "call":
                found.calls.append(_call(value))
            elif line[1] in ("choice", "unproved"):
                found.choice = (list if line[1] == "choice" else Unproved)(map(_term, value))
            else:
                name, fields = value
                (found.answers if line[1] == "answer" else found.pinned)[str(name)] = _call(fields)
        except (ValueError, TypeError, LookupError, RecursionError, InputError):
            raise InputError("this recording is damaged", at, "delete the line, and record it again") from None
    return found
