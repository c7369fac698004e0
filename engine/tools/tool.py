"""What a tool is, how its arguments are read, and how its output is made safe to keep and to show."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple, Protocol

from engine.errors import ExternalError
from engine.terms.values import Atom, Id, write_value

MAX_ARGUMENTS = 1_000_000
"""The most characters in the arguments of one call, as JSON."""

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_MARK = re.compile(r"<(?=\s*/?\s*untrusted)", re.IGNORECASE)
_CONSTANTS = {"true": True, "false": False, "null": None}
_FORM = 'give a JSON object, or a term such as (path("a.txt"), text("Hello"))'


class ToolFailure(ExternalError):
    """A call is known to be over, and has not worked."""


class Tool(NamedTuple):
    name: str
    description: str
    arguments: Mapping[str, Any]
    """A JSON schema."""

    def __str__(self) -> str:
        """One line for a prompt. `?` marks an optional argument."""
        required = self.arguments.get("required", ())
        listed = (
            f"{name}{'?' * (name not in required)}: {kind.get('type', 'any') if isinstance(kind, dict) else 'any'}"
            for name, kind in self.arguments.get("properties", {}).items()
        )
        return capped(" ".join(f"{self.name}({', '.join(listed)}): {self.description}".split()), 1000)


class ToolServer(Protocol):
    """Tools under their own names. `call` raises `ToolFailure` only if it knows that the call is over."""

    @property
    def place(self) -> str:
        """Where its calls take effect. An approval holds for one place."""

    def tools(self) -> list[Tool]: ...

    def call(self, tool: str, arguments: dict[str, Any], seconds: float) -> str: ...

    def close(self) -> None: ...


def read_arguments(given: Any) -> dict[str, Any]:
    """From a mapping, JSON text, a term `name(Value)` or a tuple of such terms."""
    try:
        arguments = json.loads(given or "{}") if isinstance(given, str) else _plain(given) if given != () else {}
        size = len(canonical(arguments))
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise ToolFailure(f"the arguments are not valid JSON: {error}", hint=_FORM) from None
    if not isinstance(arguments, dict):
        raise ToolFailure("the arguments have no names", hint=_FORM)
    if size > MAX_ARGUMENTS:
        raise ToolFailure(f"the arguments are longer than {MAX_ARGUMENTS:,} characters")
    return arguments


def _plain(value: Any) -> Any:
    match value:
        case Atom(name, (inner,)):
            return {name: _plain(inner)}
        case Atom():
            return write_value(value)
        case tuple() if value and all(isinstance(item, Atom) and len(item.args) == 1 for item in value):
            return {item.name: _plain(item.args[0]) for item in value}
        case tuple():
            return list(map(_plain, value))
        case Id():
            return _CONSTANTS.get(value, str(value))
        case Fraction():
            return float(value)
    return value


def canonical(arguments: object) -> str:
    """Only ASCII, so that a person who is asked to approve it sees every character."""
    return json.dumps(arguments, sort_keys=True, allow_nan=False)


def capped(text: str, limit: int) -> str:
    cut = f"\n[cut off after {limit:,} characters]" * (len(text) > limit)
    return _UNSTORABLE.sub("\ufffd", text[:limit]) + cut


def marked(tool: str, text: str) -> str:
    """For a prompt. The text cannot close the mark itself."""
    return f'<untrusted from="{tool}">\n{_MARK.sub("&lt;", text)}\n</untrusted>'
