"""A user's file: its bytes within the size limit, and the rule files of a folder."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from engine.errors import InputError, LimitError
from engine.limits import Limits

_INSTALLED = ("node_modules", "site-packages")


class Upload(type(Path())):  # type: ignore[misc]  # `Path` itself can be subclassed from Python 3.12.
    """A client's file. It is read from a temporary path, and goes by the name of its `source` everywhere else."""

    source: str

    @property
    def name(self) -> str:
        return self.source.rpartition("/")[2]

    def __fspath__(self) -> str:
        return str(Path(*self.parts))

    def __str__(self) -> str:
        return self.name


def check_size(path: Path, size: int, limits: Limits, state: str = "") -> None:
    if size > limits.file_mb * 2**20:
        raise LimitError(
            f"{path} is larger than {limits.file_mb} MB{state}",
            hint="split it, or allow more with --max-file-mb (in Python, `Limits(file_mb=...)`)",
        )


def read_bytes(path: Path, limits: Limits) -> bytes:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder, not a file", hint="name the files in it")
        check_size(path, path.stat().st_size, limits)
        with path.open("rb") as stream:
            return read_stream(stream, path, limits)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None


def read_stream(stream: BinaryIO, name: Path, limits: Limits) -> bytes:
    """A pipe or a device has no size to check beforehand."""
    data = bytearray()
    while chunk := stream.read(2**20):
        data += chunk
        check_size(name, len(data), limits)
    return bytes(data)


def rule_files(folder: Path) -> Iterator[Path]:
    """The `.lp` files below a folder, apart from hidden ones and those of installed packages."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _INSTALLED)
        yield from (Path(parent, name) for name in sorted(names) if name.endswith(".lp") and name[0] != ".")
