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
from bridges.models import parameters
from bridges.models.chat import Json, ModelError, Piece
from bridges.models.thoughts import Thoughts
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

    def __init__(
        self, spec: str, temperature: float, max_tokens: int, concurrency: int, thinking: bool | str | None = None
    ) -> None:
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
        self.settings: dict[str, object] = {"temperature": temperature, "max_tokens": max_tokens}
        self.settings |= {} if thinking is None else {"thinking": thinking}
        self.max_tokens_chosen = False
        self.concurrency = concurrency
        self._base_url = origin + path
        self._model = url.fragment
        self._temperature = temperature
        self._max_tokens = max_tokens
        self._thinking = parameters.thinking_parameters(thinking)
        self._thoughts = Thoughts()
        self._refused: frozenset[str] = frozenset()
        """What a request has gone through without, after the server refused it."""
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

    def _body(self, question: Question, temperature: float, max_tokens: int, refused: frozenset[str]) -> Json:
        body = {
            "model": self._model,
            "messages": [{"role": "user", "content": question.message}],
            "seed": question.sample,
            "max_tokens": max_tokens,
            "temperature": temperature if question.sample else 0,
            **self._thinking,
            **parameters.response_format(question.schema, refused),
        }
        return parameters.without(body, refused)

    def _options(self, seconds: float) -> Any:
        from openai import Timeout

        return {"headers": self._headers(), "timeout": Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS))}

    def complete(self, question: Question, /) -> Completion:
        return self.complete_with(question, self._temperature, self._max_tokens)

    def complete_with(self, question: Question, temperature: float, max_tokens: int) -> Completion:
        """As `complete`, with other settings for this one call."""
        client = self.load()
        import openai

        from bridges.models.remote_chat import ReportedError, whole

        deadline = time.monotonic() + question.seconds
        pauses, refused = list(_PAUSES), self._refused
        while True:
            body = self._body(question, temperature, max_tokens, refused)
            options = self._options(min(max(deadline - time.monotonic(), 0.001), threading.TIMEOUT_MAX))
            try:
                first, last = whole(client.post("/chat/completions", cast_to=bytes, body=body, options=options))
            except (openai.APIError, ReportedError) as error:
                if named := _refused_by(error, body, or_format=True) - refused:
                    refused |= named
                    continue
                pause = _pause(error, pauses.pop(0)) if pauses else None
                if pause is None or time.monotonic() + pause >= deadline:
                    # Not chained: the SDK's error may quote the key.
                    raise self._explain(error) from None
                time.sleep(pause)
            except ValueError:
                raise self._no_completion() from None
            else:
                self._refused |= refused
                return self._completion(first.delta, last)

    def _completion(self, message: Json, last: Piece) -> Completion:
        if "refusal" in message or last.finish == "content_filter":
            raise ExternalError(
                f"{self.name} refused to answer: {self._quote(message.get('refusal', 'content filter'))}"
            )
        text = message.get("content", "")
        cut_off, reasoned = last.finish == "length", "reasoning_content" in message
        return Completion(text, last.prompt_tokens, last.reply_tokens, cut_off, reasoned)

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

        asked = {**request, "model": self._model}
        if not request.keys() & {"max_tokens", "max_completion_tokens"}:
            asked["max_tokens"] = self._max_tokens
        if not request.keys() & self._thinking.keys():
            asked |= self._thinking
        streaming: Json = {}
        if request.get("stream"):
            asked["stream_options"] = {"include_usage": True}
            streaming = {"stream": True, "stream_cls": openai.AsyncStream[object]}
        refused = self._refused
        while True:
            body, form = parameters.without(asked, refused), object if streaming else bytes
            try:
                response = await client.post(
                    "/chat/completions", cast_to=form, body=body, options=self._options(seconds), **streaming
                )
            except openai.APIStatusError as error:
                # A client's `response_format` stays: nothing else tells the model the schema, or checks the reply.
                if not (named := _refused_by(error, body, or_format=False) - refused):
                    raise
                refused |= named
            else:
                self._refused |= refused
                return response

    def chat(self, request: Json, seconds: float) -> AsyncGenerator[Piece]:
        """Pass a request on. A client that wants a failed one retried does that itself."""
        return self._thoughts.apart(self._pieces(request, seconds), bool(request.get("stream")))

    async def _pieces(self, request: Json, seconds: float) -> AsyncGenerator[Piece]:
        client = await asyncio.to_thread(self._async_client, asyncio.get_running_loop())
        import openai

        from bridges.models import remote_chat

        try:
            response = await self._send(client, request, seconds)
            if isinstance(response, bytes):
                for piece in remote_chat.whole(response):
                    yield piece
                return
        except (openai.APIError, remote_chat.ReportedError) as error:
            raise self._explain(error) from None
        except ValueError:
            raise self._no_completion() from None
        try:
            async with response, contextlib.aclosing(remote_chat.streamed(response)) as pieces:
                async for piece in pieces:
                    yield piece
        except (openai.APITimeoutError, remote_chat.ReportedError) as error:
            raise self._explain(error) from None
        except Exception as error:  # The SDK lets its HTTP library's errors through here.
            reason = self._quote(error) or type(error).__name__
            message = f"the stream of {self.name} broke off: {reason}"
            raise ModelError(message, 502, "upstream_stream_broken", "try again") from None

    def _no_completion(self) -> ExternalError:
        return ExternalError(f"the server of {self.name} sent no chat completion", hint=f"check the URL: {_FORM}")

    def _quote(self, said: object) -> str:
        text, key = str(said), self._key()
        return " ".join((text.replace(key, "[key]") if key else text).split())[:300]

    def _explain(self, error: Exception) -> ExternalError:
        import openai

        if isinstance(error, openai.APITimeoutError):
            return ModelError(
                f"{self.name} gave no answer in time",
                504,
                "upstream_timeout",
                hint="check the server, or allow more with --call-timeout (in Python, `Limits(call_seconds=...)`)",
            )
        if not (status := _status(error)):
            reason = self._quote(error.__cause__ or error)
            return ExternalError(f"cannot reach {self.name}: {reason}", hint="check the URL, and that the server runs")
        if status in (401, 403):
            # Servers quote part of a wrong key, so their words are left out.
            problem = "refused the key" if self._key() else "needs a key"
            return ExternalError(f"{self.name} {problem} (HTTP {status})", hint=f"set {self._key_variable}")
        said = self._quote(_said(error))
        if _OVERFLOW.search(said):
            return ModelError(
                f"the prompt does not fit the context of {self.name}: {said}",
                400,
                "context_length_exceeded",
                hint="shorten the prompt, or give the server a longer context",
            )
        hints = {404: "check the URL and the model's name", 429: "try again later, or lower `concurrency`"}
        hint = "try again, or read the server's log" if status >= 500 else hints.get(status)
        what = f"answered HTTP {status}" if isinstance(error, openai.APIError) else "reported an error"
        message = f"{self.name} {what}: {said}"
        if status == 429:
            return ModelError(message, 429, "rate_limit_exceeded", hint, _retry_after(error))
        if status in (400, 413, 422):
            return ModelError(message, 400, "upstream_refused", hint)
        if status in (408, 504):
            return ModelError(message, 504, "upstream_timeout", hint)
        return ExternalError(message, hint=hint)


def _status(error: Exception) -> int | None:
    """None if the server gave no answer."""
    from bridges.models.remote_chat import ReportedError

    return error.status if isinstance(error, ReportedError) else getattr(error, "status_code", None)


def _said(error: Exception) -> str:
    from bridges.models.remote_chat import message_in

    return message_in(getattr(error, "body", error))


def _retry_after(error: Exception) -> str | None:
    asked = error.response.headers.get("retry-after", "") if hasattr(error, "response") else ""
    return asked if _SECONDS.fullmatch(asked) else None


def _refused_by(error: Exception, body: Json, *, or_format: bool) -> set[str]:
    if _status(error) not in (400, 422):
        return set()
    said, param = _said(error), getattr(error, "param", None)
    refused = parameters.refused_in(body, said, param, getattr(error, "code", None))
    return refused or (parameters.format_refused_in(body, said, param) if or_format else set())


def _pause(error: Exception, usual: float) -> float | None:
    """The seconds to wait before a retry; None if a retry cannot help."""
    import openai

    status = _status(error)
    if isinstance(error, openai.APITimeoutError) or (status and status not in (408, 429) and status < 500):
        return None
    return float(_retry_after(error) or usual)
