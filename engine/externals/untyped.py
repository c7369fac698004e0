"""Outputs that can be read only once the external's types are known."""

from __future__ import annotations

import abc
from collections.abc import Sequence

from engine.terms.schema import Type


class Untyped(tuple[str, ...], abc.ABC):
    @abc.abstractmethod
    def rows(self, outputs: Sequence[Type]) -> list[list[object]]: ...
