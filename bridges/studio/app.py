"""The server's application, with the page and the operations that only the page needs."""

from __future__ import annotations

import dataclasses
import secrets
from collections.abc import Sequence
from pathlib import Path

from fastapi import FastAPI
from starlette.responses import HTMLResponse, Response

from bridges.api import Operation, Session
from bridges.server import Policy, create_app
from bridges.studio.calls import Calls
from bridges.studio.documents import studio_ask
from bridges.studio.editing import Editing
from bridges.studio.files import Files
from bridges.studio.graphs import Graphs
from bridges.studio.tables import Tables, studio_change, studio_query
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


def create_studio(session: Session, policy: Policy | None = None, files: Sequence[Path] = ()) -> FastAPI:
    """The application on a session. The page may save to the rule files among `files`, which the caller then loads.

    The model calls that the ledger gains from now on count as live.
    """
    named = Files(files, session)
    tables, graphs, editing = Tables(), Graphs(), Editing(named)
    extra = [
        Operation(tables.studio_overview, read_only=True),
        Operation(tables.studio_beliefs, read_only=True),
        Operation(studio_query, read_only=True, cacheable=True),
        Operation(studio_change, destructive=True, uses_model=True),
        Operation(studio_log, read_only=True, cacheable=True),
        Operation(studio_revision, read_only=True, cacheable=True),
        Operation(graphs.studio_neighbours, read_only=True),
        Operation(graphs.studio_dependencies, read_only=True, cacheable=True),
        Operation(editing.studio_sources, read_only=True),
        Operation(editing.studio_source, read_only=True),
        Operation(editing.studio_check, read_only=True),
        Operation(editing.studio_save, destructive=True, uses_model=True),
        Operation(Calls(session, named).studio_calls, read_only=True),
        Operation(studio_ask, read_only=True, uses_model=True),
    ]
    # The page holds no belief, and asks for the token itself.
    app = create_app(session, dataclasses.replace(policy or Policy(), public=_PUBLIC.__contains__), extra=extra)
    app.get("/", include_in_schema=False)(_page)
    for name in _ASSETS:
        _add_asset(app, name)
    return app
