"""Refusals as HTTP responses."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel
from starlette.responses import Response

from bridges.api import Refusal
from engine.errors import EngineError, InputError

_STATUS = {"input": 400, "constraint": 409, "limit": 422, "external": 424, "busy": 429, "ledger": 503}
_MEANINGS = {
    400: "The request is not valid.",
    401: "The token is missing or wrong.",
    403: "The Host or the Origin is not allowed.",
    409: "A constraint or a merge conflict refuses the change.",
    413: "The body is too large.",
    422: "A limit of time, memory or calls was reached.",
    424: "A call that it needs failed, or has no model.",
    429: "The queue is full.",
}


class Refused(BaseModel):
    error: Refusal


RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"model": Refused, "description": meaning} for status, meaning in _MEANINGS.items()
}
"""For the OpenAPI description of a route."""


def not_json() -> InputError:
    hint = "send a JSON object, with the header `Content-Type: application/json`"
    return InputError("the body cannot be read as JSON", hint=hint)


def respond(status: int, refusal: Refusal, headers: Mapping[str, str] | None = None) -> Response:
    headers = {**({"retry-after": "1"} if status == 429 else {}), **(headers or {})}
    return Response(Refused(error=refusal).model_dump_json(), status, headers, "application/json")


def refuse(error: EngineError) -> Response:
    """An error may bring its own `status`, and a `retry_after`."""
    refusal, wait = Refusal.of(error), getattr(error, "retry_after", None)
    return respond(getattr(error, "status", _STATUS[refusal.type]), refusal, {"retry-after": wait} if wait else None)
