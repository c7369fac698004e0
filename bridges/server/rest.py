"""A route for each operation: POST /api/NAME with a JSON object, and GET with a query string for a plain read."""

import asyncio
import codecs
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any

from cachetools import LRUCache
from fastapi import Body, FastAPI, Query, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError, create_model

from bridges.api import Operation, Session
from bridges.api.refusals import invalid
from bridges.server.errors import RESPONSES, not_json
from bridges.server.threads import in_thread

_CACHE_BYTES = 4 * 2**20
_ENTRY_BYTES = 1000
"""What an entry is charged for its key and its bookkeeping."""


class _Reads:
    """The responses to recent reads, until any process makes a revision. A hit needs no thread and no graph."""

    def __init__(self, session: Session, queue: int) -> None:
        self._session = session
        # Quicker to reach than `in_thread`. The process waits for these at its exit, but a read calls no model.
        self._threads = ThreadPoolExecutor(queue)
        session.on_close(lambda: self._threads.shutdown(wait=False))
        self._newest = -1
        self._bodies: LRUCache[str, bytes] = LRUCache(_CACHE_BYTES, lambda body: len(body) + _ENTRY_BYTES)

    async def get(self, key: str, work: Callable[[], bytes]) -> bytes:
        if (newest := self._session.newest()) != self._newest:
            self._newest = newest
            self._bodies.clear()
        if (body := self._bodies.get(key)) is None:
            body = await asyncio.get_running_loop().run_in_executor(self._threads, work)
            if newest == self._newest and len(key) < _ENTRY_BYTES and len(body) < _CACHE_BYTES // 4:
                self._bodies[key] = body
        return body


class _DirectRoute(APIRoute):
    """Gives the endpoint the request itself, since FastAPI takes longer over the arguments than a read takes."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        return self.endpoint


async def _read_arguments(model: type[BaseModel], request: Request) -> BaseModel:
    try:
        if request.method == "GET":
            return model.model_validate(dict(request.query_params))
        body = await request.body()
        if body and request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            raise not_json()
        return model.model_validate_json(body.removeprefix(codecs.BOM_UTF8) or b"{}")
    except ValidationError as error:
        raise invalid(error.errors(), model) from None


def _endpoint(operation: Operation, session: Session, reads: _Reads, takes: Any) -> Callable[..., Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        arguments = await _read_arguments(operation.arguments, request)

        def work() -> bytes:
            return operation.call(session, arguments).model_dump_json().encode()

        if operation.cacheable:
            body = await reads.get(f"{operation.name}{list(vars(arguments).values())}", work)
        else:
            body = await in_thread(work)
        return Response(body, media_type="application/json")

    # What OpenAPI is written from.
    endpoint.__annotations__["request"] = takes
    return endpoint


def _query_string(operation: Operation) -> type[BaseModel] | None:
    """The arguments that fit a query string, unless it cannot hold one that is required."""
    schema, fields = operation.arguments.model_json_schema(by_alias=False), operation.arguments.model_fields
    plain: dict[str, Any] = {
        name: (fields[name].annotation, fields[name])
        for name, field in schema["properties"].items()
        if {each.get("type") for each in field.get("anyOf", [field])} & {"string", "integer", "number", "boolean"}
    }
    if len(plain) == len(fields):
        return operation.arguments
    if not plain.keys() >= set(schema.get("required", ())):
        return None
    return create_model(operation.arguments.__name__, __config__=operation.arguments.model_config, **plain)


def add_operations(app: FastAPI, session: Session, operations: Iterable[Operation], queue: int) -> None:
    reads = _Reads(session, queue)
    # Routes are tried in order, so the reads come first.
    for operation in sorted(operations, key=lambda each: not each.cacheable):
        methods: dict[str, Any] = {"POST": Annotated[operation.arguments, Body()]}
        if operation.read_only and not operation.uses_model and (plain := _query_string(operation)):
            methods["GET"] = Annotated[plain, Query()]
        for method, takes in methods.items():
            app.router.add_api_route(
                f"/api/{operation.name}",
                _endpoint(operation, session, reads, takes),
                route_class_override=_DirectRoute,
                methods=[method],
                name=operation.name,
                operation_id=operation.name if method == "POST" else f"get_{operation.name}",
                description=operation.description,
                response_model=operation.result,
                responses=RESPONSES,
                tags=[operation.function.__module__.rpartition(".")[2]],
            )
