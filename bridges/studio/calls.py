"""The ledger's model calls, for reading."""

import functools
import json
import threading
from typing import Annotated, Literal

from pydantic import Field

from bridges.api.frame import Branch, Offset, Result, page
from bridges.api.session import Session
from bridges.models.chat import text_of
from bridges.server.chat.numeric import Numeric, read_asked
from bridges.studio.files import Files
from bridges.studio.searching import Search, containing
from engine.externals.calls import NOTE, Call
from engine.externals.unusable import failure_in
from engine.ledger import record
from engine.terms.values import read_value, write_prose

_CHAT = "llm.chat"


class Gate(Result):
    result: Literal["passed", "refused", "unchecked"]
    detail: str


class ModelCall(Result):
    number: int
    """Its place in the ledger's record."""
    name: str
    model: str
    prompt: str
    answer: str
    reply: str
    """The model's own words, before they were read as a type."""
    gate: Gate
    seconds: float
    prompt_tokens: int
    reply_tokens: int
    live: bool
    """Whether the model was called since the studio started. If not, the ledger or a rule file had the call."""
    in_use: bool
    """Whether beliefs of the branch rest on it now."""


class ModelCalls(Result):
    calls: list[ModelCall]
    """Newest first."""
    total: int
    offset: int


def _prose(term: str) -> str:
    return write_prose(read_value(term))


def _is_listed(call: Call) -> bool:
    return not call.name.startswith(NOTE) or bool(failure_in(call))


def _as_asked(call: Call) -> Call:
    return failed[0] if (failed := failure_in(call)) else call


def _prompt(call: Call) -> str:
    text = _prose(call.inputs[0]) if call.inputs else ""
    if call.name != _CHAT:
        return text
    return "\n\n".join(f"{message['role']}: {text_of(message)}" for message in json.loads(text)["messages"])


def _answer(call: Call) -> str:
    return call.reply if call.name == _CHAT else "\n".join(", ".join(map(_prose, row)) for row in call.rows)


class Calls:
    def __init__(self, session: Session, files: Files) -> None:
        self._files, self._numeric = files, Numeric()
        session.on_close(self._numeric.close)
        with session.ledger() as ledger:
            self._before = record.count(ledger.database)
        self._turn = threading.Lock()
        self._read = 0
        self._calls: list[tuple[int, Call]] = []
        self._gate = functools.lru_cache(1000)(self._judge)

    def _newest_first(self, session: Session) -> list[tuple[int, Call]]:
        with self._turn, session.ledger() as ledger:
            for number in range(self._read + 1, record.count(ledger.database) + 1):
                if (call := record.read(ledger.database, number)).model and _is_listed(call):
                    self._calls.append((number, call))
                self._read = number
            return self._calls[::-1]

    def _judge(self, call: Call) -> Gate:
        """The record keeps no verdict, so the numeric gates read the recorded reply again."""
        if failed := failure_in(call):
            return Gate(result="refused", detail=f"The call failed: {failed[1]}")
        if call.name == "llm.text":
            return Gate(result="unchecked", detail="Free text has no type to check.")
        if call.name != _CHAT:
            options = call.inputs[1] if call.name == "llm.enum" else ""
            return Gate(result="passed", detail=f"The reply has the type {call.name.removeprefix('llm.')}{options}.")
        asked = read_asked(json.loads(_prose(call.inputs[0]))["messages"])
        if not (asked and asked.is_quantity and (verdict := self._numeric.judge(asked, call.reply))):
            return Gate(result="unchecked", detail="The gates check a worked answer to a question for a quantity.")
        return Gate(result="passed" if verdict.passed else "refused", detail=str(verdict))

    def studio_calls(
        self,
        session: Session,
        search: Search = "",
        branch: Branch = None,
        limit: Annotated[int, Field(ge=0, le=100, description="The most calls.")] = 25,
        offset: Offset = 0,
        including: Annotated[int | None, Field(description="Give the page with this call, if there is one.")] = None,
    ) -> ModelCalls:
        """List the model calls in the ledger's record, of every branch."""
        calls = self._newest_first(session)
        if search.strip():
            found = containing(search)
            calls = [
                (n, call)
                for n, call in calls
                if found("\n".join((_prompt(call), _answer(call), call.reply, call.model)))
            ]
        offset = next((at - at % max(limit, 1) for at, (number, _) in enumerate(calls) if number == including), offset)
        with session.reading(branch) as graph:
            in_use = set(graph.answers())
        listed = [
            ModelCall(
                number=number,
                name=_as_asked(call).name,
                model=call.model,
                prompt=_prompt(_as_asked(call)),
                answer=_answer(_as_asked(call)),
                reply=call.reply,
                gate=self._gate(call),
                seconds=call.seconds,
                prompt_tokens=call.prompt_tokens,
                reply_tokens=call.reply_tokens,
                live=number > self._before and call not in self._files.recorded,
                in_use=call in in_use,
            )
            for number, call in page(calls, limit, offset)
        ]
        return ModelCalls(calls=listed, total=len(calls), offset=offset)
