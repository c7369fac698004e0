"""The host of the `routing` pack, served as the model `tenet`. It carries out the steps that the rules choose."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import AsyncGenerator, Collection, Iterator

from bridges.api import Session
from bridges.models.chat import ModelError, Piece, chat, has_media, joined
from bridges.server.chat import record
from bridges.server.chat.numeric import Asked, Numeric, read_asked, steering
from bridges.server.chat.turn import Turn, no_model, with_system_text
from bridges.server.threads import in_thread
from engine import Atom, Call, EngineError, Graph, Id
from engine.packs import load_pack

_ROLES = {"model": "default", "large": "large"}
_REQUEST = Id("request")


def _fact(name: str, *values: str) -> Atom:
    return Atom(name, _REQUEST, *map(Id, values))


def _opening_facts(turn: Turn, asked: Asked | None) -> Iterator[Atom]:
    request = turn.request
    traits = {
        "question": asked,
        "document": asked and asked.document,
        "instructions": asked and asked.instructed,
        "quantity": asked and asked.is_quantity,
        "fixed_sampling": request.temperature == 0 or request.seed is not None,
        "tools": request.tools and request.tool_choice != "none",
        "format": request.has_format,
        "media": has_media(turn.body["messages"]),
        "premises": request.premises,
    }
    yield _fact("route_request")
    yield from (_fact("route_has", trait) for trait, held in traits.items() if held)
    yield from (_fact("route_tier", tier) for tier, role in _ROLES.items() if role in turn.session.models)
    if turn.session.replay:
        yield _fact("route_replay")


class Router:
    def __init__(self, session: Session) -> None:
        self.numeric = Numeric()
        self._graph = Graph()
        self._loading = threading.Lock()
        self._loaded = False
        session.on_close(self.numeric.close)
        session.on_close(self._graph.close)

    def consequences(self, facts: Collection[Atom]) -> list[Atom]:
        """Every request is tried on the same graph under the same name, and leaves nothing behind."""
        with self._loading:
            if not self._loaded:
                load_pack(self._graph, "routing")
                self._loaded = True
        return self._graph.what_if(tell=facts).added

    def __call__(self, turn: Turn) -> AsyncGenerator[Piece]:
        return _Route(self, turn).follow()


class _Route:
    def __init__(self, router: Router, turn: Turn) -> None:
        self._router, self._turn = router, turn
        self._models = {tier: turn.session.models[role] for tier, role in _ROLES.items() if role in turn.session.models}
        self._facts: set[Atom] = set()
        self._asked: Asked | None = None
        self._steering = ""
        self._replies: dict[str, list[Piece]] = {}
        self._streamed = False
        self._calls: list[Call] = []

    async def follow(self) -> AsyncGenerator[Piece]:
        turn = self._turn
        self._asked = await in_thread(read_asked, turn.body["messages"])
        self._facts.update(_opening_facts(turn, self._asked))
        while True:
            known, believed = len(self._facts), await in_thread(self._router.consequences, self._facts)
            step = next((atom.args[1] for atom in believed if atom.name == "route_next"), None)
            steered = _fact("route_steered") in believed
            body = with_system_text(turn.body, self._steering) if steered else turn.body
            match (step.name, *step.args) if isinstance(step, Atom) else (step,):
                case ["ask_stock"]:
                    await in_thread(self._ask_stock)
                case ["look_up", tier]:
                    if found := await in_thread(record.find, turn.session, self._models[tier], body):
                        self._replies[tier] = found
                    self._facts.add(_fact("route_record", tier, "found" if found else "missing"))
                case ["call", tier]:
                    self._streamed = _fact("route_held", tier) not in believed
                    async with contextlib.aclosing(self._call(tier, body)) as pieces:
                        async for piece in pieces:
                            if self._streamed:
                                yield piece
                case ["check", tier]:
                    await in_thread(self._check, tier)
                case ["answer", source]:
                    for piece in await self._conclude(source):
                        yield piece
                    return
                case ["refuse", "no_model"]:
                    raise no_model()
                case ["refuse", "not_recorded"]:
                    message = "this request has no recorded answer, and a replay makes no live call"
                    raise ModelError(message, 424, "not_recorded", "run the server without --replay")
            if len(self._facts) == known:
                raise EngineError("the routing rules give no next step for this request", hint="see rules/routing")

    def _ask_stock(self) -> None:
        answer = self._asked and self._router.numeric.ask(self._asked.question, self._asked.document)
        if not answer or not answer.derivation:
            self._facts.add(_fact("route_stock", "silent"))
            return
        self._facts.add(_fact("route_stock", "decided" if answer.decided else "proposed"))
        self._steering = steering(answer)
        if answer.decided:
            self._replies["stock"] = [Piece({"content": str(answer)}), Piece({}, "stop")]
            self._turn.details["stock"] = answer.to_dict()

    async def _call(self, tier: str, body: dict[str, object]) -> AsyncGenerator[Piece]:
        """All pieces but the last, which waits until the reply is checked and recorded."""
        turn, model, started = self._turn, self._models[tier], time.perf_counter()
        turn.served_from, turn.calls = str(tier), turn.calls + 1
        sent = {**body, "stream": True} if turn.request.stream else body
        reply = self._replies[tier] = []
        try:
            async with contextlib.aclosing(chat(model, sent, turn.session.limits.call_seconds)) as pieces:
                async for piece in pieces:
                    reply.append(piece)
                    if not piece.finish:
                        yield piece
        except ModelError as error:
            failure = record.as_failure(model, body, error, time.perf_counter() - started)
            await in_thread(record.keep, turn.session, [failure])
            raise
        repeatable = _fact("route_record", tier, "missing") in self._facts
        if reply[-1].finish != "content_filter":
            self._calls.append(record.as_call(model, body, reply, time.perf_counter() - started, repeatable))
        self._facts.add(_fact("route_called", tier))

    def _check(self, tier: str) -> None:
        verdict = self._asked and self._router.numeric.judge(
            self._asked, joined(self._replies[tier]).get("content", "")
        )
        self._facts.add(
            _fact("route_gates", tier, "unread" if not verdict else "passed" if verdict.passed else "refused")
        )
        if verdict:
            said = {"passed": verdict.passed, "refusals": verdict.refusals}
            self._turn.details.setdefault("gates", {})[str(tier)] = said

    async def _conclude(self, source: str) -> list[Piece]:
        """Replies are recorded only now, so that a request that failed or was abandoned leaves none."""
        turn, (*pieces, last) = self._turn, self._replies[source]
        if self._calls:
            await in_thread(record.keep, turn.session, self._calls)
        turn.served_from = "record" if _fact("route_record", source, "found") in self._facts else str(source)
        ends = [reply[-1] for reply in self._replies.values()]
        last = Piece({}, last.finish, sum(end.prompt_tokens for end in ends), sum(end.reply_tokens for end in ends))
        return [last] if self._streamed else [*pieces, last]
