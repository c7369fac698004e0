"""The words of one step, which every renderer shares."""

from __future__ import annotations

import re
from typing import NamedTuple

from engine.errors import Location
from engine.explain.steps import Step
from engine.terms.values import STRING, read_value, write_value

_WIDTH = 160
_LONG_STRING = 300
_SPACING = re.compile(rf"({STRING})|(?:\s|%\*.*?\*%|%[^\n]*)+", re.DOTALL)
_CONCEPT = re.compile(rf'#concept(?:{STRING}|[^{{"])*')
_QUOTING_THEIR_RULE = ("derived", "chosen", "rule", "excluded", "fell", "violated")


def printable(text: str) -> str:
    """Facts and replies are untrusted: spell out what would steer a terminal, break a line or reverse the text."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def wording(at: Location) -> str:
    """The author's text on one line, without comments. A concept is cut to its head."""
    text = _SPACING.sub(lambda found: found[1] or " ", at.text).strip()
    if concept := _CONCEPT.match(text):
        text = concept[0].strip()
    return text if len(text) <= _WIDTH else f"{text[: _WIDTH - 3]}..."


def _abridged(text: str) -> str:
    """A document has no place in a proof. The step's own text, as in JSON, keeps it whole."""

    def shorter(found: re.Match[str]) -> str:
        if len(found[0]) <= _LONG_STRING:
            return found[0]
        return write_value(f"{(whole := str(read_value(found[0])))[:60]} ... ({len(whole):,} characters)")

    return re.sub(STRING, shorter, text) if len(text) > _LONG_STRING else text


def write_bindings(step: Step) -> str:
    return ", ".join(f"{name} = {write_value(value)}" for name, value in step.bindings.items())


class Place(NamedTuple):
    file: str
    line: int
    column: int
    text: str


class Caption(NamedTuple):
    text: str
    note: str
    rule: str
    """Where the rule stands, how it reads and its bindings; empty if the step applies no rule."""


class Captions:
    """Finding a line number reads the file, so it is done once for each rule."""

    def __init__(self) -> None:
        self._places: dict[Location, Place] = {}

    def place(self, at: Location) -> Place:
        if at not in self._places:
            self._places[at] = Place(at.file, at.line, at.column, wording(at))
        return self._places[at]

    def of(self, step: Step) -> Caption:
        rule = ""
        if step.location and step.kind in _QUOTING_THEIR_RULE:
            place = self.place(step.location)
            rule = f"{place.file}:{place.line}  {place.text}"
            if step.bindings:
                rule += f"  with {write_bindings(step)}"
        note = f"{step.note} (folded)".lstrip() if step.details.get("folded") else step.note
        return Caption(printable(_abridged(step.text)), printable(note), printable(_abridged(rule)))
