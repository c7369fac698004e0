"""An override as a person types it. Only the external's types say whether `42` is a number or a text."""

from __future__ import annotations

from collections.abc import Sequence

from engine.errors import ExternalError, InputError
from engine.externals.untyped import Untyped
from engine.language.constants import Constants
from engine.language.facts import FactReader
from engine.limits import Limits
from engine.terms.schema import Type
from engine.terms.values import read_atom


class TypedIn(Untyped):
    """The outputs, row after row, with text and dates unquoted."""

    def rows(self, outputs: Sequence[Type]) -> list[list[object]]:
        if not outputs and not self:
            return [[]]
        if not self or not outputs or len(self) % len(outputs):
            raise ExternalError(f"it takes rows of ({', '.join(map(str, outputs))}), and got {len(self)} values")
        rows = (self[start : start + len(outputs)] for start in range(0, len(self), len(outputs)))
        return [list(map(_read, outputs, row)) for row in rows]


def _read(kind: Type, text: str) -> object:
    """What is no term is a string, which the type then admits or refuses."""
    if kind.name in ("text", "date"):
        return text
    try:
        atoms = FactReader(Constants((), {}), Limits()).typed(f"value({text})")
    except InputError:
        return text
    args = read_atom(atoms[0]).args if len(atoms) == 1 else ()
    return args[0] if len(args) == 1 else text
