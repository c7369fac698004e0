"""The models of a conversation: which of them answer, which judges, and how each samples in the turn under way."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated

from msgspec import Meta

from engine import Completion, ExternalError, InputError, Model, Question
from engine.config import read_config
from engine.terms.replies import split_thought

JUDGE = "judge"
WINDOW = 10
CUT_OFF = " [\u2026]"
"""Ends an answer that ran out of tokens."""
_HOTTEST = 2.0


def read_settings() -> tuple[Sequence[str] | None, int]:
    """`models` and `window` under [consensus] in tenet.toml."""
    table = read_config().checked("consensus", {"models": list[str], "window": Annotated[int, Meta(ge=0)]})
    return table.get("models"), table.get("window", WINDOW)


def panel_of(models: Mapping[str, Model], names: Sequence[str] | None) -> dict[str, Model]:
    """In the order of their names. By default, every model but the judge answers."""
    if missing := [name for name in names or () if name not in models and models]:
        raise InputError(f"no model has the name {missing[0]}", hint=f"name it with --llm {missing[0]}=SPEC")
    return {name: models[name] for name in sorted(models) if (name in names if names else name != JUDGE)}


def no_panel() -> ExternalError:
    hint = "name two or more, as --llm SPEC --llm SPEC, or under [models] in tenet.toml"
    return ExternalError("no model is named to answer", hint=hint)


class Voice:
    """A model that takes each turn's sampling without being loaded again, and whose cut-off answer is kept."""

    def __init__(self, model: Model) -> None:
        self.name, self.concurrency, self.settings = model.name, model.concurrency, model.settings
        self.load = getattr(model, "load", lambda: None)
        self._model = model
        self._sampling: tuple[float, int, int] | None = None
        """The temperature, the tokens for an answer, and those for an answer after reasoning."""
        self._reasons = False

    def tune(self, warmth: float, tokens: int, *, firm: bool = False) -> None:
        """`tokens` gives way to a `max_tokens` that the user chose for the model, unless it is `firm`.

        The model's own `max_tokens` stays the ceiling. A model without `complete_with` samples as it always does.
        """
        own = self._model.settings
        temperature, most = own.get("temperature"), own.get("max_tokens")
        if hasattr(self._model, "complete_with") and isinstance(temperature, int | float) and isinstance(most, int):
            tokens = most if getattr(self._model, "max_tokens_chosen", False) and not firm else min(tokens, most)
            self._sampling = round(min(temperature * warmth, _HOTTEST), 4), tokens, tokens if firm else most
            self.settings = {**own, "temperature": self._sampling[0], "max_tokens": tokens}

    def complete(self, question: Question, /) -> Completion:
        reply = self._sample(question)
        if reply.cut_off and _has_answer(reply):
            return dataclasses.replace(reply, text=reply.text.rstrip() + CUT_OFF, cut_off=False)
        return reply

    def _sample(self, question: Question) -> Completion:
        """A model that spends the budget on reasoning is asked again, and from then on, with all that it may use."""
        tuned: Callable[[Question, float, int], Completion] | None = getattr(self._model, "complete_with", None)
        if not (tuned and self._sampling):
            return self._model.complete(question)
        temperature, tokens, most = self._sampling
        spent = Completion("")
        if not self._reasons and tokens < most:
            spent = tuned(question, temperature, tokens)
            if not spent.cut_off or (_has_answer(spent) and not spent.reasoned and "</think>" not in spent.text):
                return spent
            self._reasons = True
        reply = tuned(question, temperature, most)
        prompt_tokens, reply_tokens = spent.prompt_tokens + reply.prompt_tokens, spent.reply_tokens + reply.reply_tokens
        return dataclasses.replace(reply, prompt_tokens=prompt_tokens, reply_tokens=reply_tokens)


def _has_answer(reply: Completion) -> bool:
    return bool(split_thought(reply.text)[1].strip())
