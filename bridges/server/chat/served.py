"""The names that a client can give as `model`."""

from __future__ import annotations

import functools

from bridges.api import Session
from bridges.server.chat.consensus import consensus
from bridges.server.chat.routing import Router
from bridges.server.chat.turn import Outcome, ServedModel, Turn, from_run
from engine import Model
from engine.reasoning import strategies


def _reason(strategy: str, turn: Turn, models: dict[str, Model]) -> Outcome:
    with turn.session.scratch("reason", models=models) as graph:
        result = strategies.reason(graph, turn.transcript, strategy)
        details = {"branch": graph.branch, "run": result.run, "decided": result.decided, "reason": result.reason}
    text = f"UNDECIDED: {result.reason}" if result.answer is None else result.answer
    return Outcome(text=text, revision=result.revision, answered=result.decided, details=details)


def served_models(session: Session) -> dict[str, ServedModel]:
    """`turn.from_run` makes a served model of a blocking function."""
    return {
        "tenet": Router(session),
        "tenet/consensus": consensus(session),
        **{f"tenet/{name}": from_run("strategy", functools.partial(_reason, name)) for name in strategies.names()},
    }
