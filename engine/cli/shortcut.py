"""Reading a plain command line from the command's own declarations, since typer takes 100 ms to get ready for it.

Whatever is not certainly valid is left to typer, so this module words no usage error and defines no option.
"""

import enum
import inspect
import os
import re
import types
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Union, get_args, get_origin

from typer import BadParameter, Option
from typer.models import OptionInfo, ParameterInfo

_FOLLOWED = {"default", "param_decls", "metavar", "help", "show_default", "hidden", "min", "max", "callback"}
_UNSET = vars(Option())
_NUMBERS = {int: re.compile("[0-9]{1,9}"), float: re.compile(r"[0-9]{1,9}(\.[0-9]{1,9})?")}
_EXPANDED_ON_WINDOWS = re.compile(r"[*?\[%$~]")


class _Doubt(Exception):
    pass


class _Slot:
    """One parameter, and the words that were typed for it."""

    def __init__(self, parameter: inspect.Parameter) -> None:
        match get_args(parameter.annotation):
            case (kind, ParameterInfo() as info):
                self.info = info
            case _:
                raise _Doubt
        if any(value != _UNSET.get(name) for name, value in vars(info).items() if name not in _FOLLOWED):
            raise _Doubt
        if get_origin(kind) in (Union, types.UnionType):
            kind = get_args(kind)[0]
        self.many = get_origin(kind) is list
        self.kind = get_args(kind)[0] if self.many else kind
        self.parameter = parameter
        self.is_option = isinstance(info, OptionInfo)
        # Inside `Annotated`, an option's first flag stands where its default otherwise does.
        self.flags = [flag for flag in (info.default, *(info.param_decls or ())) if isinstance(flag, str)]
        self.words: list[str] = []

    def value(self) -> object:
        values = list(map(self._read, self.words))
        value = (values if self.many else values[-1]) if values else self.parameter.default
        if value is self.parameter.empty:
            raise _Doubt
        if callback := self.info.callback:
            if callback.__code__.co_argcount != 1:
                raise _Doubt
            return callback(value)
        return value

    def _read(self, word: str) -> object:
        if word.startswith("-") or not word.isprintable() or (os.name == "nt" and _EXPANDED_ON_WINDOWS.search(word)):
            raise _Doubt
        if self.kind is str or (self.kind is bool and self.is_option):
            return self.kind(word)
        if self.kind is Path and (os.access(word, os.R_OK) or not os.access(word, os.F_OK)):
            return Path(word)
        if self.kind in _NUMBERS and _NUMBERS[self.kind].fullmatch(word):
            number, least, most = self.kind(word), self.info.min, self.info.max
            if (least is None or least <= number) and (most is None or number <= most):
                return number
        if isinstance(self.kind, enum.EnumType):
            return self.kind(word)
        raise _Doubt


def read(command: Callable[..., object], args: Sequence[str]) -> dict[str, Any] | None:
    """The values that typer would call a command with, or None if typer has to be asked."""
    try:
        slots = {name: _Slot(parameter) for name, parameter in inspect.signature(command).parameters.items()}
        options = {flag: slot for slot in slots.values() if slot.is_option for flag in slot.flags}
        places, words = [slot for slot in slots.values() if not slot.is_option], iter(args)
        if any(slot.many for slot in places[:-1]):
            return None
        for word in words:
            if slot := options.get(word):
                slot.words.append("true" if slot.kind is bool else next(words, "-"))
            elif places:
                (places[0] if places[0].many else places.pop(0)).words.append(word)
            else:
                return None
        return {name: slot.value() for name, slot in slots.items()}
    except (_Doubt, BadParameter, ValueError):
        return None
