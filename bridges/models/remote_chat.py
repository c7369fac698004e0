"""Reading what an OpenAI-compatible server sends back, whole or streamed. The SDK does not validate it."""

from __future__ import annotations

from collections.abc import AsyncGenerator
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field

from bridges.models.chat import Json, Piece

if TYPE_CHECKING:
    from openai import AsyncStream


class ReportedError(Exception):
    """A failure in a reply whose status was 200. `status` is the one that it stands for."""

    def __init__(self, error: object) -> None:
        super().__init__(message_in(error))
        code = str(error.get("code")) if isinstance(error, dict) else ""
        self.status = int(code) if len(code) == 3 and code.isdecimal() and code[0] in "45" else 502


def message_in(error: object) -> str:
    """The words of an error body, which Gemini puts in a list."""
    if isinstance(error, list) and len(error) == 1:
        return message_in(error[0])
    if isinstance(error, dict) and (inner := error.get("message") or error.get("error")):
        return message_in(inner)
    return str(error)


class _Function(BaseModel):
    name: str | None = None
    arguments: str | None = None


class _ToolCall(BaseModel):
    index: int | None = None
    id: str | None = None
    type: str | None = None
    function: _Function | None = None
    extra_content: Json | None = None


class _Part(BaseModel):
    text: str | None = None
    thinking: list[_Part] | str | None = None


def _text(content: list[_Part] | str | None) -> str:
    return "".join(part.text or "" for part in content) if isinstance(content, list) else content or ""


class _Delta(BaseModel):
    content: list[_Part] | str | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    reasoning_details: list[Json] | None = None
    extra_content: Json | None = None
    tool_calls: list[_ToolCall] | None = None

    def plain(self) -> Json:
        parts = self.content if isinstance(self.content, list) else ()
        thought = self.reasoning_content or self.reasoning or "".join(_text(part.thinking) for part in parts)
        fields = self.model_dump(exclude_none=True, exclude={"reasoning"})
        fields |= {"content": _text(self.content), "reasoning_content": thought}
        return {name: value for name, value in fields.items() if value}


class _Choice(BaseModel):
    delta: _Delta | None = None
    message: _Delta | None = None
    finish_reason: str | None = None
    error: Any = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Response(BaseModel):
    choices: list[_Choice] | None = Field(None, max_length=1)
    usage: _Usage | None = None
    error: Any = None

    def choice(self) -> _Choice:
        choice = self.choices[0] if self.choices else _Choice()
        if self.error or choice.error or choice.finish_reason == "error":
            raise ReportedError(self.error or choice.error or "the reply ended in an error")
        return choice


class _Numbering:
    """Tells the tool calls of a stream apart. Gemini gives them no index, and some gateways give all the same."""

    def __init__(self) -> None:
        self.calls: list[_ToolCall] = []
        self._latest: dict[int | None, int] = {}

    def number(self, part: _ToolCall) -> None:
        place = self._latest.get(part.index)
        if part.index is None and part.id:
            place = next((n for n, call in enumerate(self.calls) if call.id == part.id), None)
        named = bool(part.function and part.function.name)
        if place is None or (named and (part.id != self.calls[place].id if part.id else part.index is None)):
            place = len(self.calls)
            self.calls.append(part)
        self._latest[part.index] = part.index = place


def _last(finish: str, usage: _Usage | None, has_calls: bool) -> Piece:
    usage = usage or _Usage()
    finish = "tool_calls" if has_calls and finish == "stop" else finish
    return Piece({}, finish, usage.prompt_tokens or 0, usage.completion_tokens or 0)


def whole(body: bytes) -> list[Piece]:
    """Raises `ReportedError`, or `ValueError` if this is no completion."""
    response = _Response.model_validate_json(body)
    choice = response.choice()
    if not (message := choice.message):
        raise ValueError("it holds no message")
    for place, call in enumerate(message.tool_calls or ()):
        call.index = place
    return [Piece(message.plain()), _last(choice.finish_reason or "stop", response.usage, bool(message.tool_calls))]


async def streamed(chunks: AsyncStream[Any]) -> AsyncGenerator[Piece]:
    """Raises as `whole` does, and `EOFError` if the chunks end before the reply does."""
    if chunks.response.headers.get("content-type", "").startswith("application/json"):
        # A server that cannot stream sends the whole reply instead.
        body = await chunks.response.aread()
        if body.lstrip().startswith(b"{"):
            for piece in whole(body):
                yield piece
            return
    finish, usage, numbering = None, None, _Numbering()
    async for chunk in chunks:
        response = _Response.model_validate(chunk)
        choice = response.choice()
        finish, usage = choice.finish_reason or finish, response.usage or usage
        if choice.delta:
            for part in choice.delta.tool_calls or ():
                numbering.number(part)
            if delta := choice.delta.plain():
                yield Piece(delta)
    if not finish:
        raise EOFError("it ended without a finish_reason")
    yield _last(finish, usage, bool(numbering.calls))
