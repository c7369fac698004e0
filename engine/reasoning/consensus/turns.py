"""A conversation's turns as facts: what is kept of each, and what the models are shown of the earlier ones."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from engine import Atom, Graph, InputError
from engine.reasoning.consensus import messages
from engine.reasoning.consensus.english import lowered
from engine.reasoning.consensus.results import ASKING_BACK
from engine.terms.values import Id, write_value

MAX_TEXT = 50_000
_SHOWN = 2000
_COMMAND = re.compile(r"/([a-z]+)")
RELATIONS = """#relation chat_replied(conversation: text, turn: int, words: text) key(conversation, turn).
#relation chat_chose(conversation: text, turn: int, name: text) key(conversation, turn).
#relation chat_member(conversation: text, turn: int, name: text, model: text, twin: text) key(conversation, turn, name).
#relation chat_given(conversation: text, turn: int, window: int, judge: bool, system: text) key(conversation, turn).
#relation chat_weighed(conversation: text, turn: int, model: text, reputation: number) key(conversation, turn, model).
#relation chat_failed(conversation: text, turn: int, request: id, reason: text) key(conversation, turn, request).
"""


class Exchange(NamedTuple):
    said: str
    replied: str | None = None
    """None if the turn was interrupted, or no model answered."""

    @property
    def asked_back(self) -> bool:
        return bool(self.replied and self.replied.startswith(ASKING_BACK))


def checked(text: str) -> str:
    if not (text := text.removeprefix("\ufeff").strip()):
        raise InputError("the message is empty")
    if len(text) > MAX_TEXT:
        raise InputError(f"a message may have at most {MAX_TEXT:,} characters", hint="shorten it")
    write_value(text)
    return text


def command_in(text: str) -> Id | None:
    return Id(found[1]) if (found := _COMMAND.fullmatch(text)) and found[1] != "not" else None


def rows(graph: Graph, conversation: str, predicate: str, number: int, columns: str) -> list[tuple[Any, ...]]:
    """The other arguments of a predicate's atoms about one turn. `columns` names them, as `A, B`."""
    found = graph.query(f"{predicate}({write_value(conversation)}, {number}, {columns})")
    return [tuple(row[name] for name in columns.split(", ")) for row in found]


def read_turns(graph: Graph, conversation: str) -> list[Exchange]:
    if "chat_replied/3" not in graph.relations:
        return []
    said, replied = (
        {row["N"]: row["Text"] for row in graph.query(f"{name}({write_value(conversation)}, N, Text)")}
        for name in ("chat_said", "chat_replied")
    )
    return [Exchange(said[number], replied.get(number)) for number in sorted(said)]


def said_facts(conversation: str, number: int, text: str, cues: Collection[str]) -> Iterator[Atom]:
    """Telling these moves the state."""
    yield Atom("chat_said", conversation, number, text)
    if command := command_in(text):
        yield Atom("chat_command", conversation, number, command)
    yield from (Atom("chat_word", conversation, number, word) for word in set(lowered(text)) if word in cues)


def replied_facts(conversation: str, number: int, turn: Exchange) -> Iterator[Atom]:
    """A turn that refers back mentions nothing itself, so that a further "it" goes on to the same thing."""
    if turn.replied is None:
        return
    yield Atom("chat_replied", conversation, number, turn.replied)
    if turn.asked_back:
        yield Atom("chat_asked_back", conversation, number)
    elif not command_in(turn.said) and not messages.open_reference(turn.said):
        things = messages.things_in(turn.said) or messages.things_in(turn.replied, names_only=True)
        yield from (Atom("chat_mentions", conversation, number, *each) for each in enumerate(things, 1))


def context(instructions: str, earlier: Sequence[Exchange]) -> str:
    def short(text: str) -> str:
        return text if len(text) <= _SHOWN else f"{text[:_SHOWN]} [the rest is left out]"

    lines = [
        f"{who}: {short(text)}"
        for turn in earlier
        for who, text in zip(("User", "Assistant"), turn, strict=True)
        if text
    ]
    parts = [instructions, "\n".join(["The conversation so far:", *lines]) if lines else ""]
    return "".join(f"{part}\n\n" for part in parts if part) + ("Reply to the user's new message:\n" if lines else "")
