"""Moves reasoning that a server leaves in a reply's text to `reasoning_content`."""

from __future__ import annotations

import contextlib
from collections.abc import AsyncGenerator

from bridges.models.chat import Json, Piece
from engine.terms.replies import split_thought

_OPEN, _CLOSE = "<think>", "</think>"


class Thoughts:
    """Reads the replies of one model.

    Where the chat template writes the opening tag, nothing marks the reasoning until it ends. So the first such
    stream passes as it comes, and later ones are held until the closing tag.
    """

    def __init__(self) -> None:
        self._unmarked = False

    async def apart(self, pieces: AsyncGenerator[Piece], streaming: bool) -> AsyncGenerator[Piece]:
        reply = _Reply(hold=self._unmarked or not streaming)
        async with contextlib.aclosing(pieces):
            async for piece in pieces:
                if delta := reply.end() if piece.finish else reply.read(piece.delta):
                    yield Piece(delta)
                if piece.finish:
                    self._unmarked = reply.unmarked()
                    yield piece


class _Reply:
    def __init__(self, hold: bool) -> None:
        self._hold = hold
        self._state = "start"
        self._held = ""
        self._texts: list[str] = []

    def read(self, delta: Json) -> Json:
        rest = {name: value for name, value in delta.items() if name != "content"}
        self._texts.append(text := delta.get("content", ""))
        self._held += text
        if self._state == "start" and "reasoning_content" in delta:
            self._state = "answer"  # The server has set it apart.
        return self._release(len(text)) | rest

    def _release(self, new: int) -> Json:
        thought = ""
        if self._state == "start":
            start = self._held.lstrip()
            if start.startswith(_OPEN):
                self._state, self._held = "thought", start.removeprefix(_OPEN)
            elif not self._hold and not _OPEN.startswith(start):
                self._state = "answer"
            elif (
                _CLOSE in self._held[-new - len(_CLOSE) : -1] and (parts := split_thought(self._held))[1] != self._held
            ):
                self._state, (thought, self._held) = "gap", parts
        if self._state == "thought":
            thought, closed, self._held = self._held.partition(_CLOSE)
            if closed:
                self._state = "gap"
            else:
                thought, self._held = thought[: -len(_CLOSE)], thought[-len(_CLOSE) :]
        if self._state == "gap":
            self._held = self._held.lstrip()
            self._state = "answer" if self._held else "gap"
        answer = ""
        if self._state == "answer":
            answer, self._held = self._held, ""
        return _delta(thought, answer)

    def end(self) -> Json:
        return _delta(self._held, "") if self._state == "thought" else _delta(*split_thought(self._held))

    def unmarked(self) -> bool:
        text = "".join(self._texts)
        return _OPEN not in text and split_thought(text)[1] != text


def _delta(thought: str, answer: str) -> Json:
    return {name: text for name, text in (("reasoning_content", thought), ("content", answer)) if text}
