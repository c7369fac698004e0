"""The protocol between `forge` and a data set."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from engine.errors import InputError


class Item(Protocol):
    @property
    def question(self) -> str: ...


class Method(NamedTuple):
    """An item's worked solution, taken apart."""

    shape: str
    operands: tuple[Any, ...]


class Unusable(Exception):
    """An item has no method. The argument is a short reason that quotes nothing from the data."""


AnyItem = TypeVar("AnyItem", bound=Item)


class Adapter(Protocol[AnyItem]):
    name: str

    def read(self, path: Path) -> list[AnyItem]: ...

    def methods(self, items: Sequence[AnyItem]) -> Iterable[Method | Unusable]:
        """One for each item. Items that are solved alike must get the same text as their template."""

    def reproduces(self, item: AnyItem, method: Method) -> bool:
        """Carry the method out, and ask the oracle. A method that fails to run does not reproduce."""

    def corruptions(self, shape: str) -> Iterable[str]:
        """Variants of the template that take the same operands and ought to give something else."""


def records(path: Path) -> list[Mapping[str, Any]]:
    """The objects of a JSON list, or of a file with one on each line."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        lines = (line for line in text.split("\n") if line.strip())
        found = json.loads(text) if text.lstrip().startswith("[") else [json.loads(line) for line in lines]
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (ValueError, RecursionError):
        raise InputError(f"{path} is neither a JSON list nor JSON lines") from None
    if not found or not all(isinstance(record, dict) for record in found):
        raise InputError(f"{path} must hold one JSON object for each item")
    return found


def text_field(record: object, name: str, path: Path, number: int) -> str:
    if not isinstance(record, Mapping) or not isinstance(text := record.get(name), str):
        raise InputError(f"{path}: item {number} has no text under `{name}`", hint="is this the right adapter?")
    return text
