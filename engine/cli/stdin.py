"""`-` in place of a rule file."""

import sys
from collections.abc import Iterable
from pathlib import Path

from engine.errors import InputError, Source
from engine.files import read_stream
from engine.language.modules import decode_source
from engine.limits import Limits

DASH = Path("-")
NAME = "<stdin>"


def read_stdin(limits: Limits) -> bytes:
    if sys.stdin is None:
        raise InputError("standard input is closed", hint="name a file in place of `-`")
    return read_stream(sys.stdin.buffer, Path(NAME), limits)


def with_stdin(origins: Iterable[Path | Source], limits: Limits) -> list[Path | Source]:
    """Its `#include`s are relative to the working folder."""
    return [decode_source(NAME, read_stdin(limits)) if each == DASH else each for each in dict.fromkeys(origins)]
