"""The numeric question in a conversation, for the stock to answer and the gates to check."""

from __future__ import annotations

import contextlib
import functools
import re
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from bridges.models.chat import Json, text_of
from bridges.server.chat.instructions import is_harmless, is_instruction
from engine import EngineError
from engine.reasoning.numeric.documents import Document
from engine.reasoning.numeric.quantities import extract
from engine.terms.sentences import sentence_spans

if TYPE_CHECKING:
    from engine.reasoning.numeric.answering.answer import Answer
    from engine.reasoning.numeric.answering.asking import Asker
    from engine.reasoning.numeric.gates import Gates, Verdict

_LONGEST = 50_000
"""The stock and the gates serve one client at a time, so they are given no longer conversation."""
_LABEL = re.compile(r"\A(?:\W*question|q)\W*:\W*", re.IGNORECASE)
_OPENING = re.compile(r"(?:what|how|by (?:what|how)|calculate|compute|work out)\b", re.IGNORECASE)
_QUANTITY = re.compile(
    r"\bhow (?:many|much|long|far|old|fast)\b|\b(?:calculate|compute|work out)\b|\d\s*[+*/\u00d7\u00f7^]\s*[\d(]"
    r"|\bwhat\b.*(?:%|\b(?:total|sum|average|mean|percent\w*|ratio|portion|proportion|fraction|share|rate|change"
    r"|growth|increase|decrease|difference|margin|cost|price|profit|amount|times|plus|minus|divided)\b)",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_QUOTES = ('"', "'", "`", ">", "\u201c", "\u201d", "\u00ab", "\u00bb")


class Asked(NamedTuple):
    question: str
    document: str
    """The newest message with a number outside its question; empty if there is none."""
    context: str
    """All that was said."""
    instructed: bool = False
    """Whether the question is quoted, or comes with instructions that only a model can follow."""

    @property
    def is_quantity(self) -> bool:
        """Whether it asks for a quantity, and there are numbers to work one out from."""
        return bool(_QUANTITY.search(self.question[:2000])) and len(_NUMBER.findall(self.context)) >= 2


def _split(text: str) -> tuple[str, str]:
    """A message's question and the rest of it. With two questions side by side, there is no one question."""
    lines = text.splitlines()
    spans = [(row, start, end) for row, line in enumerate(lines) for start, end in sentence_spans(line)]
    sentences = [_LABEL.sub("", lines[row][start:end]) for row, start, end in spans]
    asking = [place for place, sentence in enumerate(sentences) if sentence.endswith("?")]
    asking = asking or [place for place in range(len(sentences))[-1:] if _OPENING.match(sentences[place])]
    if not asking or asking[-1] - 1 in asking or sentences[asking[-1]].count("?") > 1:
        return "", text
    row, start, end = spans[asking[-1]]
    lines[row] = lines[row][:start] + lines[row][end:]
    return sentences[asking[-1]], "\n".join(lines)


def read_asked(messages: Sequence[Json]) -> Asked | None:
    """None unless the user's question has the last word."""
    context = "\n\n".join(map(text_of, messages))
    if messages[-1]["role"] != "user" or len(context) > _LONGEST or not _NUMBER.search(context):
        return None
    if not (question := _split(text_of(messages[-1]))[0]):
        return None
    given = (_split(text_of(message))[1] for message in reversed(messages) if message["role"] != "assistant")
    return Asked(question, next(filter(_NUMBER.search, given), ""), context, _is_instructed(messages, question))


def _is_instructed(messages: Sequence[Json], question: str) -> bool:
    before, _, after = text_of(messages[-1]).rpartition(question)
    lead_in = before.strip().rpartition("\n")[2]
    if not question[0].isalnum() or (lead_in.endswith(":") and not is_harmless(lead_in) and not _LABEL.match(lead_in)):
        return True
    if before.rstrip(" ").endswith(_QUOTES) or after.startswith(_QUOTES) or before.count("```") % 2:
        return True
    rests = (_split(text_of(message))[1] for message in messages if message["role"] != "assistant")
    lines = (line for rest in rests for line in rest.splitlines() if not line.lstrip().startswith("|"))
    return any(is_instruction(line[start:end]) for line in lines for start, end in sentence_spans(line))


def steering(answer: Answer) -> str:
    """What a model is told of the derivations that the stock proposes and does not stand behind."""
    options = ["\n".join(each.lines()) for each in filter(None, (answer.derivation, *answer.alternatives[:1]))]
    return "\n\n".join(
        [
            "These derivations fit the document's numbers. They may be wrong: use one only if it answers the question.",
            *options,
            "Write each step as an equation, and end with a line `Answer: NUMBER`.",
        ]
    )


class Numeric:
    """The stock and the gates, each started when it is first needed. None means that it could not tell."""

    def __init__(self) -> None:
        self._started = contextlib.ExitStack()
        self._starting = threading.Lock()
        self._asker: Asker | None = None
        self._gates: Gates | None = None
        self.ask = functools.lru_cache(64)(self._ask)

    def close(self) -> None:
        self._started.close()

    def _ask(self, question: str, document: str) -> Answer | None:
        from engine.reasoning.numeric.answering.asking import Asker

        with self._starting:
            self._asker = self._asker or self._started.enter_context(Asker())
        try:
            return self._asker.ask(question, Document.from_text(document))
        except EngineError:
            return None

    def judge(self, asked: Asked, reply: str) -> Verdict | None:
        from engine.reasoning.numeric.gates import Gates

        with self._starting:
            self._gates = self._gates or self._started.enter_context(Gates())
        try:
            return self._gates.judge(extract(Document.from_text(asked.context)), reply, question=asked.question)
        except EngineError:
            return None
