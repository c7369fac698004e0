"""A model's replies in a JSON file, which resumes a run and lets a test replay it."""

from __future__ import annotations

import hashlib
import json
import re
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from engine import Completion, ExternalError, InputError, Model, Question
from engine.cli.output import replacing

_VERSION = 1
_TODAY = re.compile(r"(?<=Today is )\d{4}-\d\d-\d\d")
"""The day is no part of a key."""


class Replies:
    """Answers from the file, and asks `live` for what that lacks."""

    def __init__(self, path: Path, live: Model | None = None) -> None:
        kept = json.loads(path.read_text(encoding="utf-8")) if path.exists() or not live else {}
        self.name: str = live.name.partition("@")[0] if live else kept["name"]
        if kept and (kept.get("version"), kept.get("name")) != (_VERSION, self.name):
            raise InputError(f"{path} does not hold replies of {self.name}", hint="name another file")
        self.settings: Mapping[str, object] = {}
        self.concurrency = live.concurrency if live else 1
        self.used: set[str] = set()
        self.live_calls = 0
        self.trouble: Exception | None = None
        """Why the model could not be asked, which is no fault of the part that asked."""
        self._path, self._live, self._lock = path, live, threading.Lock()
        self._in_flight = threading.Semaphore(self.concurrency)
        self._replies: dict[str, dict[str, Any]] = kept.get("replies", {})

    def load(self) -> None:
        getattr(self._live, "load", lambda: None)()

    def complete(self, question: Question, /) -> Completion:
        asked = json.dumps([_TODAY.sub("DATE", question.message), question.schema, question.sample])
        self.used.add(key := hashlib.sha256(asked.encode()).hexdigest()[:16])
        if key not in self._replies:
            try:
                if not self._live:
                    raise ExternalError(f"no reply is recorded for: {question.message}")
                with self._in_flight:
                    reply = self._live.complete(question)
            except Exception as error:
                self.trouble = error
                raise
            with self._lock:
                self.live_calls += key not in self._replies
                self._replies.setdefault(key, {"text": reply.text, "cut_off": reply.cut_off})
            self.save()
        return Completion(self._replies[key]["text"], cut_off=self._replies[key]["cut_off"])

    def save(self, *, only_used: bool = False) -> None:
        with self._lock, replacing(self._path) as stream:
            kept = {key: self._replies[key] for key in sorted(self._replies) if key in self.used or not only_used}
            lines = ",\n".join(f'"{key}": {json.dumps(reply)}' for key, reply in kept.items())
            stream.write(f'{{"version": {_VERSION}, "name": {json.dumps(self.name)}, "replies": {{\n{lines}\n}}}}\n')
