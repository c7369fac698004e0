"""The one form in which a client is told no."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict

from engine.errors import (
    ConstraintError,
    Diagnostic,
    EngineError,
    ExternalError,
    InputError,
    LedgerError,
    LimitError,
)

_LISTED = 50
_UNION_MEMBER = re.compile(r"(?:constrained-)?(?:str|int|float|bool)|[a-z-]+\[.*")


class BusyError(LimitError):
    """Too much is under way. The same request may pass later."""


class ArgumentError(InputError):
    """An argument does not fit the schema."""

    param: str | None = None


_KINDS: dict[type[EngineError], str] = {
    BusyError: "busy",
    ConstraintError: "constraint",
    LimitError: "limit",
    ExternalError: "external",
    LedgerError: "ledger",
    EngineError: "input",
}


def _sendable(text: str) -> str:
    """A message may quote a client's text, and that may hold half of a surrogate pair."""
    return text.encode(errors="backslashreplace").decode()


class Place(BaseModel):
    """Where in a rule, fact or query. Lines and columns count from 1."""

    file: str
    line: int
    column: int
    length: int
    excerpt: str


class Remark(BaseModel):
    """An error or a warning, and how to mend its cause."""

    message: str
    hint: str | None = None
    location: Place | None = None

    @classmethod
    def about(cls, diagnostic: Diagnostic) -> Remark:
        at, hint = diagnostic.location, diagnostic.hint
        place = at and Place(
            file=_sendable(at.file), line=at.line, column=at.column, length=at.end - at.start, excerpt=at.excerpt()
        )
        return Remark(message=_sendable(diagnostic.message), hint=hint and _sendable(hint), location=place)


class Refusal(Remark):
    """Why a request was refused. It has the fields of OpenAI's error object, and more."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    type: str
    """`input`, `constraint`, `limit`, `external`, `ledger`, `busy`, `access` or `internal`."""
    code: str | None = None
    param: str | None = None
    """The argument that is at fault."""
    also: list[Remark] = []
    """Further errors, or the facts to blame."""
    conflicts: list[str] = []
    """What stands in the way of a merge."""
    explanation: str | None = None
    """The violated constraint with the facts behind it, as a tree."""

    @classmethod
    def of(cls, error: EngineError) -> Refusal:
        first, *others = map(Remark.about, error.diagnostics[:_LISTED])
        explanation = getattr(error, "explanation", None)
        param = getattr(error, "param", None)
        return cls(
            **dict(first),
            type=next(name for kind, name in _KINDS.items() if isinstance(error, kind)),
            code=getattr(error, "code", None),
            param=param and _sendable(param),
            also=others,
            conflicts=getattr(error, "conflicts", [])[:_LISTED],
            explanation=explanation and "\n".join(str(explanation).split("\n")[: 4 * _LISTED]),
        )


def _place(problem: Mapping[str, Any]) -> str:
    """Without the names that pydantic gives to the members of a union."""
    parts = [str(part)[:80] for part in problem["loc"]]
    return ".".join(parts[:1] + [part for part in parts[1:] if not _UNION_MEMBER.fullmatch(part)])


def _how_to_call(model: type[BaseModel] | None, problems: Sequence[Mapping[str, Any]]) -> str:
    """A client that has guessed a name gets the right ones, and need not look them up."""
    misnamed = any(len(each["loc"]) == 1 and each["type"] in ("missing", "extra_forbidden") for each in problems)
    if model is None or not misnamed:
        return "see the schema of the request"
    names = [name + " (required)" * field.is_required() for name, field in model.model_fields.items()]
    return f"the arguments are: {', '.join(names) or 'none'}"


def invalid(problems: Sequence[Mapping[str, Any]], model: type[BaseModel] | None = None) -> ArgumentError:
    """The error for what pydantic found wrong with a request, whose arguments are the fields of `model`."""
    said: dict[str, list[str]] = {}
    for problem in problems[:_LISTED]:
        said.setdefault(_place(problem), []).append(problem["msg"].removeprefix("Value error, "))
    first, *others = (f"{place or 'the request'}: {'; or '.join(each)}" for place, each in said.items())
    error = ArgumentError(first, hint=_how_to_call(model, problems), also=[Diagnostic(other) for other in others])
    error.param = next(iter(said)) or None
    return error
