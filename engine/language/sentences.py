"""`#sentence age(P, A) "{P} is {A}" else "{P} has no age".` gives an explanation the author's words for an atom."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from engine.errors import InputError, did_you_mean
from engine.language import syntax as s
from engine.terms.values import Value, write_prose

_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(?P<name>[_']*[A-Z][A-Za-z0-9_']*)(?P<format>:[^{}]*)?\}")
_FORMAT = re.compile(r":(,?)\.([0-9]{1,2})f")


@dataclass
class Sentence(s.Node):
    """It derives nothing, so it changes no belief."""

    atom: s.Pred
    text: s.Str
    denial: s.Str | None
    """What to say if no atom fits."""

    def __post_init__(self) -> None:
        for term in s.find(s.Node, *self.atom.args):
            if isinstance(term, s.Pool | s.Apply) or (isinstance(term, s.Operation) and s.variables(term)):
                hint = "write variables, `_` and values; for several values, write a sentence for each"
                raise InputError("the atom of a sentence cannot compute", term.at, hint)
        names = s.variables(self.atom)
        for text in filter(None, (self.text, self.denial)):
            for found in _placeholders(text):
                if found["name"] not in names:
                    hint = did_you_mean(found["name"], names) or "a sentence can use the variables of its atom"
                    raise InputError(f"`{found['name']}` is not in this sentence's atom", text.at, hint)
                if found["format"] and not _FORMAT.fullmatch(found["format"]):
                    hint = "write `{X:.2f}` for two decimal places, or `{X:,.2f}` with commas between the thousands"
                    raise InputError(f"unknown format in `{found[0]}`", text.at, hint)


def _placeholders(text: s.Str) -> Iterator[re.Match[str]]:
    return (found for found in _PLACEHOLDER.finditer(text.value) if found["name"])


def names_in(text: s.Str) -> set[str]:
    return {found["name"] for found in _placeholders(text)}


def fill(text: s.Str, values: Mapping[str, Value]) -> str:
    from engine.externals.library.text import format_number

    def write(found: re.Match[str]) -> str:
        if not found["name"]:
            return found[0][0]
        value, form = values[found["name"]], _FORMAT.fullmatch(found["format"] or "")
        if form and isinstance(value, int | Fraction):
            return format_number(value, int(form[2]), form[1])
        return write_prose(value)

    return _PLACEHOLDER.sub(write, text.value)


def subjects(statements: Iterable[s.Node]) -> list[s.Declaration]:
    """The predicates that have a sentence, in the form in which `check_names` looks for misspelt ones."""
    sentences = (each for each in statements if isinstance(each, Sentence))
    return [s.Declaration("#sentence", each.atom.signature, at=each.atom.at) for each in sentences]
