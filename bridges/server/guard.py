"""The checks that every request passes first, as ASGI middleware for any application."""

from __future__ import annotations

import asyncio
import hmac
from collections import Counter

from starlette.middleware.cors import CORSMiddleware
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bridges.api import Refusal
from bridges.server.errors import respond
from bridges.server.policy import Policy, address_of

_ALWAYS = [(b"x-content-type-options", b"nosniff")]


def _no(status: int, type: str, code: str, message: str, hint: str, **headers: str) -> Response:
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return respond(status, Refusal(type=type, code=code, message=message, hint=hint), named)


class Guard:
    """Checks Host, Origin and the token, then bounds the body and the queue. It must run on one event loop."""

    def __init__(self, app: ASGIApp, policy: Policy) -> None:
        self._app = app
        self._policy = policy
        self._queued: Counter[str] = Counter()
        self._entry: ASGIApp = self._check
        if policy.origins:
            self._entry = CORSMiddleware(
                self._check, policy.origins, allow_methods=["*"], allow_headers=["*"], expose_headers=["*"]
            )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            await self._entry(scope, receive, send)
        elif scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        else:
            await send({"type": "websocket.close"})

    async def _check(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
        # Completions have a queue of their own, so that a slow model cannot crowd out the rest.
        lane = {"/v1/chat/completions": "chat", "/health": "health"}.get(scope["path"], "other")
        if refusal := self._refuse_client(scope, headers) or self._refuse_load(lane, headers):
            return await refusal(scope, receive, send)
        pending: list[Message] = []
        answering = False

        def leave_queue() -> None:
            nonlocal lane
            self._queued[lane] -= 1
            lane = "left"

        async def replay() -> Message:
            return pending.pop() if pending else await receive()

        async def sending(message: Message) -> None:
            nonlocal answering
            if message["type"] == "http.response.start":
                answering = True
                sent = message["headers"] = [*message.get("headers", ()), *_ALWAYS]
                # A subscription is idle, and lasts.
                if scope["method"] == "GET" and dict(sent).get(b"content-type", b"").startswith(b"text/event-stream"):
                    leave_queue()
            await send(message)

        self._queued[lane] += 1
        try:
            if b"content-length" in headers or b"transfer-encoding" in headers:
                body = await self._read(receive)
                if isinstance(body, Response):
                    return await body(scope, receive, send)
                if body is None:
                    return None
                pending.append({"type": "http.request", "body": body, "more_body": False})
            await self._app(scope, replay, sending)
        except asyncio.CancelledError:  # How uvicorn ends the requests that outlast it.
            if not answering:
                hint = "when it is back, see in the log whether a change was made"
                await _no(503, "busy", "stopping", "the server is stopping", hint)(scope, receive, send)
        finally:
            leave_queue()

    def _refuse_client(self, scope: Scope, headers: dict[bytes, str]) -> Response | None:
        policy, host, origin = self._policy, headers.get(b"host", ""), headers.get(b"origin")
        if not policy.admits_host(host):
            hint = "use the address that the server printed, or start it with --allow-host NAME"
            return _no(403, "access", "host_not_allowed", "this server does not answer to that Host", hint)
        # A browser sends no Origin when a page embeds a URL as an image or a script.
        embedded = headers.get(b"sec-fetch-mode") == "no-cors" and headers.get(b"sec-fetch-site") == "cross-site"
        if embedded if origin is None else not policy.admits_origin(origin, host):
            hint = "start the server with --allow-origin ORIGIN"
            return _no(403, "access", "origin_not_allowed", "pages of that Origin may not use this server", hint)
        if policy.token:
            scheme, _, token = headers.get(b"authorization", "").partition(" ")
            if scheme.lower() == "bearer" and hmac.compare_digest(token.strip().encode(), policy.token.encode()):
                return None
            if policy.public and scope["method"] in ("GET", "HEAD") and policy.public(scope["path"]):
                return None
        else:
            # Whatever the policy says, someone else's server may have put this application on another address.
            peer = address_of(scope["client"][0]) if scope.get("client") else None
            if peer is None or peer.is_loopback:
                return None
        hint = "send the header `Authorization: Bearer TOKEN`; in an OpenAI client the token is the API key"
        return _no(401, "access", "invalid_api_key", "the token is missing or wrong", hint, www_authenticate="Bearer")

    def _refuse_load(self, lane: str, headers: dict[bytes, str]) -> Response | None:
        length = headers.get(b"content-length", "")
        if length.isdecimal() and (len(length) > 18 or int(length) > self._policy.body_bytes):
            return self._too_large()
        if self._queued[lane] >= self._policy.queue:
            message = f"the queue of {self._policy.queue} requests is full"
            return _no(429, "busy", "queue_full", message, "try again, or start the server with a longer --queue")
        return None

    def _too_large(self) -> Response:
        message = f"the body is larger than {self._policy.body_bytes / 2**20:g} MB"
        hint = "send it in parts, or start the server with a larger --max-body-mb"
        return _no(413, "limit", "body_too_large", message, hint)

    async def _read(self, receive: Receive) -> bytes | Response | None:
        """The whole body, or a refusal, or None if the client has left."""
        body = bytearray()
        try:
            async with asyncio.timeout(self._policy.body_seconds):
                while (message := await receive())["type"] == "http.request":
                    body += message.get("body", b"")
                    if len(body) > self._policy.body_bytes:
                        return self._too_large()
                    if not message.get("more_body"):
                        return bytes(body)
        except TimeoutError:
            late = f"the body did not arrive in {self._policy.body_seconds:g} s"
            return _no(408, "limit", "body_too_slow", late, "send it again", connection="close")
        return None
