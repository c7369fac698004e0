"""What the grounder derived, as text from a file in clingo's aspif format. `Symbol`s cost several times as much."""

from __future__ import annotations

import contextlib
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

_SHOWN = re.compile(r"\n4 \d+ (.*) 0(?=\n)")
"""An output statement whose condition is empty."""
_PIECE = 1 << 24


class Dump:
    """A temporary file for the worker to write."""

    def __init__(self) -> None:
        descriptor, self.path = tempfile.mkstemp(prefix="tenet-", suffix=".aspif")
        self._file = os.fdopen(descriptor, encoding="utf-8", errors="replace", newline="\n")

    def pieces(self) -> Iterator[str]:
        """What has been written since the last call, in whole lines, each piece with a line break before it."""
        self._unlink()  # The worker has it open by now, so where the system allows it, a kill leaves no file.
        while text := self._file.read(_PIECE):
            yield f"\n{text}{self._file.readline()}"

    def close(self) -> None:
        self._file.close()
        self._unlink()

    def _unlink(self) -> None:
        with contextlib.suppress(OSError):
            Path(self.path).unlink()


def facts_shown(text: str) -> list[str] | None:
    """None if the grounder has left some shown atom to the solver."""
    start = text.find("\n4 ")
    atoms = _SHOWN.findall(text, start) if start >= 0 else []
    return atoms if len(atoms) == text.count("\n4 ", max(start, 0)) else None
