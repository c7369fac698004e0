"""The process under test: the application of `tenet serve`, and beside it a bare FastAPI with one empty route."""

from __future__ import annotations

import sys
from collections.abc import Mapping

from fastapi import FastAPI
from starlette.types import Receive, Scope, Send

from bridges.api import Session
from bridges.server import Policy, create_app, run
from engine import Completion, Question


class Echo:
    """A model that costs nothing, so that the server alone is measured."""

    name, concurrency = "echo", 1

    @property
    def settings(self) -> Mapping[str, object]:
        return {}

    def complete(self, question: Question, /) -> Completion:
        return Completion(question.prompt)


def main(db: str) -> None:
    bare = FastAPI()

    @bare.get("/empty")
    async def empty() -> None:
        return None

    with Session(db, models={"default": Echo()}) as session:
        tenet = create_app(session)

        async def both(scope: Scope, receive: Receive, send: Send) -> None:
            await (bare if scope.get("path") == "/empty" else tenet)(scope, receive, send)

        run(both, Policy(), 0, lambda url: print(url.rpartition(":")[2], flush=True))


if __name__ == "__main__":
    main(sys.argv[1])
