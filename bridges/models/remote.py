"""A model behind an OpenAI-compatible server."""

from __future__ import annotations

import asyncio
import contextlib
import hashlib
import os
import re
import threading
import time
from collections.abc import AsyncGenerator
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from bridges.extras import needs_extra
from bridges.models.chat import Json, ModelError, Piece
from engine.errors import ExternalError, InputError
from engine.externals.model import Completion, Question

if TYPE_CHECKING:
    import openai

_OPENAI = "https://api.openai.com"
_FORM = "write http(s)://host/v1#model-name"
_PAUSES = (0.5, 2)
"""The seconds before each retry, unless the server says how long to wait."""
_CONNECT_SECONDS = 10
_CHECK_SECONDS = 3
_SECONDS = re.compile(r"[0-9]+(\.[0-9]+)?")
_OVERFLOW = re.compile("context[ _](?:length|size|window)", re.IGNORECASE)


class RemoteModel:
    """A key goes only to the host that its environment variable names, and never into a name or a message."""

    def __init__(self, spec: str, temperature: float, max_tokens: int, concurrency: int) -> None:
        try:
            url = urlsplit(spec)
            host, _ = url.hostname, url.port
        except ValueError:
            raise InputError("the model's URL has no valid host and port", hint=_FORM) from None
        if not host or not url.fragment:
            raise InputError(f"the model's URL names no {'model' if host else 'host'}", hint=_FORM)
        origin = f"{url.scheme}://{url.netloc.lower()}"
        self._is_openai = origin == _OPENAI
        self._key_variable = (
            "OPENAI_API_KEY" if self._is_openai else "TENET_API_KEY_" + re.sub("[^A-Z0-9]", "_", host.upper())
        )
        if "@" in url.netloc or url.query:
            raise InputError(
                "a model's URL may hold no credentials and no query", hint=f"put the key in {self._key_variable}"
            )
        path = url.path.rstrip("/")
        # Some gateways carry a token in the path, so a name holds only its digest.
        route = "" if path == "/v1" else "/" + hashlib.sha256(path.encode()).hexdigest()[:8]
        self.name = f"{url.fragment}@{url.netloc.lower()}{route}"
        self.settings = {"temperature": temperature, "max_tokens": max_tokens}
        self.concurrency = concurrency
        self._base_url = origin + path
        self._model = url.fragment
        self._temperature = temperature
        self._max_tokens = max_tokens
        self._refused: set[str] = set()
        self._client: openai.OpenAI | None = None
        self._chatting: tuple[asyncio.AbstractEventLoop, openai.AsyncOpenAI] | None = None
        self._loading = threading.Lock()

    def load(self) -> openai.OpenAI:
        with self._loading:
            if not self._client:
                with needs_extra("remote", "a model on a server"):
                    import openai
                # The key is set for each request. Without one here, the SDK would send OPENAI_API_KEY to any host.
                # Its own retries would go on after the engine has stopped waiting.
                self._client = openai.OpenAI(base_url=self._base_url, api_key="unset", max_retries=0)
            return self._client

    def _key(self) -> str:
        key = os.environ.get(self._key_variable, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise ExternalError(f"{self._key_variable} holds characters that no key has", hint="set it again")
        return key

    def _headers(self) -> dict[str, Any]:
        from openai import Omit

        headers: dict[str, Any] = {}
        if not self._is_openai:
            # The SDK takes these from the environment, where they are meant for OpenAI.
            custom = [
                line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
            ]
            names = ["OpenAI-Organization", "OpenAI-Project", *custom]
            headers = {name: Omit() for name in names if name and name.lower() != "authorization"}
        key = self._key()
        return {**headers, "Authorization": f"Bearer {key}" if key else Omit()}

    def _body(self, question: Question, temperature: float, max_tokens: int) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": self._model,
            "messages": [{"role": "user", "content": question.message}],
            "seed": question.sample,
            "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens": max_tokens,
        }
        if "temperature" not in self._refused:
            body["temperature"] = temperature if question.sample else 0
        if schema := question.schema:
            body["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": schema},
            }
        return body

    def complete(self, question: Question, /) -> Completion:
        return self.complete_with(question, self._temperature, self._max_tokens)

    def complete_with(self, question: Question, temperature: float, max_tokens: int) -> Completion:
        """As `complete`, with other settings for this one call."""
        client = self.load()
        import openai

        deadline = time.monotonic() + question.seconds
        pauses = list(_PAUSES)
        while True:
            body = self._body(question, temperature, max_tokens)
            left = min(max(deadline - time.monotonic(), 0.001), threading.TIMEOUT_MAX)
            timeout = openai.Timeout(left, connect=min(left, _CONNECT_SECONDS))
            try:
                return self._read(
                    client.chat.completions.create(**body, extra_headers=self._headers(), timeout=timeout)
                )
            except openai.APIError as error:
                # Reasoning models refuse these two parameters, and name the one they refuse.
                refusal = str(error.code).startswith("unsupported_")
                if refusal and error.param in ("max_tokens", "temperature") and error.param in body:
                    self._refused.add(error.param)
                    continue
                pause = _pause(error, pauses.pop(0)) if pauses else None
                if pause is None or time.monotonic() + pause >= deadline:
                    # Not chained: the SDK's error may quote the key.
                    raise self._explain(error) from None
            except ValueError:
                raise self._no_completion() from None
            time.sleep(pause)

    def check(self) -> None:
        """Raise if the server is out of reach or refuses the key. Not every server lists its models."""
        client = self.load()
        import openai

        try:
            client.models.with_raw_response.list(extra_headers=self._headers(), timeout=_CHECK_SECONDS)
        except openai.APIError as error:
            if getattr(error, "status_code", 401) in (401, 403):
                raise self._explain(error) from None

    def _async_client(self, loop: asyncio.AbstractEventLoop) -> openai.AsyncOpenAI:
        self.load()
        import openai

        with self._loading:
            if not self._chatting or self._chatting[0] is not loop:
                self._chatting = loop, openai.AsyncOpenAI(base_url=self._base_url, api_key="unset", max_retries=0)
            return self._chatting[1]

    async def _send(self, client: openai.AsyncOpenAI, request: Json, seconds: float) -> Any:
        import openai

        bounded = request.keys() & {"max_tokens", "max_completion_tokens"}
        while True:
            body = {**request, "model": self._model}
            if not bounded:
                body["max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"] = self._max_tokens
            if stream := bool(body.get("stream")):
                body["stream_options"] = {"include_usage": True}
            timeout = openai.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS))
            options: Any = {"headers": self._headers(), "timeout": timeout}
            try:
                if stream:
                    chunks = openai.AsyncStream[object]
                    return await client.post(
                        "/chat/completions", cast_to=object, body=body, options=options, stream=True, stream_cls=chunks
                    )
                return await client.post("/chat/completions", cast_to=bytes, body=body, options=options)
            except openai.BadRequestError as error:
                if bounded or error.param != "max_tokens" or "max_tokens" not in body:
                    raise
                self._refused.add("max_tokens")

    async def chat(self, request: Json, seconds: float) -> AsyncGenerator[Piece]:
        """Pass a request on, once: a client that wants retries makes them itself."""
        client = await asyncio.to_thread(self._async_client, asyncio.get_running_loop())
        import openai

        from bridges.models import remote_chat

        try:
            response = await self._send(client, request, seconds)
            if isinstance(response, bytes):
                for piece in remote_chat.whole(response):
                    yield piece
                return
        except openai.APIError as error:
            raise self._explain(error) from None
        except ValueError:
            raise self._no_completion() from None
        try:
            async with response, contextlib.aclosing(remote_chat.streamed(response)) as pieces:
                async for piece in pieces:
                    yield piece
        except openai.APITimeoutError as error:
            raise self._explain(error) from None
        except Exception as error:  # The SDK lets its HTTP library's errors through here.
            reason = self._quote(error) or type(error).__name__
            message = f"the stream of {self.name} broke off: {reason}"
            raise ModelError(message, 502, "upstream_stream_broken", "try again") from None

    def _read(self, response: Any) -> Completion:
        # The SDK does not validate: a web page arrives as a `str`, and any JSON as an object with fields missing.
        try:
            choice = response.choices[0]
            text, refusal = choice.message.content, choice.message.refusal
        except (AttributeError, IndexError, TypeError):
            raise self._no_completion() from None
        if refusal or choice.finish_reason == "content_filter":
            raise ExternalError(f"{self.name} refused to answer: {self._quote(refusal or 'content filter')}")
        if not isinstance(text, str | None):
            raise self._no_completion()
        prompt_tokens, reply_tokens = (
            getattr(response.usage, f"{part}_tokens", 0) for part in ("prompt", "completion")
        )
        return Completion(text or "", prompt_tokens or 0, reply_tokens or 0, cut_off=choice.finish_reason == "length")

    def _no_completion(self) -> ExternalError:
        return ExternalError(f"the server of {self.name} sent no chat completion", hint=f"check the URL: {_FORM}")

    def _quote(self, said: object) -> str:
        text, key = str(said), self._key()
        return " ".join((text.replace(key, "[key]") if key else text).split())[:300]

    def _explain(self, error: openai.APIError) -> ExternalError:
        import openai

        if isinstance(error, openai.APITimeoutError):
            return ModelError(
                f"{self.name} gave no answer in time",
                504,
                "upstream_timeout",
                hint="check the server, or allow more with --call-timeout (in Python, `Limits(call_seconds=...)`)",
            )
        if not isinstance(error, openai.APIStatusError):
            reason = self._quote(error.__cause__ or error.message)
            return ExternalError(f"cannot reach {self.name}: {reason}", hint="check the URL, and that the server runs")
        status = error.status_code
        if status in (401, 403):
            # Servers quote part of a wrong key, so their words are left out.
            problem = "refused the key" if self._key() else "needs a key"
            return ExternalError(f"{self.name} {problem} (HTTP {status})", hint=f"set {self._key_variable}")
        said = self._quote(error.body.get("message", error.body) if isinstance(error.body, dict) else error.body)
        if _OVERFLOW.search(said):
            return ModelError(
                f"the prompt does not fit the context of {self.name}: {said}",
                400,
                "context_length_exceeded",
                hint="shorten the prompt, or give the server a longer context",
            )
        hints = {404: "check the URL and the model's name", 429: "try again later, or lower `concurrency`"}
        hint = "try again, or read the server's log" if status >= 500 else hints.get(status)
        message = f"{self.name} answered HTTP {status}: {said}"
        if status == 429:
            wait = error.response.headers.get("retry-after", "")
            return ModelError(message, 429, "rate_limit_exceeded", hint, wait if _SECONDS.fullmatch(wait) else None)
        if status in (400, 413, 422):
            return ModelError(message, 400, "upstream_refused", hint)
        if status in (408, 504):
            return ModelError(message, 504, "upstream_timeout", hint)
        return ExternalError(message, hint=hint)


def _pause(error: openai.APIError, usual: float) -> float | None:
    """The seconds to wait before a retry; None if a retry cannot help."""
    import openai

    if not isinstance(error, openai.APIStatusError):
        return None if isinstance(error, openai.APITimeoutError) else usual
    if error.status_code != 429 and error.status_code < 500:
        return None
    asked = error.response.headers.get("retry-after", "")
    return float(asked) if _SECONDS.fullmatch(asked) else usual
