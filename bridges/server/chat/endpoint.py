"""GET /v1/models and POST /v1/chat/completions."""

import asyncio
import contextlib
import json
import secrets
import time
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Response
from starlette.types import Receive, Scope, Send

from bridges.api import Refusal, Session
from bridges.models.chat import Json, Piece, joined
from bridges.server.chat.turn import ServedModel, Turn
from bridges.server.chat.wire import ChatCompletion, ChatRequest, ModelCard, ModelList
from bridges.server.errors import RESPONSES, Refused, refuse
from engine.errors import EngineError, InputError

_SEND_SECONDS = 30
"""How long a client may leave a stream unread."""
_HEADERS = {
    "x-tenet-served-from": "`stock`, `record`, `model`, `large`, or the kind of run that the model's name picks.",
    "x-tenet-calls": "The live model calls that the answer cost.",
    "x-tenet-revision": "The revision of the ledger that the answer rests on.",
    "x-tenet-integrity": "From `tenet/consensus`: `high`, `medium`, `low` or `clarification_needed`.",
}


class _UnknownModelError(InputError):
    status, code, param = 404, "model_not_found", "model"


def _usage(last: Piece) -> Json:
    prompt, reply = last.prompt_tokens, last.reply_tokens
    return {"prompt_tokens": prompt, "completion_tokens": reply, "total_tokens": prompt + reply}


class _Completion(Response):
    """Nothing is sent before the first piece, so that an early failure has its own status. A disconnect cancels."""

    def __init__(self, served: ServedModel, turn: Turn) -> None:
        super().__init__()
        self._served, self._turn = served, turn
        self._about = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time())}
        self._about["model"] = turn.request.model

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def disconnect() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass

        answering, leaving = asyncio.create_task(self._answer(scope, receive, send)), asyncio.create_task(disconnect())
        try:
            await asyncio.wait([answering, leaving], return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._turn.ended.set()
            answering.cancel()
            leaving.cancel()
        await asyncio.wait([answering])
        if not answering.cancelled():
            with contextlib.suppress(TimeoutError):
                answering.result()

    def _origin(self) -> Json:
        turn = self._turn
        return {"served_from": turn.served_from, "calls": turn.calls, "revision": turn.revision}

    def _origin_headers(self) -> dict[str, str]:
        told = self._origin() | {name: value for name, value in self._turn.details.items() if name == "integrity"}
        return {f"x-tenet-{name.replace('_', '-')}": str(value) for name, value in told.items()}

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        pieces: list[Piece] = []
        streaming = False
        try:
            async with contextlib.aclosing(self._served(self._turn)) as source:
                async for piece in source:
                    if not self._turn.request.stream:
                        pieces.append(piece)
                        continue
                    if not streaming:
                        streaming = True
                        await self._open_stream(send)
                    await self._send_piece(send, piece)
        except EngineError as error:
            if not streaming:
                return await refuse(error)(scope, receive, send)
            return await self._send_event(send, Refused(error=Refusal.of(error)).model_dump_json(), more=False)
        if streaming:
            return await self._send_event(send, "[DONE]", more=False)
        whole = Response(json.dumps(self._whole(pieces)), 200, self._origin_headers(), "application/json")
        await whole(scope, receive, send)

    def _whole(self, pieces: list[Piece]) -> Json:
        message = {"role": "assistant", "content": None, "refusal": None, **joined(pieces)}
        if message["content"] is None and not (message.get("tool_calls") or message["refusal"]):
            message["content"] = ""
        return {
            **self._about,
            "object": "chat.completion",
            "choices": [{"index": 0, "message": message, "logprobs": None, "finish_reason": pieces[-1].finish}],
            "usage": _usage(pieces[-1]),
            "tenet": self._origin() | self._turn.details,
        }

    async def _open_stream(self, send: Send) -> None:
        headers = {"content-type": "text/event-stream; charset=utf-8", "cache-control": "no-store"}
        headers |= {"x-accel-buffering": "no", **self._origin_headers()}
        raw = [(name.encode(), value.encode()) for name, value in headers.items()]
        await send({"type": "http.response.start", "status": 200, "headers": raw})
        await self._send_piece(send, Piece({"role": "assistant", "content": ""}))

    async def _send_piece(self, send: Send, piece: Piece) -> None:
        options = self._turn.request.stream_options
        counted = bool(options and options.include_usage)
        chunk: dict[str, Any] = {
            **self._about,
            "object": "chat.completion.chunk",
            **({"usage": None} if counted else {}),
        }
        choice = {"index": 0, "delta": piece.delta, "logprobs": None, "finish_reason": piece.finish}
        extra = {"tenet": self._origin() | self._turn.details} if piece.finish else {}
        await self._send_event(send, json.dumps({**chunk, "choices": [choice], **extra}))
        if piece.finish and counted:
            await self._send_event(send, json.dumps({**chunk, "choices": [], "usage": _usage(piece)}))

    async def _send_event(self, send: Send, data: str, more: bool = True) -> None:
        async with asyncio.timeout(_SEND_SECONDS):
            await send({"type": "http.response.body", "body": f"data: {data}\n\n".encode(), "more_body": more})


def add_chat(app: FastAPI, session: Session, served: Mapping[str, ServedModel]) -> None:
    started = int(time.time())
    responses = {**RESPONSES, 404: {"model": Refused, "description": "No model has that name."}}
    upstream: dict[int | str, dict[str, Any]] = {
        200: {
            "content": {"text/event-stream": {}},
            "headers": {name: {"description": text, "schema": {"type": "string"}} for name, text in _HEADERS.items()},
        },
        502: {"model": Refused, "description": "The model failed."},
        504: {"model": Refused, "description": "The model gave no answer in time."},
    }

    def known(name: str) -> str:
        if name not in served:
            # The name is not repeated: it may be a URL with a key in it.
            raise _UnknownModelError("no model has that name", hint=f"the models are {', '.join(served)}")
        return name

    @app.get("/v1/models", operation_id="list_models", tags=["openai"], responses=RESPONSES)
    async def list_models() -> ModelList:
        """List the names that a completion can give as `model`."""
        return ModelList(data=[ModelCard(id=name, created=started) for name in served])

    @app.get("/v1/models/{name:path}", operation_id="retrieve_model", tags=["openai"], responses=responses)
    async def retrieve_model(name: str) -> ModelCard:
        """Describe one model."""
        return ModelCard(id=known(name), created=started)

    @app.post(
        "/v1/chat/completions",
        operation_id="create_chat_completion",
        tags=["openai"],
        response_model=ChatCompletion,
        responses=responses | upstream,
    )
    async def create_chat_completion(request: ChatRequest) -> Response:
        """Answer a conversation. The model `tenet` routes it, and `tenet/STRATEGY` runs that strategy on it."""
        return _Completion(served[known(request.model)], await Turn.begin(session, request))
