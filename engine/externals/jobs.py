"""One live call, of a function or of a model, from its inputs to its `Call`."""

from __future__ import annotations

import dataclasses
import time
from collections.abc import Sequence
from typing import NamedTuple

from engine.errors import UnusableReplyError
from engine.externals.calls import Call, Request
from engine.externals.model import Completion, Model, Question
from engine.externals.questions import read_question as read_question
from engine.externals.questions import rows_of
from engine.externals.record import call_of
from engine.externals.registry import External
from engine.terms.records import Unreadable
from engine.terms.values import Value, write_value

_FOR_ROWS = "make a column optional if the text may lack it, and an enum if it is a category; or "
ATTEMPTS = 3
"""How often a model is asked before an unreadable reply is a failure."""

FUNCTION_THREADS = 8
"""How many calls of one `concurrent` function run at once."""


class Lane(NamedTuple):
    """Jobs with equal lanes share `width` background threads."""

    owner: int
    width: int


class FunctionJob:
    def __init__(self, external: External, request: Request, values: Sequence[Value]) -> None:
        self._external = external
        self._request = request
        self._values = values
        self.lane = Lane(id(external), FUNCTION_THREADS) if external.concurrent else None

    def attempt(self) -> Call:
        external = self._external
        assert external.function
        started = time.perf_counter()
        rows = external.function(self._values)
        return Call(
            name=external.name,
            inputs=self._request.inputs,
            rows=rows,
            kind=external.kind,
            version=external.version,
            seconds=0 if external.builtin else round(time.perf_counter() - started, 6),
        )


class ModelJob:
    def __init__(self, external: External, request: Request, model: Model, question: Question) -> None:
        self.model = model
        self.lane = Lane(id(model), max(1, model.concurrency))
        self._question = question
        self.call = call_of(request, model, Completion(""), 0, version=external.version)
        """The last reply and the cost so far, with no answer."""

    def attempt(self) -> Call | None:
        """The finished call, with the cost of all attempts; None if the model should be asked again."""
        question, call = self._question, self.call
        started = time.perf_counter()
        completion = self.model.complete(question)
        tokens = call.prompt_tokens + completion.prompt_tokens, call.reply_tokens + completion.reply_tokens
        seconds = call.seconds + time.perf_counter() - started
        self.call = call_of(
            call.request, self.model, Completion(completion.text, *tokens), seconds, version=call.version
        )
        if completion.cut_off:
            raise UnusableReplyError(
                f"the reply of {call.model} was cut off at the token limit",
                hint="ask for less, or allow more with --max-tokens (in Python, `open_model(max_tokens=)`)",
            )
        try:
            rows = rows_of(call.name, question.read(completion.text))
        except Unreadable as error:
            reason = str(error)
        else:
            return dataclasses.replace(self.call, rows=tuple(tuple(map(write_value, row)) for row in rows))
        rejected, reasons = (*question.rejected, completion.text), (*question.reasons, reason)
        self._question = dataclasses.replace(question, rejected=rejected, reasons=reasons)
        if len(rejected) < ATTEMPTS:
            return None
        said = f"it last said {completion.text[:200]!r}"
        wanted, said = (
            ("usable reply", f"{reason}; {said}") if question.answer.name == "record" else (question.answer, said)
        )
        raise UnusableReplyError(
            f"{call.model} gave no {wanted} in {ATTEMPTS} attempts; {said}",
            hint=f"{_FOR_ROWS * (call.name == 'llm.extract')}reword the prompt, or use a stronger model",
        )


Job = FunctionJob | ModelJob
