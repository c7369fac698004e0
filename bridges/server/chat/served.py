"""The names that a client can give as `model`."""

from __future__ import annotations

from bridges.operations import Session
from bridges.server.chat.routing import Router
from bridges.server.chat.turn import ServedModel


def served_models(session: Session) -> dict[str, ServedModel]:
    """`turn.from_run` makes a served model of a blocking function."""
    return {
        "tenet": Router(session),
    }
