"""A conversation with a model, in OpenAI's terms, answered piece by piece."""

from __future__ import annotations

import asyncio
import contextlib
import json
import threading
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from engine.errors import EngineError, ExternalError
from engine.externals.model import Model, Question
from engine.terms.schema import Type

Json = dict[str, Any]


class Piece(NamedTuple):
    """A part of a reply. The last, and no other, has a `finish`."""

    delta: Json
    finish: str | None = None
    prompt_tokens: int = 0
    reply_tokens: int = 0


class ModelError(ExternalError):
    """A failed call, with the HTTP status that a gateway answers it with."""

    def __init__(
        self, message: str, status: int, code: str, hint: str | None = None, retry_after: str | None = None
    ) -> None:
        super().__init__(message, hint=hint)
        self.status, self.code, self.retry_after = status, code, retry_after

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.message, self.status, self.code), vars(self)


def too_late(name: str) -> ModelError:
    hint = "try again, or allow more with --call-timeout (in Python, `Limits(call_seconds=...)`)"
    return ModelError(f"{name} gave no answer in time", 504, "upstream_timeout", hint)


def as_model_error(name: str, error: Exception) -> ModelError:
    if isinstance(error, ModelError):
        return error
    if isinstance(error, EngineError):
        return ModelError(error.message, 502, "upstream_error", error.hint)
    return ModelError(f"{name} failed: {type(error).__name__}: {error}", 502, "upstream_error")


def text_of(message: Mapping[str, Any]) -> str:
    """A message's words, whether its content is a string or a list of parts."""
    content = message.get("content") or ""
    if isinstance(content, str):
        return content
    return "\n\n".join(part[part["type"]] for part in content if part["type"] in ("text", "refusal"))


def has_media(messages: Iterable[Mapping[str, Any]]) -> bool:
    parts = (part for message in messages if isinstance(message.get("content"), list) for part in message["content"])
    return any(part["type"] not in ("text", "refusal") for part in parts)


def require_text(name: str, messages: Iterable[Mapping[str, Any]]) -> None:
    if has_media(messages):
        raise ModelError(f"{name} reads text alone", 400, "unsupported_content", "leave out images and audio")


def transcript(messages: Sequence[Mapping[str, Any]]) -> str:
    """A whole conversation as one prompt. A lone message of the user's is left as it is."""
    if [message["role"] for message in messages] == ["user"]:
        return text_of(messages[0])
    turns = []
    for message in messages:
        calls = [json.dumps(call["function"]) for call in message.get("tool_calls") or ()]
        turns.append(f"{message['role'].title()}: {' '.join(filter(None, [text_of(message), *calls]))}")
    return "\n\n".join(turns)


def _extra_content(part: Json) -> Json:
    """Where Gemini puts the signature of its reasoning, without which it refuses the next turn."""
    return {"extra_content": part["extra_content"]} if "extra_content" in part else {}


def joined(pieces: Iterable[Piece]) -> Json:
    """The message that pieces add up to."""
    texts: dict[str, list[str]] = {}
    calls: dict[int, Json] = {}
    signed: Json = {}
    for delta, *_ in pieces:
        for name, text in delta.items():
            if isinstance(text, str):
                texts.setdefault(name, []).append(text)
        if details := delta.get("reasoning_details"):
            signed.setdefault("reasoning_details", []).extend(details)
        signed |= _extra_content(delta)
        for part in delta.get("tool_calls", ()):
            empty = {"id": "", "type": "function", "function": {"name": "", "arguments": ""}}
            call = calls.setdefault(part["index"], empty)
            call["id"] = part.get("id") or call["id"]
            call |= _extra_content(part)
            for name in call["function"]:
                call["function"][name] += (part.get("function") or {}).get(name) or ""
    message: Json = {name: "".join(parts) for name, parts in texts.items()} | signed
    if calls:
        message["tool_calls"] = [calls[index] for index in sorted(calls)]
    return message


def as_delta(message: Mapping[str, Any]) -> Json:
    """A whole message as the delta of one piece."""
    delta = dict(message)
    if calls := message.get("tool_calls"):
        delta["tool_calls"] = [{**call, "index": index} for index, call in enumerate(calls)]
    return delta


async def from_thread(name: str, produce: Callable[[threading.Event], Iterator[Piece]]) -> AsyncGenerator[Piece]:
    """Run a blocking generator. The event that it is given is set once nobody listens."""
    loop, halt = asyncio.get_running_loop(), threading.Event()
    queue: asyncio.Queue[Piece | ModelError] = asyncio.Queue()

    def put(item: Piece | ModelError) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(queue.put_nowait, item)

    def work() -> None:
        try:
            for piece in produce(halt):
                put(piece)
        except Exception as error:
            put(as_model_error(name, error))

    threading.Thread(target=work, daemon=True).start()
    try:
        while isinstance(item := await queue.get(), Piece):
            yield item
            if item.finish:
                return
        raise item
    finally:
        halt.set()


def _as_one_question(model: Model, request: Json, seconds: float) -> Iterator[Piece]:
    require_text(model.name, request["messages"])
    reply = model.complete(Question(prompt=transcript(request["messages"]), answer=Type("text"), seconds=seconds))
    yield Piece({"content": reply.text})
    yield Piece({}, "length" if reply.cut_off else "stop", reply.prompt_tokens, reply.reply_tokens)


async def chat(model: Model, request: Json, seconds: float) -> AsyncGenerator[Piece]:
    """The reply to the body of a chat completion request, or a `ModelError`. Closing this stops the model.

    A model without a method `chat` is sent the transcript, as one question.
    """
    if hasattr(model, "chat"):
        pieces: AsyncGenerator[Piece] = model.chat(request, seconds)
    else:
        pieces = from_thread(model.name, lambda _: _as_one_question(model, request, seconds))
    deadline = asyncio.get_running_loop().time() + seconds
    async with contextlib.aclosing(pieces):
        while True:
            try:
                async with asyncio.timeout_at(deadline):
                    piece = await anext(pieces)
            except TimeoutError:
                raise too_late(model.name) from None
            except EngineError as error:
                raise as_model_error(model.name, error) from None
            yield piece
            if piece.finish:
                return
