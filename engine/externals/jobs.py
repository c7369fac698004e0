"""One live call, of a function or of a model, from its inputs to its `Call`."""

from __future__ import annotations

import dataclasses
import time
from collections.abc import Sequence
from typing import NamedTuple

from engine.errors import ExternalError, UnusableReplyError
from engine.externals.calls import Call, Request
from engine.externals.model import Completion, Model, Question
from engine.externals.record import call_of
from engine.externals.registry import External
from engine.terms.replies import read_reply
from engine.terms.schema import Type
from engine.terms.values import IDENTIFIER, Id, Value, write_value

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
        value = read_reply(completion.text, question.answer)
        if value is not None:
            return dataclasses.replace(self.call, rows=((write_value(value),),))
        self._question = dataclasses.replace(question, rejected=(*question.rejected, completion.text))
        if len(self._question.rejected) < ATTEMPTS:
            return None
        raise UnusableReplyError(
            f"{call.model} gave no {question.answer} in {ATTEMPTS} attempts; it last said {completion.text[:200]!r}",
            hint="reword the prompt, or use a stronger model",
        )


Job = FunctionJob | ModelJob


def _is_constant(value: Value) -> bool:
    return isinstance(value, Id) and bool(IDENTIFIER.fullmatch(value))


def read_question(external: External, values: Sequence[Value], seconds: float) -> tuple[str, Question]:
    """The role and the question in the inputs of a model atom."""
    answer = external.outputs[0]
    if external.name == "llm.enum":
        options = values[1] if isinstance(values[1], tuple) else (values[1],)
        if not options or not all(map(_is_constant, options)):
            raise ExternalError("its options are not a tuple of constants", hint="write them as (good,mixed,bad)")
        answer = Type("enum", tuple(dict.fromkeys(map(str, options))))
    given = values[external.required :]
    role = given[0] if given else Id("default")
    sample = given[1] if len(given) > 1 else 0
    if isinstance(role, tuple) and len(role) == 2:
        role = role[0]  # The scope beside it only keeps this request apart from others with the same prompt.
    if not _is_constant(role):
        raise ExternalError("its role is not a constant", hint="write a role without quotes, such as judge")
    # Back ends take a 32-bit seed.
    if not isinstance(sample, int) or not 0 <= sample < 2**31:
        raise ExternalError(f"its sample index is not from 0 to {2**31 - 1}")
    return str(role), Question(prompt=str(values[0]), answer=answer, sample=sample, seconds=seconds)
