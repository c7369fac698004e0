"""Listening on a port."""

from __future__ import annotations

import contextlib
import os
import signal
import socket
import threading
from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp

from bridges.server.policy import Policy
from engine.errors import InputError

_GRACE_SECONDS = 3
_IDLE_SECONDS = 75
"""Longer than clients keep an idle connection, or one of them would send on a connection that is being closed."""


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, TypeError, OverflowError) as error:
        number = getattr(error, "errno", None) or 0
        reason = os.strerror(number) if number > 0 else error
        hint = "choose another with --port or --host; port 0 takes a free one"
        raise InputError(f"cannot listen on {host}, port {port}: {reason}", hint=hint) from None
    # Accepted connections inherit this. Without it, a body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(app: ASGIApp, policy: Policy, port: int, announce: Callable[[str], object]) -> None:
    """Serve until Ctrl-C or SIGTERM. `announce` is given the URL as soon as a client can connect."""
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ws="none",
        timeout_keep_alive=_IDLE_SECONDS,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    with _listen(policy.host, port) as listener, contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            # uvicorn raises the signal again when it has stopped, and the caller still has a session to close.
            for each in (signal.SIGINT, signal.SIGTERM):
                stack.callback(signal.signal, each, signal.signal(each, signal.default_int_handler))
        with contextlib.suppress(KeyboardInterrupt):
            announce(f"http://{f'[{policy.host}]' if ':' in policy.host else policy.host}:{listener.getsockname()[1]}")
            uvicorn.Server(config).run([listener])
