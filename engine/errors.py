"""Errors and warnings. Each can point at the author's own line and say how to mend it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

_EXCERPT_WIDTH = 110


class Source(NamedTuple):
    """A named text that locations point into."""

    name: str
    text: str

    def __repr__(self) -> str:
        return f"Source({self.name!r})"


class Location(NamedTuple):
    """A span of a source, as character offsets."""

    source: Source
    start: int
    end: int

    @property
    def file(self) -> str:
        return self.source.name

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    @property
    def text(self) -> str:
        """The span as the author wrote it."""
        return self.source.text[self.start : self.end]

    def excerpt(self) -> str:
        """The span's first line with a caret under it; a long line is cut to the part around the span."""
        text = self.source.text
        line_start = self.start - self.column + 1
        line_end = len(text) if (found := text.find("\n", self.start)) < 0 else found
        first = line_start if self.column < _EXCERPT_WIDTH else self.start - _EXCERPT_WIDTH // 2
        last = min(line_end, first + 2 * _EXCERPT_WIDTH)
        shown = "".join(c if c.isprintable() else " " for c in text[first:last]).rstrip()
        carets = "^" * max(1, min(self.end, last) - self.start)
        return f"    {shown}\n    {' ' * (self.start - first)}{carets}"

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Diagnostic:
    """One message about a user's input."""

    message: str
    location: Location | None = None
    hint: str | None = None
    severity: Literal["error", "warning"] = field(default="error", kw_only=True)

    def __str__(self) -> str:
        lines = [f"{self.severity}: {self.message}"]
        if self.location:
            lines = [f"{self.location}: {lines[0]}", self.location.excerpt()]
        if self.hint:
            lines.append(f"  hint: {self.hint}")
        return "\n".join(lines)


def in_text_order(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Each once, and those without a location first."""
    return sorted(
        dict.fromkeys(diagnostics), key=lambda one: (one.location.file, one.location.start) if one.location else ("", 0)
    )


class EngineError(Exception):
    """The root of Tenet's errors. `diagnostics` has every message; the other attributes are the first one's."""

    exit_status = 2

    def __init__(
        self,
        message: str,
        location: Location | None = None,
        hint: str | None = None,
        *,
        also: Sequence[Diagnostic] = (),
    ) -> None:
        super().__init__(message)
        self.message = message
        self.location = location
        self.hint = hint
        self.diagnostics = [Diagnostic(message, location, hint), *also]

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class InputError(EngineError):
    """A rule, fact, query, file or argument is not valid."""


class ConstraintError(EngineError):
    """A change was refused because no answer set would be left, or a key would have two values."""

    exit_status = 1
    explanation: Any = None
    """Where no answer set is left, an `Explanation` of the constraints and facts to blame."""


class LimitError(EngineError):
    """Work was stopped at a limit of time, memory, depth or calls."""

    exit_status = 3


class ExternalError(EngineError):
    """An external call failed, or has no recorded answer during a replay."""

    exit_status = 3
    request: Any = None
    """If a call was tried and failed, what it was asked."""
    reason: str = ""
    """Why that call failed, without its name."""


class UnusableReplyError(ExternalError):
    """The cause of a failed call in which the model did reply: it was cut off, or gave no value of the type."""


class CallWithheld(ExternalError):
    """A tool was not called. `status` is `denied`, `waiting` or `interrupted`."""

    status: str = "denied"


class LedgerError(EngineError):
    """A ledger file is damaged, foreign, too new, busy or cannot be written."""


class MovedError(LedgerError):
    """A change was meant for one revision, and another writer has made a newer one."""


def did_you_mean(word: str, known: Iterable[str]) -> str | None:
    import difflib

    close = difflib.get_close_matches(word, list(known), n=1, cutoff=0.75)
    return f"did you mean `{close[0]}`?" if close else None
