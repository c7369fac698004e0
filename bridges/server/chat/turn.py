"""One completion under way, and what a served model is."""

from __future__ import annotations

import json
import threading
from collections.abc import AsyncGenerator, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from bridges.api import Session
from bridges.models.chat import Json, ModelError, Piece, as_model_error, require_text, too_late, transcript
from bridges.server.chat.wire import ChatRequest
from bridges.server.threads import in_thread
from engine import Completion, ExternalError, InputError, Model, Question
from engine.history.queries import as_facts

_MOST_BELIEFS = 500


@dataclass
class Turn:
    """A served model sets `served_from`, `calls` and `revision`, which become headers, before its first piece."""

    session: Session
    request: ChatRequest
    body: Json
    """The request for a model, with the beliefs that match its premises."""
    revision: int
    served_from: str = ""
    calls: int = 0
    details: dict[str, Any] = field(default_factory=dict)
    """For the response's field `tenet`."""
    ended: threading.Event = field(default_factory=threading.Event)
    """Set when the client has its answer, or has left."""

    @classmethod
    async def begin(cls, session: Session, request: ChatRequest) -> Turn:
        turn = cls(session, request, request.body(), session.head())
        if request.premises:
            await in_thread(turn._rest_on, request.premises)
        return turn

    def _rest_on(self, premises: Sequence[str]) -> None:
        """The beliefs become part of the request, so that a recorded reply is found only while they hold."""
        lines, beliefs = ["Rest your answer on what is known now:"], list[str]()
        with self.session.reading() as graph:
            self.revision = graph.revision
            for pattern in premises:
                found = list(map(str, as_facts(pattern, graph.query, graph.relations, "match")[0]))
                beliefs += found
                if len(beliefs) > _MOST_BELIEFS:
                    raise InputError(f"the premises match more than {_MOST_BELIEFS} beliefs", hint="narrow them")
                lines += [f"What matches {pattern}:", *found] if found else [f"Nothing matches {pattern}."]
        self.details["premises"] = beliefs
        self.body = with_system_text(self.body, "\n".join(lines))

    @property
    def transcript(self) -> str:
        """The whole conversation, as one task."""
        return transcript(self.body["messages"])


ServedModel = Callable[[Turn], AsyncGenerator[Piece]]
"""It is cancelled if the client leaves, and refuses by raising an `EngineError`."""


def with_system_text(body: Json, text: str) -> Json:
    """Many chat templates take only one system message, and only at the start."""
    first, *rest = messages = body["messages"]
    if first["role"] not in ("system", "developer"):
        return {**body, "messages": [{"role": "system", "content": text}, *messages]}
    said = first["content"]
    content = f"{said}\n\n{text}" if isinstance(said, str) else [*said, {"type": "text", "text": text}]
    return {**body, "messages": [{**first, "content": content}, *rest]}


def no_model() -> ModelError:
    hint = "start the server with --llm SPEC; without one, it answers only what the stock decides from a document"
    return ModelError("this request needs a model, and none is named", 424, "no_model", hint)


class _Watched:
    """A model whose calls are counted, and fail once the client has left, so that none of them is recorded."""

    def __init__(self, model: Model, ended: threading.Event) -> None:
        self.name, self.settings, self.concurrency = model.name, model.settings, model.concurrency
        self.load = getattr(model, "load", lambda: None)
        self.max_tokens_chosen = getattr(model, "max_tokens_chosen", False)
        self.replies: list[Completion] = []
        self.failures: list[ModelError] = []
        self.started: list[Question] = []
        self._model, self._ended = model, ended

    def complete(self, question: Question, /) -> Completion:
        return self._watch(question, self._model.complete)

    def complete_with(self, question: Question, temperature: float, max_tokens: int) -> Completion:
        if not (tuned := getattr(self._model, "complete_with", None)):
            return self.complete(question)
        return self._watch(question, lambda asked: tuned(asked, temperature, max_tokens))

    def _watch(self, question: Question, complete: Callable[[Question], Completion]) -> Completion:
        self.started.append(question)
        try:
            reply = None if self._ended.is_set() else complete(question)
        except Exception as error:
            self.failures.append(as_model_error(self.name, error))
            raise
        if reply is None or self._ended.is_set():
            raise ExternalError("the client has left")
        self.replies.append(reply)
        return reply

    def problems(self) -> list[ModelError]:
        """Once the run has ended, a call that is still under way is one that it gave up on."""
        return self.failures + [too_late(self.name)] * (len(self.started) - len(self.replies) - len(self.failures))


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What a run came to."""

    text: str
    revision: int
    answered: bool = True
    """False if the text only says why there is no answer. If a call failed, the client gets that error instead."""
    details: dict[str, Any] = field(default_factory=dict)


def from_run(source: str, run: Callable[[Turn, dict[str, Model]], Outcome]) -> ServedModel:
    """Serve a blocking function, whose answer comes whole. It must use the models that it is given.

    `source` is the header x-tenet-served-from, unless the run made no live call.
    """

    async def served(turn: Turn) -> AsyncGenerator[Piece]:
        request, session = turn.request, turn.session
        if (request.tools and request.tool_choice != "none") or request.has_format:
            hint = "leave out `tools` and `response_format`, or use the model `tenet`"
            raise InputError(f"{request.model} answers in plain text", hint=hint)
        require_text(request.model, turn.body["messages"])
        watched = {id(model): _Watched(model, turn.ended) for model in session.models.values()}
        outcome = None
        try:
            outcome = await in_thread(run, turn, {role: watched[id(model)] for role, model in session.models.items()})
        except ExternalError:
            if not session.models:
                raise no_model() from None
            if not any(each.problems() for each in watched.values()):
                raise
        failures = [failure for each in watched.values() for failure in each.problems()]
        if not outcome or (failures and not outcome.answered):
            raise failures[0]
        replies = [reply for each in watched.values() for reply in each.replies]
        turn.calls, turn.revision = len(replies) + len(failures), outcome.revision
        turn.served_from = source if turn.calls else "record"
        turn.details |= json.loads(json.dumps(outcome.details, default=str))
        yield Piece({"content": outcome.text})
        yield Piece({}, "stop", sum(r.prompt_tokens for r in replies), sum(r.reply_tokens for r in replies))

    return served
