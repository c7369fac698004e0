"""What the engine needs from a language model, and a scripted one for tests."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from engine.errors import ExternalError
from engine.terms.records import Record, Unreadable, form_of, object_schema
from engine.terms.replies import read_reply
from engine.terms.schema import Type
from engine.terms.values import Value

_QUOTED_LENGTH = 200


@dataclass(frozen=True, kw_only=True)
class Question:
    """One attempt at a model call. A back end sends `message` and constrains the reply to `schema`."""

    prompt: str
    """The prompt as the rule wrote it."""
    answer: Type | Record
    sample: int = 0
    """0 asks for greedy decoding. Any other sample is drawn at random, with this number as the seed."""
    seconds: float = 300
    """How long the engine waits for the reply."""
    rejected: tuple[str, ...] = ()
    """The replies to earlier attempts, which could not be read as the type."""
    reasons: tuple[str, ...] = ()
    """What was wrong with each."""

    @property
    def schema(self) -> dict[str, Any] | None:
        """The JSON schema of the reply; None for free text. It is an object, as some servers accept nothing else."""
        if isinstance(self.answer, Record):
            return self.answer.schema
        if self.answer.name == "text":
            return None
        return object_schema({"answer": form_of(self.answer)[1]})

    @property
    def message(self) -> str:
        """The prompt, then the form of the answer. Each retry differs, or greedy decoding would repeat itself."""
        parts = [self.prompt]
        for reply, reason in itertools.zip_longest(self.rejected, self.reasons):
            parts.append(
                f"This reply could not be used: {reply[:_QUOTED_LENGTH]!r}" + f"\nWhy: {reason}." * bool(reason)
            )
        if isinstance(self.answer, Record):
            parts.append(f"Reply only with JSON on one line, of the form {self.answer.words}")
        elif self.answer.name != "text":
            words = form_of(self.answer)[0]
            parts.append(f'Reply only with JSON of the form {{"answer": ...}}, where the answer is {words}.')
        return "\n\n".join(parts)

    def read(self, reply: str) -> Value:
        """The value that a reply spells. Raises `Unreadable`."""
        if isinstance(self.answer, Record):
            return self.answer.read_reply(reply)
        if (value := read_reply(reply, self.answer)) is None:
            raise Unreadable(f"it is not {'a text' if self.answer.name == 'text' else form_of(self.answer)[0]}")
        return value


@dataclass(frozen=True)
class Completion:
    """A model's reply."""

    text: str
    prompt_tokens: int = 0
    reply_tokens: int = 0
    cut_off: bool = False
    """Whether a token limit ended the reply."""
    reasoned: bool = field(default=False, compare=False)
    """Whether tokens went on reasoning that is not in `text`."""


class Model(Protocol):
    """A language model.

    It may also have a method `load()` for slow preparation such as a download. The engine calls that on its own
    thread, without a time limit, before each batch of live calls.
    """

    @property
    def name(self) -> str:
        """Identifies the model in recorded calls. It holds no secret and no path."""

    @property
    def settings(self) -> Mapping[str, object]:
        """Whatever else decides the replies, as JSON values. With the name it is part of a call's key."""

    @property
    def concurrency(self) -> int:
        """How many calls of `complete` may run at once."""

    def complete(self, question: Question, /) -> Completion:
        """Reply, or raise. Runs on a background thread."""


class ScriptedModel:
    """A model for tests. The script maps a prompt to its reply, or to a list with one reply for each sample."""

    concurrency = 1

    def __init__(
        self,
        script: Mapping[str, str | Sequence[str]] | Callable[[str], str | Sequence[str]],
        *,
        name: str = "scripted",
    ) -> None:
        self.name = name
        self.settings: Mapping[str, object] = {}
        self.prompts: list[str] = []
        """The prompt of every attempt so far."""
        self._script = script

    def complete(self, question: Question, /) -> Completion:
        self.prompts.append(question.prompt)
        reply = self._script(question.prompt) if callable(self._script) else self._script.get(question.prompt)
        if isinstance(reply, list | tuple):
            reply = reply[question.sample] if question.sample < len(reply) else None
        if reply is None:
            raise ExternalError("the script has no reply for it")
        return Completion(str(reply))
