"""The server's application, with the page and the operations that only the page needs."""

from __future__ import annotations

import dataclasses
import secrets
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from starlette.middleware import Middleware
from starlette.responses import HTMLResponse, Response

from bridges.api import Operation, Session
from bridges.server import Policy, create_app
from bridges.studio import assisting, data, documents, grid, sittings, tables
from bridges.studio.calls import Calls
from bridges.studio.editing import Editing
from bridges.studio.files import Files
from bridges.studio.graphs import Graphs
from bridges.studio.merging import studio_merge
from bridges.studio.tasks import Tasks
from bridges.studio.timeline import studio_log, studio_revision

_STATIC = Path(__file__).with_name("static")
# Named here, since Windows takes the type of a suffix from its registry.
_ASSETS = {
    "app.js": "text/javascript",
    "app.css": "text/css",
    "icon.svg": "image/svg+xml",
    "vendor/libraries.js": "text/javascript",
    "vendor/LICENSES.txt": "text/plain",
}
_PUBLIC = {"/", *(f"/static/{name}" for name in _ASSETS)}
_CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)


def _page() -> Response:
    nonce = secrets.token_urlsafe(16)  # For the styles that the editor makes.
    headers = {
        "content-security-policy": _CONTENT_POLICY.format(nonce=nonce),
        "referrer-policy": "no-referrer",
        "cache-control": "no-store",
    }
    return HTMLResponse((_STATIC / "index.html").read_text("utf-8").replace("{nonce}", nonce), headers=headers)


def _add_asset(app: FastAPI, name: str) -> None:
    @app.get(f"/static/{name}", include_in_schema=False)
    def asset() -> Response:
        return Response((_STATIC / name).read_bytes(), headers={"cache-control": "no-cache"}, media_type=_ASSETS[name])


def _operations(functions: Iterable[Any], **traits: bool) -> list[Operation]:
    return [Operation(function, **traits) for function in functions]


def create_studio(session: Session, policy: Policy | None = None, files: Sequence[Path] = ()) -> FastAPI:
    """The application on a session. The page may save to the rule files among `files`, which the caller then loads.

    The model calls that the ledger gains from now on count as live.
    """
    named, policy = Files(files, session), policy or Policy()
    listing, graphs, editing, tasks = tables.Tables(policy.body_bytes), Graphs(), Editing(named), Tasks()
    reads = [
        listing.studio_overview,
        tables.studio_export_query,
        listing.studio_beliefs,
        grid.studio_export,
        graphs.studio_neighbours,
        editing.studio_sources,
        editing.studio_source,
        editing.studio_check,
        assisting.studio_complete,
        assisting.studio_hover,
        assisting.studio_format,
        data.studio_infer,
        documents.studio_decode,
        sittings.studio_given,
        tasks.studio_progress,
        Calls(session, named).studio_calls,
    ]
    cached = [tables.studio_query, studio_log, studio_revision, graphs.studio_dependencies]
    trials = [documents.studio_ask, data.studio_try_data, editing.studio_impact, editing.studio_export_impact]
    changes = [
        tables.studio_change,
        tables.studio_correct,
        editing.studio_save,
        data.studio_load_data,
        studio_merge,
        sittings.studio_resume,
    ]
    extra = [
        *_operations(reads, read_only=True),
        *_operations(cached, read_only=True, cacheable=True),
        *_operations(trials, read_only=True, uses_model=True),
        *_operations(changes, destructive=True, uses_model=True),
        Operation(tasks.studio_cancel),
    ]
    # The page holds no belief, and asks for the token itself.
    app = create_app(session, dataclasses.replace(policy, public=_PUBLIC.__contains__), extra=extra)
    app.user_middleware.append(Middleware(tasks.around))  # Last, and so behind the guard.
    app.get("/", include_in_schema=False)(_page)
    for name in _ASSETS:
        _add_asset(app, name)
    return app
