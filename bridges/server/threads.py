"""Blocking work, off the event loop."""

import math
from collections.abc import Callable
from typing import TypeVar

import anyio
import anyio.to_thread

T = TypeVar("T")


async def in_thread(work: Callable[..., T], *arguments: object) -> T:
    """The queue bounds the threads. With anyio's usual 40, that many slow requests would hold up the rest."""
    unbounded = anyio.CapacityLimiter(math.inf)
    return await anyio.to_thread.run_sync(work, *arguments, abandon_on_cancel=True, limiter=unbounded)
