"""GET /api/changes: the revisions of a branch as server-sent events, whichever process makes them."""

import math
import time
from collections.abc import AsyncIterator
from typing import Annotated

import anyio
from fastapi import FastAPI, Header, Query
from sse_starlette import EventSourceResponse, ServerSentEvent

from bridges.api import BusyError, Refusal, Session
from bridges.api.frame import PAGE
from bridges.api.results import Changed
from bridges.server.errors import RESPONSES, Refused
from bridges.server.threads import in_thread
from engine.errors import EngineError, InputError
from engine.history.branch import change_of

_POLL_SECONDS = 0.05
_SEND_SECONDS = 30
_BATCH = 100


def _numbers(session: Session, after: int, head: int) -> list[int]:
    """Oldest first. Numbers count across branches, so `after` need not be on this one."""
    numbers = []
    with session.ledger() as ledger:
        for revision in ledger.history(head):
            if revision.number <= after:
                break
            numbers.append(revision.number)
    return numbers[::-1]


def _events(session: Session, numbers: list[int], limit: int) -> list[ServerSentEvent]:
    with session.ledger() as ledger:
        changes = (Changed.of(change_of(ledger.revision(number), ledger), limit) for number in numbers)
        return [ServerSentEvent(change.model_dump_json(), id=str(change.revision)) for change in changes]


async def _follow(
    session: Session, branch: str | None, after: int, limit: int, seconds: float
) -> AsyncIterator[ServerSentEvent]:
    deadline = time.monotonic() + seconds
    try:
        while True:
            if (head := session.head(branch)) > after:
                numbers, after = await in_thread(_numbers, session, after, head), head
                for start in range(0, len(numbers), _BATCH):
                    for event in await in_thread(_events, session, numbers[start : start + _BATCH], limit):
                        yield event
            if time.monotonic() >= deadline:
                return
            await anyio.sleep(_POLL_SECONDS)
    except EngineError as error:
        yield ServerSentEvent(Refused(error=Refusal.of(error)).model_dump_json(), event="error")


def add_changes(app: FastAPI, session: Session, most: int) -> None:
    listeners: set[object] = set()

    async def counted(events: AsyncIterator[ServerSentEvent]) -> AsyncIterator[ServerSentEvent]:
        listeners.add(events)
        try:
            yield ServerSentEvent(comment="listening")
            async for event in events:
                yield event
        finally:
            listeners.discard(events)

    @app.get(
        "/api/changes",
        operation_id="changes",
        tags=["history"],
        response_class=EventSourceResponse,
        status_code=200,
        responses={200: {"content": {"text/event-stream": {}}}, **RESPONSES},
    )
    async def changes(
        after: Annotated[int | None, Query(ge=0, description="Start after this revision; by default, now.")] = None,
        branch: Annotated[str | None, Query(max_length=200, description="By default, the one being served.")] = None,
        limit: Annotated[int, Query(ge=0, le=10_000, description="The most items in each list of an event.")] = PAGE,
        seconds: Annotated[float | None, Query(ge=0, description="End after this long; by default, never.")] = None,
        last_event_id: Annotated[int | None, Header(ge=0, description="Resume after this revision.")] = None,
    ) -> EventSourceResponse:
        """Follow a branch. Each event's id is a revision, and its data is that change, as `tell` returns it."""
        if len(listeners) >= most:
            raise BusyError(f"{most} clients follow the changes already", hint="start the server with a longer --queue")
        start = next(each for each in (last_event_id, after, session.head(branch)) if each is not None)
        if start > session.newest():
            raise InputError(f"there is no revision {start}", hint=f"the newest is {session.newest()}")
        events = _follow(session, branch, start, limit, math.inf if seconds is None else seconds)
        return EventSourceResponse(counted(events), sep="\n", send_timeout=_SEND_SECONDS)
