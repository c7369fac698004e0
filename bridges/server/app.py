"""The application: its routes, behind the guard."""

from __future__ import annotations

from collections.abc import Iterable

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.routing import Route

from bridges.api import Operation, Refusal, Session, operations
from bridges.api.refusals import invalid
from bridges.server.changes import add_changes
from bridges.server.chat.endpoint import add_chat
from bridges.server.chat.served import served_models
from bridges.server.errors import not_json, refuse, respond
from bridges.server.guard import Guard
from bridges.server.health import add_health
from bridges.server.policy import Policy
from bridges.server.rest import add_operations
from engine.errors import EngineError

API_VERSION = "1"


def _way_to_a_route(request: Request, error: HTTPException) -> str:
    if allowed := (error.headers or {}).get("Allow"):
        return f"send it as {allowed}"
    path = request.scope["path"][:200].replace("-", "_")
    paths = [route.path for route in request.app.routes if isinstance(route, Route)]
    meant = [each for each in paths if each in (path, f"/api{path}", f"/v1{path}") and each != request.scope["path"]]
    return f"did you mean {meant[0]}?" if meant else "/openapi.json describes the routes"


async def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, EngineError):
        return refuse(error)
    if isinstance(error, RequestValidationError):
        if isinstance(error.body, bytes) or error.errors()[0]["type"] == "json_invalid":
            return refuse(not_json())
        return refuse(invalid([{**problem, "loc": problem["loc"][1:]} for problem in error.errors()]))
    if isinstance(error, HTTPException):
        refusal = Refusal(type="input", message=error.detail, hint=_way_to_a_route(request, error))
        return respond(error.status_code, refusal, error.headers)
    return respond(500, Refusal(type="internal", message="Tenet has a bug", hint="the server's log has the trace"))


def create_app(session: Session, policy: Policy | None = None, *, extra: Iterable[Operation] = ()) -> FastAPI:
    """The application on a session, which the caller closes. `extra` operations get routes like the rest.

    Routes and mounts that are added to it later are behind the same guard.
    """
    policy = policy or Policy()
    app = FastAPI(
        title="Tenet",
        version=API_VERSION,
        description="Typed facts and rules, with beliefs that follow their premises.",
        # Nothing leaves the machine: FastAPI's pages load scripts from other sites, and its telemetry exports.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers=dict.fromkeys((EngineError, RequestValidationError, HTTPException, Exception), _refusal),
    )
    add_operations(app, session, [*operations(), *extra], policy.queue)
    add_changes(app, session, policy.queue)
    add_chat(app, session, served_models(session))
    add_health(app, session)
    app.add_middleware(Guard, policy=policy)
    return app
