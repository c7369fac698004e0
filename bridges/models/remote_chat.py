"""Reading what an OpenAI-compatible server sends back. The SDK does not validate it."""

from __future__ import annotations

from collections.abc import AsyncGenerator
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field

from bridges.models.chat import Json, Piece

if TYPE_CHECKING:
    from openai import AsyncStream


class _Function(BaseModel):
    name: str | None = None
    arguments: str | None = None


class _ToolCall(BaseModel):
    index: int | None = None
    id: str | None = None
    type: str | None = None
    function: _Function | None = None


class _Delta(BaseModel):
    content: str | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[_ToolCall] | None = None

    def plain(self) -> Json:
        for place, call in enumerate(self.tool_calls or ()):
            call.index = place if call.index is None else call.index
        return {name: value for name, value in self.model_dump(exclude_none=True).items() if value}


class _Choice(BaseModel):
    delta: _Delta | None = None
    message: _Delta | None = None
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Response(BaseModel):
    choices: list[_Choice] | None = Field(None, max_length=1)
    usage: _Usage | None = None


def _last(finish: str, usage: _Usage | None) -> Piece:
    usage = usage or _Usage()
    return Piece({}, finish, usage.prompt_tokens or 0, usage.completion_tokens or 0)


def whole(body: bytes) -> list[Piece]:
    """Raises `ValueError` if this is no completion."""
    response = _Response.model_validate_json(body)
    if not response.choices or not (message := response.choices[0].message):
        raise ValueError("it holds no message")
    return [Piece(message.plain()), _last(response.choices[0].finish_reason or "stop", response.usage)]


async def streamed(chunks: AsyncStream[Any]) -> AsyncGenerator[Piece]:
    """Raises `ValueError` at a chunk that is none, and `EOFError` if the chunks end before the reply does."""
    if chunks.response.headers.get("content-type", "").startswith("application/json"):
        # A server that cannot stream sends the whole reply instead.
        body = await chunks.response.aread()
        if body.lstrip().startswith(b"{"):
            for piece in whole(body):
                yield piece
            return
    finish, usage = None, None
    async for chunk in chunks:
        response = _Response.model_validate(chunk)
        usage = response.usage or usage
        for choice in response.choices or ():
            finish = choice.finish_reason or finish
            if delta := choice.delta and choice.delta.plain():
                yield Piece(delta)
    if not finish:
        raise EOFError("it ended without a finish_reason")
    yield _last(finish, usage)
