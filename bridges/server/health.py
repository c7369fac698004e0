"""GET /health: whether the ledger, the solver and the models work, and what to do if not."""

import os
import time
from collections.abc import Callable
from typing import Literal

import anyio
from fastapi import FastAPI, Response
from pydantic import computed_field

from bridges.api import Result, Session
from bridges.server import outcome_clock
from bridges.server.errors import RESPONSES
from bridges.server.threads import in_thread
from engine import EngineError, Graph, Limits
from engine.errors import Source

Status = Literal["green", "yellow", "red"]


class Check(Result):
    status: Status
    detail: str
    remedy: str | None = None
    """What to do, unless the status is green."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return self.status != "red"


class Health(Result):
    ok: bool
    """False if the status is red."""
    status: Status
    """The worst of the checks."""
    checks: dict[str, Check]


Checker = Callable[[Session], Check | None]
"""None leaves the check out. An `EngineError` makes it red, with the hint as the remedy."""


def _ledger(session: Session) -> Check:
    with session.ledger() as ledger:
        head = ledger.head(session.branch)
    if not os.access(session.path, os.W_OK):
        return Check(status="yellow", detail="it is read-only", remedy="make the file and its folder writable")
    kept = "; it is temporary, as no --db was given" if session.temporary else ""
    return Check(status="green", detail=f"{session.branch} is at revision {head}{kept}")


def _solver(graph: Graph) -> Check:
    remedy = "check the free memory, and install clingo again: pip install --force-reinstall clingo"
    try:
        # A choice, since a plain query is answered without clingo.
        solution = graph.solve(Source("health.lp", "1 { x(1..3) } 1. :- x(X), X * X != 4."), models=0)
    except (EngineError, OSError) as error:
        return Check(status="red", detail=getattr(error, "message", str(error)), remedy=remedy)
    if solution.error:
        return Check(status="red", detail=solution.error.message, remedy=remedy)
    if solution.models != [["x(2)"]]:
        return Check(status="red", detail="clingo gives a wrong answer", remedy=remedy)
    return Check(status="green", detail="clingo answers")


def _model(session: Session) -> Check:
    if "default" not in session.models:
        remedy = "start the server with --llm SPEC, or name `default` under [models] in tenet.toml"
        return Check(status="yellow", detail="no model is named; the ledger and the stock work", remedy=remedy)
    for model in [] if session.replay else {id(model): model for model in session.models.values()}.values():
        if check := getattr(model, "check", None):
            check()
    return Check(status="green", detail=", ".join(f"{role}: {model.name}" for role, model in session.models.items()))


def _outcome_clock(session: Session) -> Check:
    detail, remedy = outcome_clock.examine(session)
    return Check(status="yellow" if remedy else "green", detail=detail, remedy=remedy)


def _checkers(session: Session) -> dict[str, Checker]:
    probe = Graph(limits=Limits(seconds=10))
    session.on_close(probe.close)
    return {
        "ledger": _ledger,
        "solver": lambda _: _solver(probe),
        "model": _model,
        "outcome_clock": _outcome_clock,
    }


def _examine(session: Session, checkers: dict[str, Checker]) -> Health:
    checks = {}
    for name, checker in checkers.items():
        try:
            check = checker(session)
        except EngineError as error:
            check = Check(status="red", detail=error.message, remedy=error.hint or "mend that, and restart the server")
        if check:
            checks[name] = check
    found = {check.status for check in checks.values()}
    status: Status = "red" if "red" in found else "yellow" if "yellow" in found else "green"
    return Health(ok=status != "red", status=status, checks=checks)


def add_health(app: FastAPI, session: Session) -> None:
    checkers, turn = _checkers(session), anyio.Lock()
    last: tuple[float, Health] | None = None

    @app.get(
        "/health",
        operation_id="health",
        tags=["health"],
        responses={503: {"model": Health, "description": "A check is red."}, **RESPONSES},
    )
    async def health(response: Response) -> Health:
        """Check the ledger, the solver and the models. No model is called."""
        nonlocal last
        arrived = time.perf_counter()
        async with turn:
            # Clients that waited through one examination share the next.
            if not last or last[0] < arrived:
                last = time.perf_counter(), await in_thread(_examine, session, checkers)
            found = last[1]
        response.status_code = 200 if found.ok else 503
        return found
