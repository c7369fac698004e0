"""A model whose every reply is counted and kept, so that a run can be resumed and replayed."""

from __future__ import annotations

import copy
import json
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from engine import Call, Completion, ExternalError, Model, Question
from engine.externals.calls import CallRecord, Request
from engine.externals.record import by_model, call_of, recorded
from engine.ledger import Ledger


@dataclass
class Cost:
    """Tokens and seconds are those of the original call, whether it was live or came from the record."""

    live: int = 0
    recorded: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    model_seconds: float = 0


class RecordingModel:
    """Stands between the arms and a model.

    A graph records answers. This records replies, those that were cut off or unreadable too: they cost as much, and
    a replay has to fail where the run did.
    """

    def __init__(self, model: Model, record: Path | CallRecord, *, replay: bool = False) -> None:
        self.name, self.settings, self.concurrency = model.name, model.settings, model.concurrency
        self._cost = Cost()
        self._trouble: Exception | None = None
        self._model, self._replay = model, replay
        self._lock, self._in_flight = threading.Lock(), threading.Semaphore(max(1, model.concurrency))
        self.record = Ledger(record, create=not replay) if isinstance(record, Path) else record

    def close(self) -> None:
        with self._lock:
            if isinstance(self.record, Ledger):
                self.record.close()

    def twin(self) -> RecordingModel:
        """One with the same record and the same share of the model, and a cost of its own."""
        other = copy.copy(self)
        other._cost, other._trouble = Cost(), None
        return other

    def take(self) -> tuple[Cost, Exception | None]:
        """Since the last time: the cost, and why the model could not be asked, which is no fault of its answers."""
        with self._lock:
            taken = self._cost, self._trouble
            self._cost, self._trouble = Cost(), None
        return taken

    def load(self) -> None:
        if not self._replay and hasattr(self._model, "load"):
            try:
                self._model.load()
            except Exception as error:
                self._trouble = error
                raise

    def complete(self, question: Question, /) -> Completion:
        request = Request("reply", (json.dumps(question.message), json.dumps(question.schema), str(question.sample)))
        try:
            with self._lock:
                known = by_model(recorded(self.record, request), self)
            call = known or self._ask(request, question)
        except Exception as error:
            self._trouble = error
            raise
        with self._lock:
            self._cost.recorded += known is not None
            self._cost.live += known is None
            self._cost.prompt_tokens += call.prompt_tokens
            self._cost.reply_tokens += call.reply_tokens
            self._cost.model_seconds += call.seconds
        return Completion(call.reply, call.prompt_tokens, call.reply_tokens, cut_off=call.rows == (("cut_off",),))

    def _ask(self, request: Request, question: Question) -> Call:
        if self._replay:
            hint = "give the --max-tokens of the recorded run, or run once without --replay"
            raise ExternalError(f"a reply of {self.name} is not in the record", hint=hint)
        with self._in_flight:
            started = time.perf_counter()
            completion = self._model.complete(question)
        rows = (("cut_off" if completion.cut_off else "whole",),)
        call = call_of(request, self, completion, time.perf_counter() - started, rows)
        with self._lock:
            self.record.record_calls([call])
        return call
