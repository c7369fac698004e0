"""Holding a recorded conversation again, from the record alone and without a change to the ledger."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any

from engine import Atom, ExternalError, Graph, Model
from engine.reasoning.consensus import grades, turns
from engine.reasoning.consensus.chat import Chat, Setting
from engine.reasoning.consensus.results import Reply
from engine.reasoning.consensus.turns import Exchange


class Replay:
    """Each message is taken as the next recorded turn that has its words, with the turns and grades before that."""

    def __init__(self, ledger: Graph, models: Mapping[str, Model], conversation: str, **options: Any) -> None:
        self._ledger, self._conversation = ledger, conversation
        self._options = {"models": models, "conversation": conversation, "limits": ledger.limits, **options}
        self._recorded = turns.read_turns(ledger, conversation)
        self._held: Sequence[Exchange] = ()

    def _rows(self, predicate: str, number: int, columns: str) -> list[tuple[Any, ...]]:
        return turns.rows(self._ledger, self._conversation, predicate, number, columns)

    def say(self, text: str) -> Reply:
        try:
            return self._say(text, legacy=False)
        except ExternalError as error:
            with contextlib.suppress(ExternalError):
                return self._say(text, legacy=True)
            raise error from None

    def _say(self, text: str, legacy: bool) -> Reply:
        text = turns.checked(text)
        places = [place for place, turn in enumerate(self._recorded) if turn.said == text]
        place = next((each for each in places if each >= len(self._held)), places[-1] if places else None)
        earlier = self._held if place is None else self._recorded[:place]
        with Chat(record=self._ledger, replay=True, **self._options) as chat:
            chat.recall(earlier)
            failures, records = list[Atom](), grades.reputations(self._ledger)
            if place is not None and (given := self._rows("chat_given", place + 1, "W, J, I")):
                ((window, judge, instructions),) = given
                rows = sorted(self._rows("chat_member", place + 1, "N, M, T"))
                members = {name: (model, twin) for name, model, twin in rows}
                ((draw,),) = self._rows("chat_drew", place + 1, "D") or [(0,)]
                chat.setting = Setting(members, window, judge == "true", instructions, draw=draw, legacy=legacy)
                failures = [Atom("model_failure", *row) for row in self._rows("chat_failed", place + 1, "Id, Why")]
                records = dict(self._rows("chat_weighed", place + 1, "Model, Reputation"))
            elif not chat.setting.members and not turns.command_in(text):
                hint = "check the message and --conversation, or run once without --replay"
                raise ExternalError("this message has no recorded answer in the conversation", hint=hint)
            reply = chat.say(text, records=records, failures=failures)
        self._held = [*earlier, Exchange(text, reply.answer)]
        return reply
