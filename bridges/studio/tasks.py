"""The page names each request in a header, so that it can ask how far that has come, and cancel it."""

from typing import Annotated

from pydantic import Field
from starlette.types import ASGIApp, Receive, Scope, Send

from bridges.api.frame import Result
from bridges.api.session import Session
from bridges.server.errors import refuse
from engine.errors import InputError
from engine.interruption import Interrupted, Task

TaskName = Annotated[str, Field(max_length=100, description="The request's header `x-tenet-task`.")]


class CancelledError(InputError):
    status, code = 409, "cancelled"


class Progress(Result):
    running: bool
    calls_done: int = 0
    calls_total: int = 0
    """Of the batch of live calls that is under way."""


class Tasks:
    def __init__(self) -> None:
        self._running: dict[str, Task] = {}

    def around(self, app: ASGIApp) -> ASGIApp:
        async def tracked(scope: Scope, receive: Receive, send: Send) -> None:
            if not (name := dict(scope.get("headers", ())).get(b"x-tenet-task", b"").decode("latin-1")):
                return await app(scope, receive, send)
            task = self._running[name] = Task()
            try:
                with task.running():
                    await app(scope, receive, send)
            except Interrupted:
                await refuse(CancelledError("cancelled"))(scope, receive, send)
            finally:
                self._running.pop(name, None)

        return tracked

    def studio_progress(self, session: Session, task: TaskName) -> Progress:
        """Say how far a request has come."""
        if found := self._running.get(task):
            return Progress(running=True, calls_done=found.calls[0], calls_total=found.calls[1])
        return Progress(running=False)

    def studio_cancel(self, session: Session, task: TaskName) -> Progress:
        """Stop a request. Its own response says whether it stopped, or had come too far and was finished."""
        if found := self._running.get(task):
            found.interrupt()
        return self.studio_progress(session, task)
