"""A route for each operation: POST /api/NAME with a JSON object, and GET with a query string for a plain read."""

from collections.abc import Awaitable, Callable, Iterable
from typing import Annotated, Any

from cachetools import LRUCache
from fastapi import Body, FastAPI, Query, Response
from pydantic import BaseModel

from bridges.operations import Operation, Session
from bridges.server.errors import RESPONSES
from bridges.server.threads import in_thread

_CACHE_BYTES = 4 * 2**20
_ENTRY_BYTES = 1000
"""What an entry is charged for its key and its bookkeeping."""


class _Reads:
    """The responses to recent reads, until any process makes a revision. A hit needs no thread and no graph."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._newest = -1
        self._bodies: LRUCache[str, bytes] = LRUCache(_CACHE_BYTES, lambda body: len(body) + _ENTRY_BYTES)

    async def get(self, key: str, work: Callable[[], bytes]) -> bytes:
        if (newest := self._session.newest()) != self._newest:
            self._newest = newest
            self._bodies.clear()
        if (body := self._bodies.get(key)) is None:
            body = await in_thread(work)
            if newest == self._newest and len(key) < _ENTRY_BYTES and len(body) < _CACHE_BYTES // 4:
                self._bodies[key] = body
        return body


def _endpoint(operation: Operation, session: Session, reads: _Reads, place: Any) -> Callable[..., Awaitable[Response]]:
    async def endpoint(arguments: BaseModel) -> Response:
        def work() -> bytes:
            return operation.call(session, arguments).model_dump_json().encode()

        if operation.cacheable:
            body = await reads.get(f"{operation.name}{list(vars(arguments).values())}", work)
        else:
            body = await in_thread(work)
        return Response(body, media_type="application/json")

    endpoint.__annotations__["arguments"] = Annotated[operation.arguments, place]
    return endpoint


def _fits_a_query_string(operation: Operation) -> bool:
    schema = operation.arguments.model_json_schema()
    kinds = {each.get("type") for field in schema["properties"].values() for each in field.get("anyOf", [field])}
    return kinds <= {"string", "integer", "number", "boolean", "null"}


def add_operations(app: FastAPI, session: Session, operations: Iterable[Operation]) -> None:
    reads = _Reads(session)
    for operation in operations:
        places = {"POST": Body()}
        if operation.read_only and not operation.uses_model and _fits_a_query_string(operation):
            places["GET"] = Query()
        for method, place in places.items():
            app.add_api_route(
                f"/api/{operation.name}",
                _endpoint(operation, session, reads, place),
                methods=[method],
                name=operation.name,
                operation_id=operation.name if method == "POST" else f"get_{operation.name}",
                description=operation.description,
                response_model=operation.result,
                responses=RESPONSES,
                tags=[operation.function.__module__.rpartition(".")[2]],
            )
